"""A cell and its square: members become settings, and ways and links become ways."""

from collections.abc import Collection, Mapping
from typing import Any

from gamestate import Call, Open, Shut, Symbol, Text, World, same
from gamestate.dressup.grid import STEPS
from gamestate.dressup.layout.plan import Part
from gamestate.model.records import OPEN
from migrations.dressup.legacy import Json
from migrations.dressup.legacy.cells import CROSSINGS, position, read_ways, spell_ways, way_keys
from migrations.dressup.legacy.shape import SQUARE_KEY, misfits
from migrations.dressup.legacy.shown import NUMBERED_BY
from migrations.dressup.legacy.spellings import spellings
from migrations.dressup.mapping import KEPT, Faults, as_members, kept_by
from migrations.dressup.mapping.land import Land
from migrations.dressup.mapping.worlds import square_key
from migrations.dressup.report import Report, note

Lands = Mapping[str, Land]
_UNREAD = ("own", "links", KEPT)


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
        if key in _UNREAD or key in taken or key in place.settings:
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


def bare_cell(world: World, id: Symbol, faults: Faults) -> Json:
    """As much of a cell as planning its square needs."""
    template, cell = Symbol(world[id].template), kept_by(world, id).get("rest", {})
    while isinstance(template, Call) and isinstance(template.head, Call):
        template = template.head
    if not (template.kind == "place" and isinstance(template, Call) and isinstance(template.arg, Text)):
        faults.append((id, "has a template that is no kind of place"))
    settings = world.own_settings(id)
    numbers = {key: settings[key] for key in NUMBERED_BY.values() if key in settings}
    return {"kind": str(template.name), **numbers, **cell}


def write_members(world: World, place: Part, cell: Json, things: list[Json], faults: Faults) -> None:
    planned = {*spellings(place.role), *place.settings}
    members = as_members(place.id, world[place.id].settings, faults, skip=planned)
    for name in members.keys() & {"kind", "things", *_UNREAD}:
        faults.append((place.id, f"has the setting {name!r}, a name that the old format uses"))
    cell |= members
    faults += [(place.id, f"has {name} of the wrong type") for name in misfits(cell, is_cell=True)]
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
            dirs += [dir] * (dir not in kept.get("unlisted", ()))
            continue
        if linked and linked in world:
            del links[dir]
        if way:
            dirs.append(dir)
            if way.to != land.square_at(col + across, row + down):
                cell["links"] = links = links | {dir: _link(lands, land, id, dir, way.to, faults)}
    spelled = kept.get("spelled")
    unchanged = spelled is not None and read_ways(cell["kind"], spelled) == dirs
    cell |= spelled if spelled is not None and unchanged else spell_ways(cell["kind"], dirs)


def _link(lands: Lands, land: Land, id: Symbol, dir: str, to: Symbol, faults: Faults) -> Json:
    for other in lands.values():
        if other is not land and (key := square_key(to, other.address)):
            other.data.setdefault("id", other.id)
            return {"world": other.id, "key": key}
    faults.append((id, f"has a way {dir} to {to}, which is neither beside it nor a square of another world"))
    return {}
