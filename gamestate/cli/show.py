"""`gamestate show`."""

import json
import re
import sys
from typing import Annotated, Any

import typer

from gamestate import PlaceState, Symbol, World, to_json
from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    JsonOption,
    RulesOption,
    SlotOption,
    Source,
    game_for,
    world_for,
)
from gamestate.cli.record_text import record_lines, summary, tree_lines
from gamestate.cli.terminal import say, say_all, say_json
from gamestate.model.changes import record_to_json
from gamestate.state import browse

_MAX_ON_SCREEN, _MAX_IN_A_PIPE = 1_000, 20_000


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
