"""Lists, deletes and backs up the games in a database. `Store` offers these as static methods."""

import os
from contextlib import closing

from gamestate.history import tables
from gamestate.history.arguments import checked_name
from gamestate.history.databases import Pool, database_at
from gamestate.model.errors import MissingGame, StoreError
from gamestate.saves.files import StrPath


def games(path_or_url: StrPath | Pool) -> list[str]:
    """The names of the games in a database, in order."""
    with closing(database_at(path_or_url)) as database:
        return tables.games(database)


def delete(path_or_url: StrPath | Pool, game: str) -> None:
    """Remove a game, and all its history, from a database."""
    with closing(database_at(path_or_url)) as database:
        tables.delete(database, checked_name("a game's name", game, MissingGame))


def backup(path_or_url: StrPath | Pool, to: StrPath, *, replace: bool = False) -> int:
    """Copy every game, as it is at one moment, to one SQLite file. Play may go on. Gives how many there are.

    A file that has games already is refused, unless `replace` is true.
    """
    with closing(database_at(path_or_url)) as source, closing(database_at(to, create=True)) as target:
        if "://" in target.label:
            raise StoreError(f"a backup is a SQLite file, not {target.label}")
        if os.path.exists(to) and os.path.exists(source.label) and os.path.samefile(to, source.label):
            raise StoreError(f"{target.label} is the database being copied")
        return tables.copy(source, target, replace)
