"""Moves by a door, a picture or a passage, which the old game resolves from the player's square."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from gamestate import (
    Cmd,
    Door,
    Emit,
    Fall,
    Globals,
    Go,
    Leave,
    Refused,
    Set,
    SetWay,
    Shut,
    Symbol,
    Unset,
    Way,
    World,
)
from gamestate.dressup.events import Visit
from gamestate.dressup.layout.homes import nearest, row_by_row
from gamestate.dressup.layout.insides import INSIDES
from gamestate.dressup.layout.refit import needs_refit, refit
from gamestate.dressup.legacy.cells import square_key
from gamestate.dressup.passages import passage_of
from gamestate.dressup.roles import NUMBERED_BY, place_kind
from gamestate.dressup.rooms.castle import landing
from gamestate.dressup.rooms.first_visit import first_visit_state
from gamestate.dressup.rooms.plate import step_off_first
from gamestate.dressup.rooms.trap_room import rewire
from gamestate.dressup.rooms.trips import Trips, is_one_way, trips_of, with_trip
from gamestate.dressup.templates import STYLES
from gamestate.dressup.vocabulary import EXITS, FROM_SQUARE, ON_PLATE, TRIPS, VERSION
from gamestate.model.squares import STEPS, square_of
from gamestate.state import browse


class Route(msgspec.Struct, frozen=True):
    """Where a doorway takes one person, and the settings that this changes in them. None unsets one.

    It `is_direct` if the rules after this one would lead to the same place, and rewire it if that is due.
    """

    to: Symbol
    settings: dict[str, Symbol | Trips | None]
    is_first_visit: bool
    rewires: bool
    is_direct: bool


class DoorwayState(msgspec.Struct, frozen=True):
    """A way or a pit, with the route of each person in its place. A way that is shut has none.

    `refit` has the commands that must first bring the ways in line with changed settings.
    """

    here: Symbol
    refit: Sequence[Cmd] = ()
    is_hidden: bool = False
    routes: dict[Symbol, Route] = {}


def doorway_state(world: World, e: Leave | Fall) -> DoorwayState | None:
    """None for a compass point, and in a world of version 1."""
    if (isinstance(e, Leave) and e.dir in STEPS) or world.version < VERSION:
        return None
    here = e.place if isinstance(e, Leave) else e.pit.owner or e.pit
    if needs_refit(world, here) and (commands := refit(world)):
        return DoorwayState(here, commands)
    if isinstance(e, Fall):
        way, to = None, landing(world, e)
    elif (way := world.way(here, e.dir)) is None:
        return DoorwayState(here)
    elif _is_hidden(world, here, way):
        return DoorwayState(here, is_hidden=True)
    elif isinstance(way.via, Shut) and (passage := passage_of(way)) and passage in world:
        return DoorwayState(here, [SetWay(here, way.dir, way.to, Door(passage))])
    else:
        to = way.to if world.passable(way) else None
    if to is None:
        return DoorwayState(here)
    people = [id for id in world.contents(here) if world.is_a(id, "person")]
    return DoorwayState(here, routes={person: _route(world, person, here, way, to) for person in people})


def doorway(s: DoorwayState | None, g: Globals, e: Leave | Fall) -> list[Cmd] | None:
    """Write what a move needs first, and raise the event again. Pass once nothing is left to write."""
    if s is None:
        return None
    if g.world.setting(g.actor, ON_PLATE, None):
        return step_off_first(e)
    if s.refit:
        return [*s.refit, Emit(e)]
    if s.is_hidden and isinstance(e, Leave):
        raise Refused(f"There is no way {e.dir} from here.")
    route = s.routes.get(g.actor)
    if route is None:
        return None
    commands: list[Cmd] = [
        Unset(g.actor, name) if value is None else Set(g.actor, name, value)
        for name, value in route.settings.items()
    ]
    commands += [Emit(Visit(route.to))] if route.is_first_visit else []
    commands += rewire(g, route.to) if route.rewires else []
    if not route.is_direct:
        return [*commands, Go(route.to)]
    return [*commands, Emit(e)] if commands else None


def _route(world: World, person: Symbol, here: Symbol, way: Way | None, end: Symbol) -> Route:
    """There is no `way` for a fall."""
    origin, square, to = world.setting(person, FROM_SQUARE, None), square_of(here), end
    at = origin if isinstance(origin, Symbol) and here != square else square  # as the old game would have it
    passage = passage_of(way) if way else None
    is_linked = passage is not None and isinstance(world.setting(passage, "twin", None), Symbol)
    if passage and is_linked:
        dest = world.setting(passage, "dest", None)
        if isinstance(dest, Mapping) and dest.get("from"):  # the link names the square at its far end
            at = None
    elif way and at is not None and at != square and _leads_to_a_kind(here, way):
        to = _nearest_like(world, end, at)
    is_away = at is not None and to.kind != "square" and square_of(to) != at and to.is_within(at.owner or at)
    settings: dict[str, Symbol | Trips | None] = {}
    if origin != (now := at if is_away else None):
        settings[FROM_SQUARE] = now
    if is_one_way(world, here, to) and (trips := trips_of(world, person))[-1:] != [[here, to]]:
        settings[TRIPS] = with_trip(trips, here, to)
    # The castle's own rule rewires for its own doors, and a linked passage never does.
    is_castle_door = passage is None and _kind(world, here) in ("castle", "castleroom")
    rewires = not (is_linked or is_castle_door) and _style(world, to) == "trap"
    is_first_visit = first_visit_state(world, Visit(to)) is not None
    return Route(to, settings, is_first_visit, rewires, is_direct=to == end and not rewires)


def _is_hidden(world: World, here: Symbol, way: Way) -> bool:
    if passage := passage_of(way):
        return passage in world and bool(world.setting(passage, "hidden", False))
    return way.dir in ("out", "back") and here.kind == "square" and _has_way_south_instead(world, here)


def refitted_ways(world: World, actor: Symbol | None) -> Iterator[Leave]:
    """All the moves, those that a changed setting has added too. A search then asks the rules about no other word."""
    if actor and (here := world.place_of(actor)):
        yield from (Leave(here, way.dir) for way in refitted(world, here).places[here].ways)


def refitted(world: World, here: Symbol) -> World:
    """The world as a move from a place would find it."""
    return world.apply(*refit(world)) if needs_refit(world, here) and world.version >= VERSION else world


def _has_way_south_instead(world: World, here: Symbol) -> bool:
    """On the map, a way south takes the place of a room's door toward the viewer. A dungeon keeps its ladder."""
    is_inside = _kind(world, here) in INSIDES
    return is_inside and world.has_way(here, "S") and EXITS.get(_style(world, here)) != "ladder"


def _kind(world: World, place: Symbol) -> str | None:
    return place_kind(browse.template(world, place.printed))


def _style(world: World, place: Symbol) -> str:
    return STYLES.get(browse.template(world, place.printed), "")


def _leads_to_a_kind(here: Symbol, way: Way) -> bool:
    """Whether a way leaves its square's insides. The plain way out of a place elsewhere leads to the start."""
    square = square_of(way.to)
    return square is not None and square != square_of(here) and (here.kind, way.dir) != ("elsewhere", "out")


def _nearest_like(world: World, place: Symbol, at: Symbol) -> Symbol:
    """Of the places that the old game takes for one, the one that it finds from a square."""
    root, template = at.owner or at, world[place].template
    numbered_by = NUMBERED_BY.get(place_kind(template) or "", "")

    def likeness(id: Symbol) -> object:
        return id.printed.removeprefix(str(square_of(id))), numbered_by and world.setting(id, numbered_by, 1)

    like = likeness(place)
    found = {
        key: id
        for id in world.find(template, within=root)
        if (key := square_key(square_of(id), root)) and likeness(id) == like
    }
    return nearest({key: found[key] for key in row_by_row(found)}, square_key(at, root)) or place
