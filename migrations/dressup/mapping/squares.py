"""A cell and its square: members become settings, and ways and links become ways."""

from collections.abc import Collection, Mapping
from typing import Any

from gamestate import Open, Shut, Symbol, World, same, thaw
from gamestate.dressup.layout.doorways import ON_MAP
from gamestate.dressup.layout.land import Land
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.layout.settings import LAID_OUT
from gamestate.dressup.legacy import KEPT, Json, kept_by
from gamestate.dressup.legacy.cells import (
    CROSSINGS,
    SQUARE_KEY,
    position,
    read_ways,
    spell_ways,
    square_key,
    way_keys,
)
from gamestate.dressup.legacy.spellings import spellings
from gamestate.dressup.roles import place_kind
from gamestate.model.records import OPEN
from gamestate.model.squares import STEPS
from migrations.dressup.legacy.shape import mistyped_members
from migrations.dressup.mapping import Faults, as_members
from migrations.dressup.mapping.cut_plants import CUT, CutWriter
from migrations.dressup.report import Report, note

Lands = Mapping[str, Land]
_UNREAD = ("own", "links", KEPT)
DERIVED = (LAID_OUT, ON_MAP)
"""Settings that follow from others, and that the old format has no use for."""


def named_square(lands: Lands, pointer: Any, home: Land | None = None) -> tuple[Land, str] | None:
    """The land and key that a link, a `dest` or a person's `place` names. No square need be there."""
    if isinstance(pointer, dict) and isinstance(id := pointer.get("world") or "", str):
        land, key = lands.get(id) if id else home, pointer.get("key")
        if land and isinstance(key, str) and SQUARE_KEY.fullmatch(key):
            return land, key
    return None


def square_part(lands: Lands, pointer: Any, home: Land | None = None) -> Part | None:
    named = named_square(lands, pointer, home)
    return named[0].squares.get(named[1]) if named else None


def read_members(cell: Json, place: Part, skip: Collection[str] = (), **kept: Any) -> None:
    """Give a planned place the members of its cell, as settings."""
    taken, rest = spellings(place.role), {}
    for key, value in cell.items():
        if key in _UNREAD or key in DERIVED or key in taken or key in place.settings:
            rest[key] = value
        elif key != "kind" and key != "things" and key not in skip:
            place.settings[key] = value
    if rest:
        kept["rest"] = rest
    if "things" not in cell:
        kept["no_things"] = True
    if kept:
        place.settings[KEPT] = kept


def read_square(lands: Lands, land: Land, key: str, report: Report) -> None:
    cell, square, (col, row) = land.cells[key], land.squares[key], position(key)
    kind, kept = cell["kind"], Json()
    dirs = read_ways(kind, cell)
    spelled = {name: cell[name] for name in way_keys(kind) if name in cell}
    if spelled != (usual := spell_ways(kind, dirs)) or (kind in CROSSINGS and not same(spelled, usual)):
        kept["spelled"] = spelled
    if not land.is_on_map(col, row):
        kept["off_map"] = True
    for dir in dirs:
        across, down = STEPS[dir]
        x, y = col + across, row + down
        past_the_edge = (x >= land.cols or y >= land.rows) and f"{x},{y}" in land.cells
        square.ways[dir] = land.square_at(x, y), Shut(land.address) if past_the_edge else OPEN
    for dir, link in cell.get("links", {}).items():
        if dir in STEPS and (target := square_part(lands, link)):
            square.way(dir, target.id)
            if dir not in dirs:
                kept.setdefault("unlisted", []).append(dir)
        else:
            report.dangling.append(note(f"the link {dir} names a square that is gone", square.id))
    read_members(cell, square, spelled, **kept)


def write_members(
    world: World, place: Part, cell: Json, things: list[Json], cut: CutWriter, faults: Faults
) -> None:
    if place_kind(world[place.id].template) is None:
        faults.append((place.id, "has a template that is no kind of place"))
    planned = {*spellings(place.role), *place.settings, *DERIVED}
    settings = dict(world[place.id].settings)
    if CUT in settings:
        settings[CUT] = cut.written(thaw(settings[CUT]))
    members = as_members(place.id, settings, faults, skip=planned)
    for name in members.keys() & {"kind", "things", *_UNREAD}:
        faults.append((place.id, f"has the setting {name!r}, a name that the old format uses"))
    cell |= members
    faults += [(place.id, f"has {name} of the wrong type") for name in mistyped_members(cell, is_cell=True)]
    if things or not kept_by(world, place.id).get("no_things"):
        cell["things"] = things


def write_ways(world: World, lands: Lands, land: Land, key: str, faults: Faults) -> None:
    cell, id, (col, row) = land.cells[key], land.squares[key].id, position(key)
    kept, links = kept_by(world, id), cell.get("links", {})
    if not land.is_on_map(col, row) and not kept.get("off_map"):
        faults.append((id, f"lies outside its world's {land.cols} columns and {land.rows} rows"))
    for name in world.own_settings(id).keys() & way_keys(cell["kind"]):
        faults.append((id, f"has the setting {name!r}, a name that the old format uses"))
    dirs = []
    for dir, (across, down) in STEPS.items():
        way, named = world.way(id, dir), named_square(lands, links.get(dir))
        linked = named and named[0].square_at(*position(named[1]))
        if way and not isinstance(way.via, Open) and way.via != Shut(land.address):
            faults.append((id, f"has a door or a barrier on its way {dir}"))
        if way and way.to == linked:
            if dir not in kept.get("unlisted", ()):
                dirs.append(dir)
            continue
        if linked and linked in world:
            del links[dir]
        if way:
            dirs.append(dir)
            if way.to != land.square_at(col + across, row + down):
                cell["links"] = links = links | {dir: _link(lands, land, id, dir, way.to, faults)}
    for name in way_keys(cell["kind"]):
        del cell[name]
    spelled = kept.get("spelled")
    if spelled is None or read_ways(cell["kind"], spelled) != dirs:
        spelled = spell_ways(cell["kind"], dirs)
    cell |= spelled


def _link(lands: Lands, land: Land, id: Symbol, dir: str, to: Symbol, faults: Faults) -> Json:
    for other in lands.values():
        if other is not land and (key := square_key(to, other.address)):
            other.data.setdefault("id", other.id)
            return {"world": other.id, "key": key}
    faults.append((id, f"has a way {dir} to {to}, which is neither beside it nor a square of another world"))
    return {}
