"""The arguments that commands share, and the functions that turn them into games, worlds and stores."""

from typing import Annotated

import typer

from gamestate import GameStateError, World, load, upgrade
from gamestate.history import Store, is_database
from gamestate.tools.loading import Game, load_game

DEFAULT_GAME = "gamestate.dressup"
DEFAULT_SLOT = "default"

_SOURCE = "A save, its JSON form, or a database."
Source = Annotated[str, typer.Argument(metavar="SAVE", help=_SOURCE, show_default=False)]
OptionalSource = Annotated[
    str | None, typer.Argument(metavar="[SAVE]", help=f"{_SOURCE} Default: a new world.", show_default=False)
]
Database = Annotated[
    str, typer.Argument(metavar="DATABASE", help="A SQLite file, or a postgresql:// URL.", show_default=False)
]
RulesOption = Annotated[
    str | None,
    typer.Option(
        "--rules", metavar="RULES", help="The game, as module:name or a file. Default: the dress-up game."
    ),
]
SlotOption = Annotated[str, typer.Option("--game", metavar="NAME", help="Which game in a database.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
ForceOption = Annotated[bool, typer.Option("--force", "-f", help="Replace a file that is already there.")]


class CommandError(GameStateError):
    """A command cannot do what was asked. `main` prints the message, and exits with 1."""


def game_for(spec: str | None) -> Game:
    """The game that `--rules` names."""
    return load_game(spec or DEFAULT_GAME)


def world_for(source: str | None, game: Game, slot: str = DEFAULT_SLOT) -> World:
    """The world in a save of either form or in a database, or else the game's new world. Nothing is written."""
    if source is None:
        return new_world(game)
    if not is_database(source):
        return load(source, upgrades=game.upgrades)
    with Store.open(source, game.rules, game=slot) as store:
        return upgrade(store.world, game.upgrades)


def new_world(game: Game) -> World:
    if game.start is None:
        raise CommandError("these rules come with no new_world(): name a save to start from")
    return game.start()
