"""Finds the shortest way to win."""

from collections.abc import Callable
from functools import partial
from math import inf

from gamestate.model.events import Event
from gamestate.rules.rulebook import Rules
from gamestate.state.world import World
from gamestate.tools.errors import Inconclusive, OutOfBudget, require
from gamestate.tools.search.dice import ChosenDice
from gamestate.tools.search.search import Search, Templates, failure_of

BUDGET = 200_000
_DICE_CHECK_AFTER = 500  # positions, after which to ask whether any rolls would reach the goal
_MAX_DICE_TRIALS = 500_000

Goal = Callable[[World], object]


def solve(
    world: World,
    rules: Rules,
    goal: Goal,
    *,
    budget: int = BUDGET,
    tick: int | None = None,
    shortest: bool = True,
    interchangeable: Templates = (),
) -> list[Event] | None:
    """The shortest list of the friend's events to a world where `goal(world)` holds, or None if there is none.

    If it finds none and could not try everything, it raises `Inconclusive`, which says what to supply. Past `budget`
    positions that is an `OutOfBudget`. A rule that fails raises its error, since it might have led to the goal.

    `tick` is the game's step of time, in milliseconds, or 0 if only its own events pass time.
    `interchangeable` lists the templates of things whose ids, and whose order among themselves, matter to no rule
    and not to the goal.
    With `shortest=False` it favours what is new over what is near, which finds a long way in a large world.

    Rolls can make positions endless, so it also tries every face of each `g.roll`, and gives None if none helps.
    With any other use of the dice, a read of the clock, or over 1,000 outcomes of one event, such a search ends in
    `OutOfBudget`. To bound the time in a world that can grow for ever, a position counts once more for every ten
    steps before it that made the world bigger.

    >>> from gamestate.dressup import grid_world, rules
    >>> events = solve(grid_world(5, 5), rules, lambda world: world.friend.at.name == "E5")
    >>> print(*events)
    Leave(world(start)(square(C3)), 'SE') Leave(world(start)(square(D4)), 'SE')
    """
    require(World, world=world)
    require(Rules, rules=rules)
    require(Callable, goal=goal)
    require(int, budget=budget)
    new_search = partial(Search, world, tick=tick, interchangeable=interchangeable)
    search = new_search(rules)
    if not shortest:
        search.roam()
    positions, call = search.positions, search.call
    if call(goal, world):
        return []
    check_dice_at: float = min(budget, _DICE_CHECK_AFTER)
    for trial in search:
        if positions.has_rolled and search.expanded >= check_dice_at:
            dice, check_dice_at = ChosenDice(rules), inf
            unlucky = new_search(dice.rules, repeats=dice.outcomes)
            if _fails_with_any_rolls(unlucky, dice, world, goal, budget):
                search = unlucky
                break
        if search.expanded >= budget:
            raise _out_of_budget(search, budget, len(trial.position.trace()))
        if trial.found:
            if call(goal, trial.found.world) and not positions.outdated and search.is_playable(trial.trace()):
                return trial.trace()
        elif (error := failure_of(trial.outcome)) and not positions.outdated:
            error.add_note(f"The events that lead to it: {', '.join(map(str, trial.trace()))}")
            raise error
    if untried := search.untried():
        raise Inconclusive(" ".join(["no solution was found, but there may be one.", *untried]))
    return None


def _out_of_budget(search: Search, budget: int, depth: int) -> OutOfBudget:
    searched = " yet" if search.roaming else f" of up to {depth:,} events; there may be a longer one"
    quicker = "" if search.roaming else "try shortest=False (--any), "
    text = (
        f"the budget of {budget:,} positions ran out, with no solution{searched}. "
        f"Raise budget= (--budget), {quicker}or list the templates that are interchangeable."
    )
    return OutOfBudget(" ".join([text, *search.untried()]))


def _fails_with_any_rolls(search: Search, dice: ChosenDice, start: World, goal: Goal, budget: int) -> bool:
    """Each roll makes a new position, so only a search with chosen rolls can show that there is no solution."""

    def is_inexact() -> bool:
        # Comparing or saving a world counts as reading the clock, and reads the world's own dice too.
        return dice.missed or search.positions.has_rolled or search.positions.counts_clock

    search.call(goal, start)  # so that the search knows what the goal reads
    for tried, trial in enumerate(search):
        if (
            is_inexact()
            or search.expanded >= budget
            or tried >= _MAX_DICE_TRIALS
            or failure_of(trial.outcome)
        ):
            return False
        if trial.found and search.call(goal, trial.found.world):
            return False
    search.untried()  # which may roll for other events
    return not is_inexact()
