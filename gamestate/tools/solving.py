"""Finds the shortest way to win."""

from collections.abc import Callable

from gamestate.model.events import Event
from gamestate.rules.rulebook import Rules
from gamestate.state.world import World
from gamestate.tools.errors import OutOfBudget
from gamestate.tools.search import TICK, Search, failure_of

BUDGET = 200_000


def solve(
    world: World, rules: Rules, goal: Callable[[World], object], *, budget: int = BUDGET, tick: int = TICK
) -> list[Event] | None:
    """The shortest list of events to a world where `goal(world)` holds, or None if there is none.

    It tries the available events, and `Tick`s where time matters, in at most `budget` positions. Past that it
    raises `OutOfBudget`. A rule that fails raises its error, since it might have led to the goal.

    >>> from gamestate.dressup import grid_world, rules
    >>> events = solve(grid_world(5, 5), rules, lambda world: world.friend.at.name == "E5")
    >>> print(*events)
    Leave(world(start)(square(C3)), 'SE') Leave(world(start)(square(D4)), 'SE')
    """
    search = Search(world, rules, tick=tick)
    if goal(search.watched(world)):
        return []
    for trial in search:
        if search.expanded >= budget:
            raise OutOfBudget(
                f"the budget of {budget:,} positions ran out, with no solution of up to "
                f"{len(trial.position.trace()):,} events; there may be a longer one"
            )
        if error := failure_of(trial.outcomes[0]):
            error.add_note(f"The events that lead to it: {', '.join(map(str, trial.trace()))}")
            raise error
        if trial.found and goal(search.watched(trial.found.world)) and not search.outdated:
            return trial.trace()
    return None
