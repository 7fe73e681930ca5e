"""Where the friend is, written as the place that the old game shows."""

from gamestate import Symbol, World
from gamestate.dressup.layout.homes import number_of
from gamestate.dressup.layout.land import UNSHOWN, Land
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.legacy import Json, is_number
from gamestate.dressup.legacy.own import apply_own
from gamestate.dressup.passages import passage_of
from gamestate.dressup.roles import NUMBERED_BY, place_key
from gamestate.model.squares import OPPOSITE
from migrations.dressup.ids.extras import Friend
from migrations.dressup.legacy.shown import copy_from_home, home_of, players_square
from migrations.dressup.mapping import Faults
from migrations.dressup.mapping.shared import Change, write_changes
from migrations.dressup.mapping.squares import Lands

_GROUND = 320  # the depth at which `figY` is 0
_SIDES = {
    "N": (0, -70),
    "NE": (210, -55),
    "E": (270, 30),
    "SE": (230, 70),
    "S": (0, 75),
    "SW": (-230, 70),
    "W": (-270, 30),
    "NW": (-210, -55),
}
_ARRIVALS = {
    **dict.fromkeys(("hutroom", "bubbleroom", "castleroom"), (0, 40)),
    **dict.fromkeys(("crossing", "cavecross"), (0, -20)),
    **dict.fromkeys(("imagination", "emptyroom", "bubblespace"), (0, 70)),
    "treetop": (-170, 50),
    "hut": (-120, 50),
    "hutbed": (130, 40),
    "hutpotion": (-60, 50),
    "hutcenter": (-260, 60),
    "witchroom": (-170, 0),
    "dungeon": (0, -40),
    "healerroom": (60, 40),
    "fairyforest": (50, 40),
    "campsite": (110, -10),
    "waterfall": (-130, 40),
    "tent": (-95, 25),
    "cave": (-150, 25),
    "caveroom": (-120, 40),
    "farmyard": (0, 30),
    "desert": (-40, 30),
    "castle": (-210, 30),
}


def read_player(land: Land, background: Json, exported: Friend | None = None) -> Part:
    """Where the player stands. One who is in no place yet stands at the start.

    Of the places that show one inside, it is the nearest, or the one that they were `exported` in.
    """
    home, at = home_of(background, land.data), players_square(land.data)
    if home.key == "none" and (square := at or home.square or land.start):
        return land.squares[square]
    if home.square:
        return land.squares[home.square]
    if exported and exported.square == at:
        for place in land.places_showing(home.key).values():
            if place.id.printed == exported.at:
                return place
    return land.off_map(home.key, at)


def trips_kept(exported: Friend, lands: Lands, place: Part) -> list[list[Symbol]]:
    """The trips of a friend who is where they were exported, between places that are still there."""
    if not exported.trips or exported.at != place.id.printed:
        return []
    parts = (part for land in lands.values() for part in land.parts() if part.template.startswith("place("))
    places = {part.id.printed: part.id for part in parts}
    return [[places[start], places[end]] for start, end in exported.trips if {start, end} <= places.keys()]


def came_from(land: Land, place: Part) -> str | None:
    """The save's square, if the player is in an inside that is not that square's."""
    at = players_square(land.data)
    return at if not land.is_square(place) and at != land.host(place) else None


def shown_for(land: Land, place: Part) -> Part:
    """The place itself, unless it is an inside that is also on the map: the old game shows that square."""
    if land.is_square(place):
        return place
    return land.on_map(place.role.part, place.role.number, land.host(place)) or place


def write_player(
    land: Land,
    was: Part | None,
    place: Part,
    origin: str | None,
    background: Json,
    changes: list[Change],
    faults: Faults,
) -> Json:
    """The `background` that shows a place, with the changed settings and its square's `own` laid on.

    `was` is the place that the old `background` shows, unless that is in another world. `origin` is the square
    that the friend came from, if that is not the place's own.
    """
    data, host = land.data, land.host(place)
    same_origin = was is not None and origin == came_from(land, was)
    moved = place is not was or not same_origin
    shown = _shown(land, place) if moved else {}
    # The old game takes no note of the square while the player goes from room to room inside it.
    indoors = (
        was is not None and land.host(was) == host and not (land.is_square(was) or land.is_square(place))
    )
    stays = not moved or (indoors and same_origin and read_player(land, background | shown) is place)
    applied = None if origin else host
    if stays:
        applied = data.get("applied")
    if moved or changes:
        settings, cell = land.settings | shown, land.cells.get(host)
        as_own = background.get("instEdit") == "instance" and applied == host
        write_changes(settings, sorted(changes, key=lambda change: change.cell is not cell), as_own)
        if (origin or host) and not stays:
            data["at"] = origin or host
        absent = {"tpl", "applied"} - data.keys()
        background = apply_own(settings, data, applied)
        if applied is None:
            for key in absent:
                del data[key]
    home = home_of(background, data)
    if moved and (place.role.part == UNSHOWN or not (home.square or home.key == place_key(place.role))):
        faults.append((place.id, "holds the friend, but the old game cannot show it"))
    copy_from_home(background, data, home, arriving=moved)
    return background


def arrival(world: World, was: Part | None, place: Part) -> Json:
    """Where the old game stands a player who comes from one place to another, as far as those two tell."""
    ways = world.places[was.id].ways if was and was.id in world else ()
    way, kind = next((way for way in ways if way.to == place.id), None), place.role.part
    passage = passage_of(way) if way and world.passable(way) else None
    twin = world.setting(passage, "twin") if passage else None
    if way and way.dir in OPPOSITE:
        x, y = _SIDES[OPPOSITE[way.dir]]
    elif isinstance(twin, Symbol) and twin in world:
        return standing_at(world, twin, ahead=30)
    elif way or kind == "castleroom" or (was and was.role.part == "castleroom" and kind == "castle"):
        x, y = _ARRIVALS.get(kind, (0, 0))
    else:
        return {}
    return {"figX": x, "figY": y}


def standing_at(world: World, thing: Symbol, ahead: int = 0) -> Json:
    x, z = (world.setting(thing, axis) for axis in "xz")
    return {"figX": x, "figY": z - _GROUND + ahead} if is_number(x) and is_number(z) else {}


def _shown(land: Land, place: Part) -> Json:
    kind, number = place.role.part, place.role.number
    if land.is_square(place):
        number = number_of(kind, land.cells[land.host(place)]) or ""
    return {"kind": kind} | ({NUMBERED_BY[kind]: number} if kind in NUMBERED_BY else {})
