"""The three sources of a template's own defaults, and how a world stores them.

The TEMPLATE entry has the result, which is all that a read needs. The SOURCES entry tells where each came from. It is
absent if all come from the class of a declared template, or from the row of any other.
"""

from collections.abc import Callable, Container, Mapping
from typing import Any

import msgspec

from gamestate.model.absent import ABSENT
from gamestate.model.frozen import NO_SETTINGS, FrozenMap
from gamestate.model.values import same, sorted_map
from gamestate.state.storage.rows import FIELDS, SOURCES, TEMPLATE

Settings = Mapping[str, Any]


class Defaults(msgspec.Struct, frozen=True):
    """The later source wins. `played` has ABSENT for a key of the row that a `Define` took away."""

    of_class: Settings = NO_SETTINGS
    row: Settings = NO_SETTINGS
    played: Settings = NO_SETTINGS

    def merged(self) -> FrozenMap:
        given = {name: value for name, value in {**self.row, **self.played}.items() if value is not ABSENT}
        return sorted_map({**self.of_class, **given})

    def mapped(self, change: Callable[[Settings], Settings]) -> "Defaults":
        """With the values of each source changed. `change` may also rename and drop them."""
        values = {name: value for name, value in self.played.items() if value is not ABSENT}
        row = change(
            {name: value for name, value in self.row.items() if name in values or name not in self.played}
        )
        removed = change({name: self.row[name] for name in self.played.keys() - values if name in self.row})
        return Defaults(
            change(self.of_class), {**row, **removed}, {**dict.fromkeys(removed, ABSENT), **change(values)}
        )

    def showing(self, names: Container[str] | None) -> "Defaults":
        """As a player may see them: the class's, which the code tells anyway, and of the others only `names`."""
        played = {name: value for name, value in self.played.items() if names is None or name in names}
        row = {name: value for name, value in self.row.items() if names is None or name in names}
        return Defaults(self.of_class, row, played)

    def entries(self, template: str, is_declared: bool) -> dict[str, Any]:
        """Its two metadata entries, with None for one that is absent."""
        is_implied = not (self.played or (self.row if is_declared else self.of_class))
        return {
            TEMPLATE + template: self.merged(),
            SOURCES + template: None if is_implied else self.sources(),
        }

    def sources(self) -> FrozenMap:
        return FrozenMap(
            {
                "class": sorted_map(self.of_class),
                "play": tuple(sorted(self.played)),
                "row": sorted_map(self.row),
            }
        )


def defaults_of(metadata: Mapping[str, Any], template: str) -> Defaults:
    """A default that its sources do not explain, as after an edit of a JSON save, counts as given in play."""
    merged, sources = metadata.get(TEMPLATE + template), metadata.get(SOURCES + template)
    if merged is None:
        return Defaults()
    if sources is None:
        return Defaults(of_class=merged) if FIELDS + template in metadata else Defaults(row=merged)
    given = sources["class"] | sources["row"]
    differing = (
        name for name in given | merged if not same(given.get(name, ABSENT), merged.get(name, ABSENT))
    )
    played = {name: merged.get(name, ABSENT) for name in sorted({*sources["play"], *differing})}
    return Defaults(sources["class"], sources["row"], played)


def are_sources(value: Any) -> bool:
    """Whether data from a file is a SOURCES entry."""
    match value:
        case {"class": FrozenMap() as of_class, "play": tuple(names), "row": FrozenMap() as row}:
            return len(value) == 3 and all(type(name) is str for name in (*of_class, *names, *row))
    return False
