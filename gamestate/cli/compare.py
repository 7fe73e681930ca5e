"""`gamestate compare`."""

from typing import Annotated, Any

import typer

from gamestate import Refused, Step, message_to_json
from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    CommandError,
    JsonOption,
    OptionalSource,
    SlotOption,
    game_for,
    world_for,
)
from gamestate.cli.terminal import counted, say, say_all, say_json
from gamestate.tools.search import comparison
from gamestate.tools.search.comparison import Agreement, Difference
from gamestate.tools.search.search import Outcome, template_names

BudgetOption = Annotated[int, typer.Option(min=1, metavar="N", help="The most positions to search.")]
TickOption = Annotated[
    int | None,
    typer.Option(min=1, max=2**40, metavar="MS", help="The game's step of time, where time matters."),
]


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
        _tell_agreement(found, budget)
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


def _tell_agreement(found: Agreement, budget: int) -> None:
    cases = counted(found.cases, "case")
    if found.complete:
        say(f"The rules agree in all {cases}.")
    elif found.untried:
        say(f"The rules agree in {cases}. There are more.")
        say_all(found.untried)
    else:
        say(
            f"The rules agree in {cases}. There are more: the budget of {counted(budget, 'position')} ran out."
        )
    if found.unreached:
        say(f"Rules that no case reached: {', '.join(found.unreached)}.", "warning")
    if found.failed:
        say(f"Both fail with an error in {counted(found.failed, 'case')}.", "warning")


def _tell_difference(found: Difference, name_a: str, name_b: str) -> None:
    doubt = "" if found.shortest else " (a larger --budget may find fewer)"
    say(f"The rules differ after {counted(len(found), 'event')}{doubt}:", "title")
    say_all(f"{number:>4}. {event}" for number, event in enumerate(found, 1))
    for name, outcome in ((name_a, found.a), (name_b, found.b)):
        say(f"{name}:", "title")
        say_all(f"  {line}" for line in _told(outcome))


def _told(outcome: Outcome) -> list[str]:
    if not isinstance(outcome, Step):
        return [f"{'refuses' if isinstance(outcome, Refused) else 'fails'}: {outcome}"]
    lines = [*(f"says: {text}" for text in outcome.said), *map(str, outcome.changes), *outcome.dropped]
    return lines or ["changes nothing"]
