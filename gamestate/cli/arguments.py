"""The arguments that commands share, and the functions that turn them into games, worlds and stores."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from msgspec.structs import astuple

from gamestate import GameStateError, MessageError, Rules, UpgradeError, World
from gamestate.history import Store, is_database
from gamestate.history.databases import database_at
from gamestate.saves.upgrade import require_current, version_of
from gamestate.tools.loading.loader import Game, load_game

DEFAULT_GAME = "gamestate.dressup"
DEFAULT_SLOT = "default"
WITHOUT_RULES = "This is not a dress-up world: name its game with --rules, or you can only walk."
NEEDS_RULES = "this is not a dress-up world: name its game with --rules"
_DATABASE_ENDINGS = (".db", ".sqlite", ".sqlite3")

_SOURCE = "A save, its JSON form, or a database."
Source = Annotated[str, typer.Argument(metavar="SAVE", help=_SOURCE, show_default=False)]
OptionalSource = Annotated[
    str | None, typer.Argument(metavar="SAVE", help=f"{_SOURCE} Default: a new world.", show_default=False)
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
TickOption = Annotated[
    int | None,
    typer.Option(min=0, max=2**40, metavar="MS", help="The game's step of time; 0 if it counts turns."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask at a terminal.")]
ForceOption = Annotated[bool, typer.Option("--force", "-f", help="Replace a file that is already there.")]


class CommandError(GameStateError):
    """A command cannot do what was asked. `main` prints the message, and exits with 1."""


class _DefaultGame(Game, frozen=True):
    """The dress-up game, where nobody has named it. It plays a save of any version, and any other game's."""

    def version(self) -> None:
        return None

    def for_world(self, world: World) -> Game:
        from gamestate.dressup.vocabulary import is_dressup  # slow to import, and other games never need it

        return self if is_dressup(world) else Game(self.rules)


def game_for(spec: str | None) -> Game:
    """The game that `--rules` names."""
    return load_game(spec) if spec else _DefaultGame(*astuple(load_game(DEFAULT_GAME)))


def lacks_its_rules(world: World, game: Game) -> bool:
    """Whether another game's world has got the dress-up rules, for want of `--rules`."""
    return game.for_world(world) is not game


@contextmanager
def advising_rules(game: Game, world: Callable[[], World]) -> Iterator[None]:
    """Where the dress-up rules cannot read another game's events, the cure is `--rules`, and no upgrade."""
    try:
        yield
    except (UpgradeError, MessageError):
        if isinstance(game, _DefaultGame) and lacks_its_rules(world(), game):
            raise CommandError(NEEDS_RULES) from None
        raise


def world_for(source: str | None, game: Game, slot: str = DEFAULT_SLOT) -> World:
    """The world in a save of either form or in a database, or else the game's new world. Nothing is written."""
    if source is None:
        return new_world(game)
    if is_database(source):
        with store_for(source, game, slot) as store:
            world = store.world
    else:
        world = game.stored_in(source)
    return game.upgrade(world, game.version(), name_of(source))


def store_for(database: str, game: Game, slot: str = DEFAULT_SLOT) -> Store:
    """A game that is in a database already, as it stands there."""
    require_database(database)
    store = Store.open(database, Rules(), game=slot_in(database, slot))  # it may be of another version
    store.rules = game.rules
    return store


def slot_in(database: str, slot: str) -> str:
    """The game that `--game` names. Without it, an only game will do."""
    games = Store.games(database) if slot == DEFAULT_SLOT else []
    return games[0] if len(games) == 1 else slot


def require_database(name: str) -> None:
    if os.path.isfile(name) and not names_database(name):
        raise CommandError(f"{name} is not a database, and only a database keeps games with their history")


def require_file(name: str) -> None:
    """Refuse to write a file over a database, or under the name of one."""
    if names_database(name):
        raise CommandError(f"nothing was written: {name_of(name)} names a database, and a file is needed")


def require_vacant(name: str, force: bool) -> None:
    require_file(name)
    if os.path.exists(name) and not force:
        raise CommandError(f"{name} exists already: choose another with -o, or replace it with --force")


def names_database(name: str) -> bool:
    """Whether this is a database, or the name for a new one."""
    is_vacant = not (os.path.exists(name) and os.path.getsize(name))
    return is_database(name) or (is_vacant and name.lower().endswith(_DATABASE_ENDINGS))


def name_of(source: str) -> str:
    """A file's name, or a URL without its password."""
    return database_at(source).label if is_database(source) else source


def new_world(game: Game) -> World:
    if game.start is None:
        raise CommandError("these rules come with no new_world(): name a save to start from")
    world = game.start()
    if not isinstance(world, World):
        raise CommandError(f"the game's new_world() gave a {type(world).__name__}, not a World")
    require_current(world, version_of(game.upgrades, None, world))
    return world
