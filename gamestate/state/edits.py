"""Settings that were written together, as a step records them. They become `Set` commands only when read."""

import msgspec

from gamestate.model.commands import Set
from gamestate.state.rows import Row
from symbols.symbol import unchecked


class Edits(msgspec.Struct, frozen=True, eq=False, gc=False):
    columns: dict[str, tuple[str, ...]]  # for each setting's name, the ids whose setting was written
    rows: dict[str, Row]  # those records, as the writes left them

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Edits) and self.commands() == other.commands()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def commands(self) -> list[Set]:
        return [
            Set(unchecked(key), name, self.rows[key].own[name])
            for name, keys in self.columns.items()
            for key in keys
        ]
