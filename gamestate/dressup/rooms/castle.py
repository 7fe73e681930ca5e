"""The castle's ways: where a pit drops you, and where a room's way out leads."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

import msgspec

from gamestate import Cmd, Fall, Globals, Go, Leave, PlaceState, Refused, Symbol, World
from gamestate.dressup.layout.castles import read_out, way_out
from gamestate.dressup.legacy.spellings import whole
from gamestate.dressup.rooms.trap_room import covered_pits, rewire
from gamestate.dressup.templates import STYLES
from gamestate.dressup.vocabulary import MAX_ROOMS, Out
from gamestate.model.squares import STEPS


class CastleState(msgspec.Struct, frozen=True):
    """A castle's rooms from room 1 on, and the way out of the room that `here` is."""

    here: Symbol
    rooms: Sequence[PlaceState]
    out: Out


def castle_state(world: World, e: Fall | Leave) -> CastleState:
    here = e.place if isinstance(e, Leave) else e.pit.owner or e.pit
    castle = world.setting(here, "castle")
    places = world.places
    count = whole(world.setting(castle, "rooms"), 1, MAX_ROOMS) if castle and castle in world else None
    ids = _rooms(castle)[:count] if castle else ()
    rooms = tuple([places[id] for id in takewhile(lambda id: id in places, ids)])
    return CastleState(here, rooms, read_out(world.setting(here, "out")))


def castle(s: CastleState, g: Globals, e: Fall | Leave) -> list[Cmd] | None:
    styles = _styles(s.rooms)
    if isinstance(e, Fall):
        return [Go(_entered(s.rooms[_dungeon(styles, g.world, e.pit) - 1]))]
    way = g.world.way(s.here, e.dir)
    number = g.world.setting(s.here, "number")
    if e.dir == "out" and number and number <= len(styles):
        target = way_out(styles, number, s.out)
        if target is None or target == number:
            raise Refused("This room has no way out.")
        outside = g.world.setting(s.rooms[0].settings["castle"], "outside")
        to = _entered(s.rooms[target - 1]) if target else outside
    elif e.dir in STEPS or way is None:
        return None
    else:
        to = way.to
    if way is not None and not g.world.passable(way):
        return None
    by_a_door = e.dir.partition(" ")[0] != "passage"
    if by_a_door and STYLES.get(g.places[to].template) == "trap":
        return [*rewire(g, to), Go(to)]
    return [Go(to)]


def landing(world: World, e: Fall) -> Symbol | None:
    """Where a pit drops whoever falls into it, if one can."""
    rooms = castle_state(world, e).rooms
    try:
        return _entered(rooms[_dungeon(_styles(rooms), world, e.pit) - 1])
    except Refused:
        return None


def _styles(rooms: Sequence[PlaceState]) -> list[str]:
    return [STYLES.get(room.template, "king") for room in rooms]


@lru_cache(maxsize=64)
def _rooms(castle: Symbol) -> Sequence[Symbol]:
    return [castle.child("room", number + 1) for number in range(MAX_ROOMS)]


def _entered(room: PlaceState) -> Symbol:
    """A room that is also on the map is entered there."""
    entered: Symbol = room.settings.get("on_map", room.id)
    return entered


def _dungeon(styles: Sequence[str], world: World, pit: Symbol) -> int:
    if not world.setting(pit, "there"):
        raise Refused("There is no pit there.")
    if not world.setting(pit, "open"):
        raise Refused("The pit is shut.")
    if pit in covered_pits(world, pit.owner or pit):
        raise Refused("A boulder covers the pit.")
    for style in ("dungeon1", "dungeon2") if pit.name == 1 else ("dungeon2", "dungeon1"):
        if style in styles:
            return styles.index(style) + 1
    raise Refused("This castle has no dungeon to fall into.")
