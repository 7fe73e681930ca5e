"""`gamestate check`."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from gamestate import Rules, World
from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    CommandError,
    JsonOption,
    RulesOption,
    SlotOption,
    Source,
    game_for,
    lacks_its_rules,
    name_of,
    world_for,
)
from gamestate.cli.compare import TickOption
from gamestate.cli.record_text import summary
from gamestate.cli.terminal import counted, say, say_all, say_json
from gamestate.tools.loading.loader import Game
from gamestate.tools.search.reachability import survey

_MAX_LISTED = 100


def check(
    source: Source,
    quick: Annotated[
        bool, typer.Option("--quick", help="Check the records, and do not walk the world.")
    ] = False,
    tick: TickOption = None,
    as_json: JsonOption = False,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Check every record of a save. Also list places that no walk reaches, and ways that lead nowhere.

    Only a damaged or unsound save fails the check.
    """
    game = game_for(rules)
    world = world_for(source, game, slot)
    if faults := world.check():
        if as_json:
            say_json({"sound": False, "faults": faults})
        more = (
            f" (and {counted(len(faults) - 1, 'more fault')}: --json lists them)" if len(faults) > 1 else ""
        )
        raise CommandError(f"{name_of(source)} is not sound: {faults[0]}{more}")
    if not as_json:
        say(f"{name_of(source)} is sound: {summary(world)}.")
    unruled = lacks_its_rules(world, rules)
    notes = {} if quick else _notes(world, Game(Rules()) if unruled else game, tick)
    if as_json:
        say_json({"sound": True, "faults": [], **notes})
    elif notes:
        _tell(notes, world, unruled)


def _notes(world: World, game: Game, tick: int | None) -> dict[str, Any]:
    found = survey(world, game.rules, tick=tick, interchangeable=game.interchangeable)
    ways = {f"{place}: way {way.dir} names {way.to}," for place, way in found.nowhere}
    return {
        "reached": found.reached,
        "unreached": list(map(str, found.unreached)),
        "complete": found.complete,
        "untried": found.untried,
        "nowhere": [{"place": str(place), "dir": way.dir, "to": str(way.to)} for place, way in found.nowhere],
        "dangling": [line for line in world.dangling() if line.removesuffix(" where nothing is") not in ways],
        "rule_errors": found.failures,
    }


def _tell(notes: dict[str, Any], world: World, unruled: bool) -> None:
    if not world.has_friend:
        say("Nobody is being played, so no walk was made.")
    elif not notes["unreached"]:
        say(f"A walk reaches every place that can be stood in ({notes['reached']:,}).")
    else:
        doubt = " Only open ways were taken: name the game with --rules." if unruled else ""
        say(f"A walk reaches {counted(notes['reached'], 'place')}.{doubt}")
        heading = (
            "Places that no walk reaches"
            if notes["complete"]
            else "Places not reached before the search gave up"
        )
        _list(heading, notes["unreached"])
        say_all(notes["untried"])
    _list("Ways that lead nowhere", ["{place}: {dir} → {to}".format_map(way) for way in notes["nowhere"]])
    _list("Other references to nothing", notes["dangling"])
    _list("Rules that failed on the walk", notes["rule_errors"])


def _list(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say(f"{heading} ({len(lines):,}):", "title")
        say_all(f"  {line}" for line in lines[:_MAX_LISTED])
    if len(lines) > _MAX_LISTED:
        say(f"  … and {len(lines) - _MAX_LISTED:,} more: --json lists them")
