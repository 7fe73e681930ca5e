"""Where the friend is, written as the place that the old game shows."""

from typing import Any

from gamestate import Door, Symbol, World
from gamestate.dressup.grid import OPPOSITE
from gamestate.dressup.layout.plan import Part
from migrations.dressup.legacy import Json
from migrations.dressup.legacy.own import apply_own
from migrations.dressup.legacy.shown import NUMBERED_BY, copy_from_home, home_of, number_of, place_key
from migrations.dressup.mapping import Faults
from migrations.dressup.mapping.land import UNSHOWN, Land
from migrations.dressup.mapping.shared import Change, write_changes

_ARRIVALS = {
    "N": (0, -70),
    "NE": (210, -55),
    "E": (270, 30),
    "SE": (230, 70),
    "S": (0, 75),
    "SW": (-230, 70),
    "W": (-270, 30),
    "NW": (-210, -55),
    "castleroom": (0, 40),
    "castle": (-210, 30),
}


def write_player(
    land: Land, was: Part | None, place: Part, background: Json, changes: list[Change], faults: Faults
) -> Json:
    """The `background` that shows a place, with the changed settings and its square's `own` laid on.

    `was` is the place that the old `background` shows, unless that is in another world.
    """
    data, host, moved = land.data, land.host(place), place is not was
    shown = _shown(land, place) if moved else {}
    # The old game takes no note of the square while the player goes from room to room inside it.
    indoors = (
        was is not None and land.host(was) == host and not (_is_square(land, was) or _is_square(land, place))
    )
    stays = not moved or (indoors and land.player(background | shown) is place)
    applied = data.get("applied") if stays else host
    if moved or changes:
        settings, cell = land.settings | shown, land.cells.get(host)
        as_own = background.get("instEdit") == "instance" and applied == host
        write_changes(settings, sorted(changes, key=lambda change: change.cell is not cell), as_own, faults)
        data |= {"at": host} if host and not stays else {}
        absent = {"tpl", "applied"} - data.keys()
        background = apply_own(settings, data, applied)
        for key in absent if applied is None else ():
            del data[key]
    home = home_of(background, data)
    if moved and (place.role.part == UNSHOWN or not (home.square or home.key == place_key(place.role))):
        faults.append((place.id, "holds the friend, but the old game cannot show it"))
    copy_from_home(background, data, home, arriving=moved)
    return background


def arrival(world: World, was: Part | None, place: Part) -> Json:
    """Where the old game stands a player who comes from one place to another, as far as those two tell."""
    ways = world.places[was.id].ways if was and was.id in world else ()
    way = next((way for way in ways if way.to == place.id), None)
    stands: Any = ()
    if way and way.dir in OPPOSITE:
        stands = _ARRIVALS[OPPOSITE[way.dir]]
    elif way and isinstance(way.via, Door) and world.passable(way):
        if isinstance(twin := world.setting(way.via.id, "twin"), Symbol) and twin in world:
            x, z = (world.setting(twin, axis) for axis in "xz")
            stands = (x, z - 290) if {type(x), type(z)} <= {int, float} else ()
    elif place.role.part == "castleroom" or (was and was.role.part == "castleroom"):
        stands = _ARRIVALS.get(place.role.part, ())
    return dict(zip(("figX", "figY"), stands, strict=False))


def _is_square(land: Land, place: Part) -> bool:
    return land.squares.get(land.host(place) or "") is place


def _shown(land: Land, place: Part) -> Json:
    kind, number = place.role.part, place.role.number
    if _is_square(land, place):
        number = number_of(kind, land.cells[land.host(place)]) or ""
    return {"kind": kind} | ({NUMBERED_BY[kind]: number} if kind in NUMBERED_BY else {})
