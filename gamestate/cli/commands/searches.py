"""The commands that play a game by themselves: `solve`, `compare` and `profile`."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
import typer

from gamestate import Event, Refused, Step, World, message_to_json
from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    NEEDS_RULES,
    CommandError,
    JsonOption,
    OptionalSource,
    RulesOption,
    SlotOption,
    TickOption,
    game_for,
    lacks_its_rules,
    world_for,
)
from gamestate.cli.display.records import whose_events
from gamestate.cli.terminal import counted, say, say_all, say_json, working
from gamestate.tools.loading.loader import Game, load_function
from gamestate.tools.profiling import profiles
from gamestate.tools.profiling.profiles import Profile
from gamestate.tools.search import comparison, solver
from gamestate.tools.search.comparison import Agreement, Difference
from gamestate.tools.search.search import Outcome, template_names

BudgetOption = Annotated[int, typer.Option(min=1, metavar="N", help="The most positions to search.")]
_SEARCHING = "Searching for the shortest way. In a large world, --any is much quicker."


def solve(
    source: OptionalSource = None,
    rules: RulesOption = None,
    goal: Annotated[
        str,
        typer.Option(metavar="FUNCTION", help="A function of a world: a name in the game, or module:name."),
    ] = "won",
    reach: Annotated[
        str | None, typer.Option(metavar="PLACE", help="Find the way to a place, rather than to a --goal.")
    ] = None,
    any_way: Annotated[
        bool,
        typer.Option("--any", help="Find any way, not the shortest. In a large world that is much quicker."),
    ] = False,
    budget: BudgetOption = solver.BUDGET,
    tick: TickOption = None,
    as_json: JsonOption = False,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Find the shortest way to a goal. Exits with 1 if there is none, and with 3 if it cannot tell."""
    game, world = _game_and_world(rules, source, slot)
    if reach is None and goal == "won" and goal not in game.names:
        raise CommandError("this game has no won(world): name a goal with --goal or --reach")
    place = None if reach is None else world.places[reach].id
    holds = load_function(goal, game) if place is None else lambda world: world.friend.at == place
    with working("Searching." if any_way else _SEARCHING):
        events = solver.solve(
            world,
            game.rules,
            holds,
            budget=budget,
            tick=tick,
            shortest=not any_way,
            interchangeable=game.interchangeable,
        )
    if as_json:
        say_json(events and list(map(message_to_json, events)))
    elif events:
        say(f"Solved in {counted(len(events), 'event')}:", "title")
        _tell_events(events)
    else:
        say_all(
            ["There is no solution.", *whose_events(world)] if events is None else ["The goal holds already."]
        )
    raise typer.Exit(1 if events is None else 0)


def compare(
    rules_a: Annotated[str, typer.Argument(metavar="RULES_A", help="Rules, as module:name or a file.")],
    rules_b: Annotated[str, typer.Argument(metavar="RULES_B", help="The rules to hold equal to them.")],
    source: OptionalSource = None,
    budget: BudgetOption = comparison.BUDGET,
    tick: TickOption = None,
    as_json: JsonOption = False,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Run two sets of rules over reachable positions. Exits with 1, and the shortest trace, if they differ."""
    a, b = game_for(rules_a), game_for(rules_b)
    world = world_for(source, a if a.start or not b.start else b, slot)
    alike = template_names(world, a.interchangeable) & template_names(world, b.interchangeable)
    found = comparison.compare(a.rules, b.rules, world, budget=budget, tick=tick, interchangeable=alike)
    if isinstance(found, Agreement) and found.cases == found.failed:
        why = "both fail with an error on every event" if found.failed else "there is no event to try"
        raise CommandError(" ".join([f"nothing was compared: in this world, {why}.", *found.untried]))
    if as_json:
        say_json({"equal": found.equal, "cases": found.cases, **_details(found)})
    elif isinstance(found, Agreement):
        _tell_agreement(found, world, budget)
    else:
        _tell_difference(found, rules_a, rules_b)
    raise typer.Exit(0 if found.equal else 1)


def _details(found: Agreement | Difference) -> dict[str, Any]:
    if isinstance(found, Agreement):
        return {
            "complete": found.complete,
            "untried": found.untried,
            "unreached": found.unreached,
            "failed": found.failed,
        }
    trace = list(map(message_to_json, found))
    return {"trace": trace, "shortest": found.shortest, "a": _told(found.a), "b": _told(found.b)}


def _tell_agreement(found: Agreement, world: World, budget: int) -> None:
    cases = counted(found.cases, "case")
    if found.complete:
        say_all([f"The rules agree in all {cases}.", *whose_events(world)])
    else:
        why = "" if found.untried else f": the budget of {counted(budget, 'position')} ran out"
        say_all([f"The rules agree in {cases}. There are more{why}.", *found.untried])
    if found.unreached:
        say(f"Rules that no case reached: {', '.join(found.unreached)}.", "warning")
    if found.failed:
        say(f"Both fail with an error in {counted(found.failed, 'case')}.", "warning")


def _tell_difference(found: Difference, name_a: str, name_b: str) -> None:
    doubt = "" if found.shortest else " (a larger --budget may find fewer)"
    say(f"The rules differ after {counted(len(found), 'event')}{doubt}:", "title")
    _tell_events(found)
    for name, outcome in ((name_a, found.a), (name_b, found.b)):
        say(f"{name}:", "title")
        say_all(f"  {line}" for line in _told(outcome))


def _told(outcome: Outcome) -> list[str]:
    if not isinstance(outcome, Step):
        return [f"{'refuses' if isinstance(outcome, Refused) else 'fails'}: {outcome}"]
    lines = [*(f"says: {text}" for text in outcome.said), *map(str, outcome.changes), *outcome.dropped]
    return lines or ["changes nothing"]


def profile(
    source: OptionalSource = None,
    rules: RulesOption = None,
    fps: Annotated[
        float | None,
        typer.Option(metavar="N", help="Exit with 1 if a rule misses a frame at this rate."),
    ] = None,
    steps: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="The most events to time.")
    ] = profiles.STEPS,
    seconds: Annotated[
        float, typer.Option(min=0, metavar="N", help="The most time to take.")
    ] = profiles.SECONDS,
    as_json: JsonOption = False,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Play through a game, and give each rule's calls and its time in view, rule and apply."""
    if fps is not None and not fps > 0:
        raise typer.BadParameter(f"a frame rate is above 0, not {fps:g}", param_hint="--fps")
    game, world = _game_and_world(rules, source, slot)
    times = profiles.profile(world, game.rules, steps=steps, seconds=seconds)
    if not times:
        raise CommandError("no rule answers any event in this world, so there is nothing to time")
    misses = times.misses(fps) if fps else []
    if as_json:
        report = {"rules": msgspec.to_builtins(dict(times)), "unreached": times.unreached, "misses": misses}
        say_json(report)
    else:
        say_all(_table(times))
        if times.unreached:
            say(f"Rules that play did not reach: {', '.join(times.unreached)}.", "warning")
    if fps and misses:
        slow = ", ".join(f"{name} took {times[name].total.worst:.3g} ms" for name in misses)
        raise CommandError(f"a frame at {fps:g} fps is {1000 / fps:.3g} ms, but {slow}")
    if fps and not as_json:
        say(f"Every rule that was called fits a frame at {fps:g} fps ({1000 / fps:.3g} ms).")


def _table(times: Profile) -> Iterator[str]:
    width = max(map(len, ["rule", *times]))
    yield f"{'rule':{width}}  {'calls':>7}  {'in':5}  {'median ms':>9}  {'99th ms':>9}  {'worst ms':>9}"
    for name, rule in sorted(times.items(), key=lambda pair: -pair[1].total.worst):
        start = f"{name:{width}}  {rule.calls:>7,}"
        for part in ("view", "rule", "apply", "total"):
            spread = getattr(rule, part)
            yield f"{start}  {part:5}  {spread.median:9.3f}  {spread.p99:9.3f}  {spread.worst:9.3f}"
            start = " " * len(start)


def _game_and_world(rules: str | None, source: str | None, slot: str) -> tuple[Game, World]:
    world = world_for(source, game := game_for(rules), slot)
    if lacks_its_rules(world, game):
        raise CommandError(NEEDS_RULES)
    return game, world


def _tell_events(events: list[Event]) -> None:
    say_all(f"{number:>4}. {event}" for number, event in enumerate(events, 1))
