from pathlib import Path

import pytest

from gamestate.dressup import grid_world, rules
from gamestate.tools import ArgumentError, RuleProcess, compare, profile, solve, survey

world = grid_world(2, 2)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: solve(rules, world, bool), "world must be of type World, not Rules"),
        (lambda: solve(world, rules, "won"), "goal"),
        (lambda: solve(world, rules, bool, budget=None), "budget"),
        (lambda: compare(world, rules, rules), "rules_a"),
        (lambda: compare(rules, rules, grid_world), "world"),
        (lambda: profile(rules, world), "world"),
        (lambda: survey(world, world), "rules"),
        (lambda: RuleProcess("node rules.js"), "a list"),
        (lambda: RuleProcess(Path("rules.js")), "a list"),
        (lambda: RuleProcess([]), "a list"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, named):
    with pytest.raises(ArgumentError, match=named):
        call()
