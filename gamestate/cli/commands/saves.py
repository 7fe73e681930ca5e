"""The commands that read a save: `show`, `map`, `check` and `diff`."""

import json
import re
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer

import gamestate
from gamestate import PlaceState, Rules, Symbol, World, to_json
from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    CommandError,
    JsonOption,
    OptionalSource,
    RulesOption,
    SlotOption,
    Source,
    TickOption,
    game_for,
    lacks_its_rules,
    name_of,
    world_for,
)
from gamestate.cli.display.boards import board_at, board_lines, fitting_size
from gamestate.cli.display.maps import map_lines
from gamestate.cli.display.records import record_lines, summary, tree_lines, whose_events
from gamestate.cli.display.values import change_line
from gamestate.cli.terminal import counted, say, say_all, say_json
from gamestate.model.changes import record_to_json
from gamestate.state import browse
from gamestate.tools.loading.loader import Game
from gamestate.tools.search.reachability import survey

_MAX_ON_SCREEN, _MAX_IN_A_PIPE = 1_000, 20_000
_MAX_LISTED = 100


def show(
    source: Source,
    address: Annotated[str | None, typer.Argument(metavar="ADDRESS", help="One place or instance.")] = None,
    tree: Annotated[bool, typer.Option("--tree", help="List all that is under the address.")] = False,
    whole: Annotated[bool, typer.Option("--all", help="Cut nothing short.")] = False,
    as_json: JsonOption = False,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Print a save as a tree of addresses, or one record in full.

    It stops after 1,000 records on a screen and 20,000 in a pipe, and cuts long values short. Even with --all, a
    grid is given only by its shape: `map` draws it.
    """
    root = None if address is None else Symbol(address)
    world = world_for(source, game_for(rules), slot)
    if root and not (tree and next(browse.under(world, root.printed), None)) and root not in world:
        raise browse.unknown(world, root.printed)
    if as_json and root is None:
        say(re.sub("[^\x00-\x7f]+", lambda found: json.dumps(found[0])[1:-1], to_json(world).rstrip()))
    elif as_json and root:
        data = [_data(world, id) for id in world.under(root)] if tree else _data(world, root)
        say_json(data)
    elif root and not tree:
        say_all(record_lines(world, root, whole=whole))
    else:
        if root is None:
            say(summary(world), "title")
        limit = _MAX_ON_SCREEN if sys.stdout.isatty() else _MAX_IN_A_PIPE
        say_all(tree_lines(world, root, None if whole else limit))


def _data(world: World, address: Symbol) -> dict[str, Any]:
    record = world[address]
    owns = {"owns": list(map(str, record.owns))} if isinstance(record, PlaceState) else {}
    return record_to_json(record) | owns | {"contents": list(map(str, world.contents(address)))}


def draw_map(
    source: OptionalSource = None,
    at: Annotated[
        str | None, typer.Option("--at", metavar="ADDRESS", help="What to draw around. Default: the friend.")
    ] = None,
    size: Annotated[
        int | None,
        typer.Option("--size", min=1, max=200, help="Places or tiles across and down. Default: what fits."),
    ] = None,
    grid: Annotated[
        str | None, typer.Option("--grid", metavar="FIELD", help="Which grid to draw. Default: the terrain.")
    ] = None,
    places: Annotated[bool, typer.Option("--places", help="Draw places and ways, even on a board.")] = False,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Draw a board as tiles, or the places that compass ways join."""
    world = world_for(source, game_for(rules), slot)
    friend, you = (world.friend.id, world.friend.at) if world.has_friend else (None, None)
    address = world[at].id if at else you or _first_with_ways(world)
    room = (size, size) if size else fitting_size()
    if not places and (board := board_at(world, address, friend, room, grid)):
        say_all(board_lines(world, board, friend))
    elif place := world.place_of(address):
        say_all(map_lines(world, place, you, size))
    else:
        raise CommandError(f"{address} is in no place, so there is nothing to draw around it")


def _first_with_ways(world: World) -> Symbol:
    place = next((place.id for place in world.places.values() if place.ways), next(iter(world.places), None))
    if place is None:
        raise CommandError("this world has no places to draw")
    return place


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
    unruled = lacks_its_rules(world, game)
    is_played = not unruled and (world.has_friend or not world.find("person"))
    notes = {} if quick else _notes(world, game if is_played else Game(Rules()), tick)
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
        say("Nobody is being played, so no place was visited.")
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
        say_all(notes["untried"] or whose_events(world))
    _list("Ways that lead nowhere", ["{place}: {dir} → {to}".format_map(way) for way in notes["nowhere"]])
    _list("Other references to nothing", notes["dangling"])
    _list("Rules that failed", notes["rule_errors"])


def _list(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say(f"{heading} ({len(lines):,}):", "title")
        say_all(f"  {line}" for line in lines[:_MAX_LISTED])
    if len(lines) > _MAX_LISTED:
        say(f"  … and {len(lines) - _MAX_LISTED:,} more: --json lists them")


def diff(
    a: Annotated[str, typer.Argument(metavar="A", help="The older save or database.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The newer one.")],
    as_json: JsonOption = False,
    exit_code: Annotated[bool, typer.Option("--exit-code", help="Exit with 1 if they differ.")] = False,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
    slot_b: Annotated[
        str | None, typer.Option("--game-b", metavar="NAME", help="Which game in B, if not the same.")
    ] = None,
) -> None:
    """List the changes from one save to another, by address."""
    game = game_for(rules)
    changes = gamestate.diff(world_for(a, game, slot), world_for(b, game, slot_b or slot))
    if as_json:
        say_json([change.to_json() for change in changes])
    else:
        say_all(map(change_line, changes) if changes else ["No differences."])
    if changes and exit_code:
        raise typer.Exit(1)
