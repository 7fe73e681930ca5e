"""Tests a goal on a position, which stands for every world that differs from it by an exchange of ids."""

from collections.abc import Callable
from itertools import chain, islice, permutations, product
from math import factorial, prod

from gamestate.state.watched_world import watched
from gamestate.state.watcher import Watcher
from gamestate.state.world import World

MAX_ORDERS = 24  # those of four members. Each costs a call of the goal in every position.

Goal = Callable[[World], object]


def holds(goal: Goal, world: World, watcher: Watcher) -> bool:
    """Whether the goal holds in this world. If it might after an exchange of ids, those groups are split."""
    seen, ordered = watched(world, watcher), set[str]()
    watcher.ordered, watcher.in_game = ordered, True
    try:
        if goal(seen):
            return True
        if ordered and _may_hold_in_another_order(goal, seen, watcher, ordered):
            watcher.symmetry.split(*ordered)
        return False
    except Exception:
        if not watcher.symmetry.members:
            raise
    finally:
        watcher.ordered, watcher.sort_as, watcher.in_game = None, {}, False
    watcher.symmetry.split_all()  # the failure may be due to an alias, or to an order that play never reaches
    return holds(goal, world, watcher)


def _may_hold_in_another_order(goal: Goal, world: World, watcher: Watcher, ordered: set[str]) -> bool:
    groups = [watcher.symmetry.members.get(group, []) for group in ordered]
    if prod(factorial(min(len(ids), MAX_ORDERS)) for ids in groups) > MAX_ORDERS:
        return True
    for orders in islice(product(*map(permutations, groups)), 1, None):
        watcher.sort_as = dict(zip(chain(*groups), chain(*orders), strict=True))
        if goal(world) or len(ordered) > len(groups):
            return True
    return False
