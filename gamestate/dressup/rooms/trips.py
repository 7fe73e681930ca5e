"""Going back along a trip, which is a move to a place that has no way straight back.

The old game notes every move. A way back does as well for the others, and keeps a search's positions finite.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import TypeAlias

import msgspec

from gamestate import Cmd, Emit, Globals, Go, Refused, Set, Symbol, Unset, World
from gamestate.dressup.events import GoBack, Visit
from gamestate.dressup.rooms.plate import get_off
from gamestate.dressup.things import things_in
from gamestate.dressup.vocabulary import FROM_SQUARE, TRIPS

Trips: TypeAlias = list[list[Symbol]]
"""The start and the end of each, oldest first."""


class TripState(msgspec.Struct, frozen=True):
    """For each person in a place, their trips up to the latest that ended there."""

    here: Symbol
    trips: dict[Symbol, Trips]


def trip_state(world: World, e: GoBack) -> TripState:
    found = {}
    for person in things_in(world, e.place, "person", having=TRIPS):
        trips = trips_of(world, person.id)
        while trips and trips[-1][1] != e.place:
            trips.pop()
        found[person.id] = trips
    return TripState(e.place, found)


def go_back(s: TripState, g: Globals, e: GoBack) -> list[Cmd]:
    if not s.trips.get(g.actor):
        raise Refused("There is no trip to go back along from here.")
    *earlier, (start, _) = s.trips[g.actor]
    noted = Set(g.actor, TRIPS, earlier) if earlier else Unset(g.actor, TRIPS)
    return [*get_off(g), noted, Unset(g.actor, FROM_SQUARE), Emit(Visit(start)), Go(start)]


def trips_of(world: World, person: Symbol) -> Trips:
    """Those between places that are still there."""
    trips = [list(trip) for trip in world.setting(person, TRIPS, None) or ()]
    return [trip for trip in trips if all(place in world.places for place in trip)]


def with_trip(trips: Sequence[list[Symbol]], start: Symbol, end: Symbol) -> Trips:
    """Whoever sets out from a place a second time has come full circle, so the trips since then are dropped."""
    return [*takewhile(lambda trip: trip[0] != start, trips), [start, end]]


def is_one_way(world: World, start: Symbol, end: Symbol) -> bool:
    return start != end and not any(way.to == start and world.passable(way) for way in world.places[end].ways)
