"""Plants that the sword has cut. Each waits in an entry of `cutThings`, whose `thing` here is its address.

A square's entries are in its cell, and `background` has a copy of those of the square that was last shown. The
entries of an inside are in `background` alone.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from gamestate import GAME, SetAside, Symbol, World, thaw
from gamestate.dressup.legacy import Json, is_name, kept_by
from gamestate.dressup.legacy.things import digest
from migrations.dressup.ids import ADDRESS
from migrations.dressup.ids.writer import IdWriter
from migrations.dressup.mapping.things import ThingWriter

CUT = "cutThings"
_OF_A_SQUARE = ("cut", "cutWhen", CUT)
_WIRED = ("lever", "trapdoor", "passage", "plate", "item")  # no plants, and they need a place


def cut_entries(holder: Json) -> list[Json]:
    """Those entries of a cell, or of `background`, that hold a plant."""
    return [
        entry
        for _, entry in _entries(holder.get(CUT))
        if isinstance(thing := entry["thing"], dict)
        and is_name(thing.get("kind"))
        and thing["kind"] not in _WIRED
    ]


def join_copies(background: Json, cells: Iterable[Json]) -> list[Json]:
    """Make each copy in `background` hold the very thing that its cell does. Gives the things of the others."""
    originals = {_likeness(entry): entry["thing"] for cell in cells for entry in cut_entries(cell)}
    others = []
    for entry in cut_entries(background):
        if (original := originals.get(_likeness(entry))) is None:
            others.append(entry["thing"])
        else:
            entry["thing"] = original
    return others


class CutWriter:
    """Writes the entries whose plants are still set aside."""

    def __init__(self, world: World, writer: ThingWriter, ids: IdWriter) -> None:
        self._world = world
        of_cells = {id for place in world.places for id in _named(thaw(world.setting(place, CUT, None)))}
        self._shown = kept_by(world, GAME).get("state", {}).get("background", {}).get(CUT)
        self._of_insides = set(_named(self._shown)) - of_cells
        self.plants = {
            id: ids.mark(writer.write([world.instances[id]])[0], id, GAME)
            for id in sorted(of_cells | self._of_insides)
            if id in world.instances and world.instances[id].where == SetAside()
        }

    def written(self, cut: Any) -> Any:
        """A value of `cutThings` in the old form."""
        if not any(_named(cut)):
            return cut
        written = {}
        for key, entries in cut.items():
            if not (isinstance(entries, list) and entries):
                written[key] = entries
            elif left := [self._written(entry) for entry in entries if not self._is_gone(entry)]:
                written[key] = left
        return written

    def show(self, background: Json, arrived_at: Json | None) -> None:
        """Write the entries of `background`, which takes those of a cell that the friend has come to."""
        if self._shown is not None:
            background[CUT] = self.written(self._shown)
        if arrived_at is None:
            return
        for name in _OF_A_SQUARE:
            if name in arrived_at or name in background:
                background[name] = thaw(arrived_at.get(name, {}))
        for key, entry in _entries(self._shown):
            if _address(entry) in self._of_insides and not self._is_gone(entry):
                cut = background[CUT] if isinstance(background[CUT], dict) else {}
                others = cut[key] if isinstance(cut.get(key), list) else []
                background[CUT] = cut | {key: [*others, self._written(entry)]}

    def _is_gone(self, entry: Any) -> bool:
        return (id := _address(entry)) is not None and id not in self.plants

    def _written(self, entry: Any) -> Any:
        id = _address(entry)
        return entry if id is None else entry | {"thing": self.plants[id]}


def _entries(cut: Any) -> Iterator[tuple[str, Json]]:
    for key, entries in cut.items() if isinstance(cut, dict) else ():
        for entry in entries if isinstance(entries, list) else ():
            if isinstance(entry, dict) and "thing" in entry:
                yield key, entry


def _address(entry: Any) -> Symbol | None:
    return thing if isinstance(entry, dict) and isinstance(thing := entry.get("thing"), Symbol) else None


def _named(cut: Any) -> Iterator[Symbol]:
    return filter(None, (_address(entry) for _, entry in _entries(cut)))


def _likeness(entry: Json) -> str:
    return digest([entry | {"thing": entry["thing"] | {ADDRESS: None}}])
