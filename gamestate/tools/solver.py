"""Finds the shortest way to win."""

from collections.abc import Callable
from math import inf

from gamestate.model.annotations import alternatives
from gamestate.model.events import Event
from gamestate.model.message import fields_of
from gamestate.model.values import symbols_in
from gamestate.rules.rulebook import Rules
from gamestate.state.symmetry import Symmetry
from gamestate.state.world import World
from gamestate.tools.dice import ChosenDice
from gamestate.tools.errors import OutOfBudget, require
from gamestate.tools.goals import Goal, holds
from gamestate.tools.search import TICK, Search, failure_of
from gamestate.tools.wrappers import has_foreign_rule
from symbols import Symbol

BUDGET = 200_000
_DICE_CHECK_AFTER = 500  # positions, after which to ask whether any rolls would reach the goal
_MAX_DICE_TRIALS = 500_000


def solve(
    world: World, rules: Rules, goal: Goal, *, budget: int = BUDGET, tick: int = TICK, shortest: bool = True
) -> list[Event] | None:
    """The shortest list of events to a world where `goal(world)` holds, or None if there is none.

    It tries the available events, and `Tick`s where time matters, in at most `budget` positions. Past that it
    raises `OutOfBudget`. A rule that fails raises its error, since it might have led to the goal.
    With `shortest=False` it favours what is new over what is near, which finds a long way in a large world.

    Rolls can make positions endless, so it also tries every face of each `g.roll`, and gives None if none helps.
    With `g.random`, `random_numbers` or over 1,000 outcomes of one event, such a search ends in `OutOfBudget`. To
    bound the time in a world that can grow for ever, a position counts once more for every ten steps before it
    that made the world bigger.

    >>> from gamestate.dressup import grid_world, rules
    >>> events = solve(grid_world(5, 5), rules, lambda world: world.friend.at.name == "E5")
    >>> print(*events)
    Leave(world(start)(square(C3)), 'SE') Leave(world(start)(square(D4)), 'SE')
    """
    require(World, world=world)
    require(Rules, rules=rules)
    require(Callable, goal=goal)
    require(int, budget=budget, tick=tick)
    search = Search(world, rules, tick=tick, symmetry=_symmetry(world, rules))
    if not shortest:
        search.roam()
    # The plain call comes first, so that a goal that keeps ids from its first world keeps no aliases.
    if goal(world) or holds(goal, world, search.watcher):
        return []
    check_dice_at: float = min(budget, _DICE_CHECK_AFTER)
    for trial in search:
        if search.positions.has_rolled and search.expanded >= check_dice_at:
            if _fails_with_any_rolls(world, rules, goal, budget, tick):
                return None
            check_dice_at = inf
        if search.expanded >= budget:
            searched = f" of up to {len(trial.position.trace()):,} events; there may be a longer one"
            raise OutOfBudget(
                f"the budget of {budget:,} positions ran out, with no solution{searched if shortest else ' yet'}"
            )
        if trial.found:
            if holds(goal, trial.found.world, search.watcher) and not search.outdated:
                return trial.trace()
        elif (error := failure_of(trial.outcome)) and not search.outdated:
            error.add_note(f"The events that lead to it: {', '.join(map(str, trial.trace()))}")
            raise error
    return None


def _symmetry(world: World, rules: Rules) -> Symmetry:
    """There is none where ids go to code that is not watched."""
    if rules.hooks.visible or has_foreign_rule(rules) or any(map(_may_choose_ids, rules.events)):
        return Symmetry()
    return Symmetry.of(world)


def _may_choose_ids(event: type[Event]) -> bool:
    """Whether an event's class has a default address, or code of its own that sees addresses as it is made."""
    has_code = event.__post_init__ is not Event.__post_init__
    return any(
        has_code or not (field.required or field.default is None)
        if Symbol in alternatives(field.type)
        else any(symbols_in(field.default))
        for field in fields_of(event)
    )


def _fails_with_any_rolls(world: World, rules: Rules, goal: Goal, budget: int, tick: int) -> bool:
    """Each roll makes a new position, so only a search with chosen rolls can show that there is no solution."""
    dice = ChosenDice(rules)
    search = Search(world, dice.rules, tick=tick, symmetry=_symmetry(world, rules), repeats=dice.outcomes)
    holds(goal, world, search.watcher)  # so that the search knows what the goal reads
    for tried, trial in enumerate(search):
        if dice.missed or search.expanded >= budget or tried >= _MAX_DICE_TRIALS or failure_of(trial.outcome):
            return False
        if trial.found and holds(goal, trial.found.world, search.watcher):
            return False
    return not dice.missed
