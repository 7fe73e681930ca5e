"""The world's ways: which square a compass point leads to."""

from collections.abc import Iterator, Mapping

import msgspec

from gamestate import Cmd, Emit, Globals, Go, Leave, PlaceState, Refused, Symbol, World
from gamestate.dressup.events import Visit
from gamestate.dressup.rooms.plate import step_off_first
from gamestate.dressup.vocabulary import ON_PLATE
from gamestate.model.squares import OPPOSITE, beside
from gamestate.state import browse

CLIFF = "place(waterfall)"
"""Its north side is closed, whatever its ways say."""


class Squares(Mapping[Symbol, PlaceState]):
    """The squares of the world that `here` is in. Each is looked up only when asked for."""

    __slots__ = ("_here", "_world")

    def __init__(self, world: World, here: Symbol) -> None:
        self._world = world
        self._here = here

    def __getitem__(self, id: Symbol | str) -> PlaceState:
        place: PlaceState | None = self._world.places.get(id)
        if place is None or not self._is_square(place.id):
            raise KeyError(id)
        return place

    def __iter__(self) -> Iterator[Symbol]:
        return filter(self._is_square, self._world.places)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _is_square(self, id: Symbol) -> bool:
        return id.kind == "square" and id.owner is not None and self._here.is_within(id.owner)


class WorldState(msgspec.Struct, frozen=True):
    """The place being left, and its world's squares as a lazy mapping."""

    here: Symbol
    squares: Mapping[Symbol, PlaceState]


def world_state(world: World, e: Leave) -> WorldState:
    return WorldState(e.place, Squares(world, e.place))


def world(s: WorldState, g: Globals, e: Leave) -> list[Cmd] | None:
    back = OPPOSITE.get(e.dir)
    if back is None:
        return None
    now = g.world
    # Only a world that knows plates has the later rules. Asking for the template is quick, and spares the others.
    is_later = browse.has_template(now, "plate")
    if is_later and now.setting(g.actor, ON_PLATE, None):
        return step_off_first(e)
    to = now.leads(s.here, e.dir)
    if to is None and now.has_way(s.here, e.dir):
        raise Refused(f"The way {e.dir} leads nowhere.")
    if to is None or (back == "S" and _is_cliff(now, s.here)):
        raise Refused(f"There is no way {e.dir} from here.")
    closed = not now.has_way(to, back) or (back == "N" and _is_cliff(now, to))
    # A link to another world is followed with or without a way back.
    if closed and s.here.kind == "square" and to == beside(s.here, e.dir):
        raise Refused(f"The square to the {e.dir} has no way in from this side.")
    return [Emit(Visit(to)), Go(to)] if is_later else [Go(to)]


def _is_cliff(world: World, place: Symbol) -> bool:
    return browse.template(world, place.printed).startswith(CLIFF)
