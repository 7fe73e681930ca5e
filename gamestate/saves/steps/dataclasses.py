"""Renaming a dataclass, in the fields and the waiting events that hold it."""

from typing import Any

from gamestate.model.errors import UpgradeError
from gamestate.model.field_types import TAG, UNDECLARED
from gamestate.model.meanings import Path, rebuilt
from gamestate.saves.steps.composition import Upgrade, compose
from gamestate.saves.steps.events import reshape_event
from gamestate.saves.steps.references import metadata
from gamestate.saves.steps.settings import change_setting
from gamestate.state.storage.rows import FIELDS, WAITING
from gamestate.state.world import World


def rename_dataclass(old: str, new: str) -> Upgrade:
    """Give the stored values of one dataclass the name of another. Their fields stay."""
    if not all(isinstance(name, str) and name.isidentifier() for name in (old, new)):
        raise UpgradeError(f"a dataclass is known by its name, as text, not {(old, new)!r:.200}")

    def renamed(part: Any, path: Path = ()) -> Any:
        """In place, so that each part keeps its mark."""
        rebuilt(part, path, renamed)
        if isinstance(part, dict) and any(m.name == old for m in getattr(part, "meanings", ())):
            if part.get(TAG) == old:
                part[TAG] = new
            marked: Any = part
            marked.meanings = [
                m._replace(name=new, value=m.value and new) if m.name == old else m for m in marked.meanings
            ]
        return part

    def step(world: World) -> World:
        steps = [
            change_setting(template, name, renamed)
            for template, fields in sorted(metadata(world._table, FIELDS).items())
            for name, kind in fields.items()
            if kind == UNDECLARED or repr(old) in repr(kind)
        ]
        lists = metadata(world._table, WAITING).values()
        events = {path[0] for held in lists for path, _, name, *_ in held.get("meanings", ()) if name == old}
        steps += [reshape_event(name, lambda fields: rebuilt(fields, (), renamed)) for name in sorted(events)]
        return compose(*steps)(world)

    return step
