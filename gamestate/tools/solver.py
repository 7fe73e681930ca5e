"""Finds the shortest way to win."""

from collections.abc import Callable

from gamestate.model.events import Event
from gamestate.rules.rulebook import Rules
from gamestate.state import browse
from gamestate.state.world import World
from gamestate.tools.dice import LoadedDice
from gamestate.tools.errors import OutOfBudget, require
from gamestate.tools.search import TICK, Search, failure_of

BUDGET = 200_000
_MOST_TRIALS = 500_000
_DOUBT = 500  # positions after which to ask whether any luck at all would reach the goal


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
    require(World, world=world)
    require(Rules, rules=rules)
    require(Callable, goal=goal)
    require(int, budget=budget, tick=tick)
    search = Search(world, rules, tick=tick)
    if goal(search.watched(world)):
        return []
    doubting = True
    for trial in search:
        if doubting and search.expanded >= min(budget, _DOUBT) and _has_rolled(world, trial.position.world):
            if _is_hopeless(world, rules, goal, budget, tick):
                return None
            doubting = False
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


def _has_rolled(start: World, world: World) -> bool:
    return browse.dice(start) != browse.dice(world)


def _is_hopeless(world: World, rules: Rules, goal: Callable[[World], object], budget: int, tick: int) -> bool:
    """Whether no fall of the dice reaches the goal. Each roll makes a new position, so only this can show it."""
    dice = LoadedDice(rules)
    search = Search(world, dice.rules, tick=tick, repeats=dice.throws)
    goal(search.watched(world))  # so that the search knows whether it reads the clock
    for tried, trial in enumerate(search):
        if dice.missed or search.expanded >= budget or tried >= _MOST_TRIALS or failure_of(trial.outcomes[0]):
            return False
        if trial.found and goal(search.watched(trial.found.world)):
            return False
    return not dice.missed
