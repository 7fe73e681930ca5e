"""The ways that depend on the rest of the map: doors to a kind of place, pictures, and floors."""

from collections.abc import Iterator, Mapping

from gamestate import Door
from gamestate.dressup.layout.insides import OWN_LAYOUT
from gamestate.dressup.layout.land import Land
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.layout.settings import pictures
from gamestate.dressup.roles import Role
from gamestate.dressup.vocabulary import ELSEWHERE

ON_MAP = "on_map"
"""The setting of a castle room that is also on the map. It names the square that is entered in its place."""

# The settings that name a kind of place.
_DOORS = {"livingroom": "out", "treeroom": "back", "treetop": "back"}


def add_doorways(land: Land) -> None:
    """Connect the places that were planned since the last call. That may add places, with doorways of their own."""
    for place in land.unconnected:
        kind = place.role.part
        if not (kind in _DOORS or kind == "imagination" or place.id in land.standalone):
            continue
        near = land.host(place)
        for dir, (to, number) in _doors(land, place).items():
            place.doorway(dir, land.find(to, near, number).id)
        for dir, to in _pictures(land, place).items():
            if to not in ("none", kind):
                place.doorway(dir, land.find(to, near).id)
    if land.unconnected and any(cell["kind"] in land.insides.rows for cell in land.cells.values()):
        _lead_to_squares(land)
    land.unconnected.clear()


def add_floors(lands: Mapping[str, Land]) -> None:
    """Join each world to the one `below` it, square for square."""
    with_stairs = set()
    for id in sorted(lands, key=lambda id: (len(id), id)):
        upper, below = lands[id], lands[id].data.get("below")
        lower = lands.get(below) if isinstance(below, str) and below != id else None
        if lower is None:
            continue
        for key in upper.cells.keys() & lower.cells.keys():
            top, bottom = upper.cells[key], lower.cells[key]
            dives = top["kind"] == "sea" and lower.data.get("ocean")
            if dives or (top["kind"] == "dungeon" and top.get("crossHole")):
                upper.squares[key].doorway("down", lower.squares[key].id)
            has_stairs = bottom["kind"] == "dungeon" and bottom.get("crossStairs")
            if (dives or has_stairs) and below not in with_stairs:
                lower.squares[key].doorway("up", upper.squares[key].id)
        with_stairs.add(below)


def _lead_to_squares(land: Land) -> None:
    """Every doorway to an inside that is also on the map leads to that square."""
    roles: Mapping[object, Role] = {part.id: part.role for part in land.parts() if not land.is_square(part)}
    for place in land.unconnected:
        near = land.host(place)
        for dir, (to, via) in list(place.ways.items()):
            if to in roles and (square := land.on_map(roles[to].part, roles[to].number, near)):
                is_its_hatch = isinstance(via, Door) and via.id.owner == to
                place.doorway(dir, square.id, Door(square.id.child("hatch")) if is_its_hatch else via)
        is_room = place.role.part == "castleroom" and place.id in roles
        if is_room and (square := land.on_map("castleroom", place.role.number, near)):
            place.settings[ON_MAP] = square.id


def _doors(land: Land, place: Part) -> dict[str, tuple[str, int | None]]:
    doors = dict(_own_doors(land, place)) if place.id in land.standalone else {}
    if (dir := _DOORS.get(place.role.part)) and (to := place.layout.get(dir, "none")) != "none":
        doors[dir] = to, None
    return doors


def _own_doors(land: Land, place: Part) -> Iterator[tuple[str, tuple[str, int | None]]]:
    """A place that stands alone keeps its doors to its insides and to its outside."""
    kind = place.role.part
    centered = land.choices(land.host(place))(Role("hut")).get("center", False)
    for inside, row in land.insides.within(kind, centered).items():
        yield row.way_in, (inside, None)
    for number in range(1, place.layout.get("tents", 0) + 1):
        yield f"tent {number}", ("tent", number)
    if (own := land.insides.row(kind, centered)) and (kind == "tent" or kind not in OWN_LAYOUT):
        yield own.way_out, (own.outside, None)


def _pictures(land: Land, place: Part) -> dict[str, str]:
    if place.role.part == "imagination":
        return {f"map {kind}": kind for kind in sorted(land.kinds.union(ELSEWHERE))}
    return pictures(place.layout)
