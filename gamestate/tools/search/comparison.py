"""Compares two sets of rules, over the positions that play can reach."""

from functools import partial, wraps
from itertools import chain
from typing import Any

from msgspec.structs import replace

from gamestate.model.errors import Refused
from gamestate.model.events import Event
from gamestate.rules.dispatch import Rule
from gamestate.rules.rulebook import Rules
from gamestate.rules.step import Step
from gamestate.state.world import World
from gamestate.tools.errors import require
from gamestate.tools.search.search import Outcome, Search, Templates, failure_of

BUDGET = 10_000


class Agreement(int):
    """The number of cases, all alike. A case is one event in one position.

    Only if it is `complete` was every event of the friend tried in every reachable position. `untried` says which
    events could not be listed, and what to supply. `unreached` names the rules that were never asked, and `failed`
    counts the cases in which both sides failed.
    """

    equal = True
    trace = None
    complete: bool
    untried: list[str]
    unreached: list[str]
    failed: int

    @property
    def cases(self) -> int:
        return int(self)

    def __repr__(self) -> str:
        return f"Agreement(cases={self.cases}, complete={self.complete}, unreached={self.unreached})"

    __str__ = int.__repr__


class Difference(list[Event]):
    """The events from the start. On the last, the rules gave `a` and `b`: each a `Step`, a refusal or an error.

    It is the shortest such trace unless `shortest` is false, which means that the budget was too small to be sure.
    """

    equal = False
    a: Outcome
    b: Outcome
    cases: int
    shortest: bool

    @property
    def trace(self) -> list[Event]:
        return list(self)


def compare(
    rules_a: Rules,
    rules_b: Rules,
    world: World,
    *,
    budget: int = BUDGET,
    tick: int | None = None,
    interchangeable: Templates = (),
) -> Agreement | Difference:
    """Run both rules over reachable positions: the number of cases, or the shortest trace on which they differ.

    They agree if they give the same world and say the same, refuse in the same words, or both fail. Half of the
    `budget` of positions goes to the nearest, and the rest to those that are far away or unlike any before.
    `tick` and `interchangeable` are as for `solve`.

    >>> from gamestate.dressup import grid_world, rules
    >>> compare(rules, rules, grid_world(1, 2)).complete
    True
    >>> print(*compare(rules, rules.replace("world", lambda s, g, e: []), grid_world(2, 1)))
    Leave(world(start)(square(B1)), 'W')
    """
    require(Rules, rules_a=rules_a, rules_b=rules_b)
    require(World, world=world)
    require(int, budget=budget)
    called: set[str] = set()
    a, b = (Rules((_noting(rule, called) for rule in rules), rules.hooks) for rules in (rules_a, rules_b))
    for rules in (a, b):
        rules.check(world)
    new_search = partial(Search, world, a, b, tick=tick, interchangeable=interchangeable)
    found = _first_difference(new_search(), budget, near=(budget + 1) // 2)
    if isinstance(found, Agreement):
        found.unreached = sorted({rule.name for rule in chain(a, b)} - called)
    elif not found.shortest:
        # A nearest-first search with the whole budget may find a shorter trace.
        nearer = _first_difference(new_search(), budget, near=budget)
        return nearer if isinstance(nearer, Difference) else found
    return found


def _noting(rule: Rule, called: set[str]) -> Rule:
    @wraps(rule.on_event)
    def on_event(*arguments: Any) -> Any:
        called.add(rule.name)
        return rule.on_event(*arguments)

    return replace(rule, on_event=on_event)


def _first_difference(search: Search, budget: int, near: int) -> Agreement | Difference:
    cases, failed, complete = 0, 0, True
    for trial in search:
        if search.expanded >= budget:
            complete = False
            break
        if search.expanded >= near:
            search.roam()
        cases += 1
        a, b = trial.outcome, trial.other_outcome
        if b is not None and not _alike(a, b) and not search.positions.outdated:
            found = Difference(trial.trace())
            found.a, found.b, found.cases, found.shortest = a, b, cases, not search.roaming
            return found
        failed += failure_of(a) is not None
    agreement = Agreement(cases)
    agreement.untried, agreement.failed = search.untried(), failed
    agreement.complete = complete and not agreement.untried
    return agreement


def _alike(a: Outcome, b: Outcome) -> bool:
    if isinstance(a, Step) and isinstance(b, Step):
        return a.said == b.said and len(a.dropped) == len(b.dropped) and a.after == b.after
    if isinstance(a, Refused) and isinstance(b, Refused):
        return str(a) == str(b)
    return failure_of(a) is not None and failure_of(b) is not None
