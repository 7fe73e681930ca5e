"""Finds the places that no walk reaches, and the ways that lead nowhere."""

import msgspec

from gamestate.model.records import Way
from gamestate.rules.rulebook import Rules
from gamestate.state import browse
from gamestate.state.queries.collections import in_order
from gamestate.state.world import World
from gamestate.tools.errors import require
from gamestate.tools.search.search import Search, Templates, failure_of
from symbols import Symbol
from symbols.syntax import heads

_MIN_BUDGET, _MAX_BUDGET = 2_000, 20_000  # of the default
_MAX_FAILURES = 20


class Survey(msgspec.Struct, frozen=True):
    """What a survey found. Unless it is `complete`, a longer search might yet reach some of `unreached`."""

    reached: int
    unreached: list[Symbol]
    nowhere: list[tuple[Symbol, Way]]  # each way that leads nowhere, after the place that has it
    failures: list[str]  # the first errors of rules, each of which blocked one event
    complete: bool
    positions: int
    untried: list[str]  # the events that could not be listed, and what to supply, if any place is unreached


def survey(
    world: World,
    rules: Rules,
    *,
    budget: int | None = None,
    tick: int | None = None,
    interchangeable: Templates = (),
) -> Survey:
    """Play from the friend's position, opening doors and pulling levers, until every place has been reached.

    It gives up after `budget` positions in a row with no new place: by default 2,000 and one for each place, up
    to 20,000. A place that only groups others, with no way in or out, is not expected to be reached.
    `tick` and `interchangeable` are as for `solve`.

    >>> from gamestate.dressup import grid_world, rules
    >>> found = survey(grid_world(3, 3), rules)
    >>> found.reached, found.unreached, found.complete
    (9, [], True)
    """
    require(World, world=world)
    require(Rules, rules=rules)
    places = browse.targets_by_place(world)
    left = _destinations(places)
    expected = len(left)
    if budget is None:
        budget = min(_MIN_BUDGET + expected, _MAX_BUDGET)
    if world.has_friend:
        left.discard(world.friend.at.printed)
    search = Search(world, rules, tick=tick, interchangeable=interchangeable, skim=True)
    failures, last_find, complete = dict[str, None](), 0, True
    search.roam()
    for trial in search if left else ():
        if (error := failure_of(trial.outcome)) and len(failures) < _MAX_FAILURES:
            failures[str(error)] = None
        if trial.found and (place := trial.found.place()) and place in left:
            left.remove(place)
            last_find = search.expanded
        if not left or search.expanded - last_find >= budget:
            complete = not left
            break
    dangling = in_order(key for key, targets in places.items() if not all(map(places.__contains__, targets)))
    nowhere = [(id, way) for id in dangling for way in world.places[id].ways if way.to.printed not in places]
    untried = search.untried() if left else []
    complete = complete and not (left and (failures or untried))
    return Survey(
        expected - len(left), in_order(left), nowhere, list(failures), complete, search.expanded, untried
    )


def _destinations(places: dict[str, tuple[str, ...]]) -> set[str]:
    """Every place but those that own others and have no way in or out."""
    wayless = {key for key, targets in places.items() if not targets}
    if wayless:
        wayless.difference_update(*places.values())
    return places.keys() - {head for key in places if wayless for head in heads(key)[1:] if head in wayless}
