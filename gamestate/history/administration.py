"""Opens, lists, deletes, copies and backs up the games in a database. `Store` offers these as its methods."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress

from gamestate.history import tables
from gamestate.history.arguments import checked_name
from gamestate.history.connection import Database
from gamestate.history.databases import Pool, database_at, is_database
from gamestate.history.memory import MemoryBackend
from gamestate.history.sql import SqlBackend, create_game
from gamestate.history.timeline import Backend, Timeline
from gamestate.history.upgrader import Upgrader
from gamestate.model.errors import Conflict, MissingGame, StoreError
from gamestate.model.suggest import suggestion
from gamestate.rules.rulebook import Rules
from gamestate.saves.files import StrPath
from gamestate.saves.upgrade import require_current
from gamestate.state.world import World

_MAX_SUGGESTED = 200  # names that a missing game is compared with, so that asking for one stays cheap


def open_game(
    path_or_url: StrPath | Pool,
    game: str,
    start: World | None,
    rules: Rules,
    upgrader: Upgrader,
    synchronous: bool,
) -> SqlBackend:
    """The game, made from `start` if it is not there, and brought up to its code."""
    name = checked_name("a game's name", game, MissingGame if start is None else StoreError)
    if start is not None and not is_database(path_or_url):
        require_current(start, upgrader.version)  # before a file is made
    database = database_at(path_or_url, create=start is not None, synchronous=synchronous)
    watcher = path_or_url._watcher if isinstance(path_or_url, Pool) else None
    try:
        if not _has(database, name):
            if start is None:
                raise _missing(database, name)
            require_current(start, upgrader.version)
            rules.check(start)
            create_game(database, name, MemoryBackend(Timeline.start(start)), revision=0)
        while True:
            with suppress(Conflict):  # another process moved, or upgraded, first
                backend = SqlBackend(database, name, watcher, upgrader.declared)
                if write := upgrader.write(backend.timeline, rules):
                    backend.commit(write)
                return backend
    except BaseException:
        database.close()
        raise


def copy_game(source: Backend, path_or_url: StrPath | Pool, game: str) -> None:
    name = checked_name("a game's name", game)
    if isinstance(path_or_url, Pool):  # the write may hold the last connection that `source` could read from
        source = MemoryBackend.copy_of(source, source.timeline)
    with closing(database_at(path_or_url, create=True)) as database:
        if not create_game(database, name, source, revision=1):
            raise StoreError(f"{database.label} has a game named {name!r} already")


def games(path_or_url: StrPath | Pool) -> list[str]:
    """The names of the games in a database, in order."""
    with closing(database_at(path_or_url)) as database:
        return tables.names(database)


def delete(path_or_url: StrPath | Pool, game: str) -> None:
    """Remove a game, and all its history, from a database."""

    def work() -> None:
        sql = "SELECT id FROM gamestate_games WHERE name = ?" + database.for_update
        for (id,) in database.run(sql, (game,)):
            for table in tables.tables_in(database):
                database.run(f"DELETE FROM {table} WHERE {tables.KEYS[table][0]} = ?", (id,))
            database.announce(id, None)

    with closing(database_at(path_or_url)) as database:
        if not _has(database, checked_name("a game's name", game, MissingGame)):
            raise _missing(database, game)
        database.transaction(work, writes=True)


def backup(path_or_url: StrPath | Pool, to: StrPath, *, replace: bool = False) -> int:
    """Copy every game, as it is at one moment, to one SQLite file. Play may go on. Gives how many there are.

    A file that has games already is refused, unless `replace` is true.
    """
    with closing(database_at(path_or_url)) as source, closing(database_at(to, create=True)) as target:
        if "://" in target.label:
            raise StoreError(f"a backup is a SQLite file, not {target.label}")
        if os.path.exists(to) and os.path.exists(source.label) and os.path.samefile(to, source.label):
            raise StoreError(f"{target.label} is the database being copied")
        return copy_tables(source, target, replace)


def copy_tables(source: Database, target: Database, replace: bool) -> int:
    def read() -> int:
        if not (names := tables.names(source)):
            raise MissingGame(f"{source.label} has no games to copy")
        target.transaction(write, writes=True)
        return len(names)

    def write() -> None:
        if not replace and tables.names(target):
            raise StoreError(f"{target.label} has games already, which a backup would replace")
        tables.create_tables(target)
        for table in tables.KEYS:
            target.run(f"DELETE FROM {table}")
        for table in tables.tables_in(source):
            for row in _all_rows(source, table):
                target.run(f"INSERT INTO {table} VALUES ({_placeholders(len(row))})", row)

    return source.transaction(read)


def _has(database: Database, name: str) -> bool:
    return name in tables.names(database, " WHERE name = ?", name)


def _missing(database: Database, name: str) -> MissingGame:
    known = tables.names(database, f" ORDER BY name LIMIT {_MAX_SUGGESTED}")
    hint = suggestion(name, known) or (f"; it has {known[:20]}" if known else "")
    return MissingGame(f"{database.label} has no game named {name!r}{hint}")


def _all_rows(database: Database, table: str) -> Iterator[tuple[object, ...]]:
    """A few at a time, since a driver holds all that a statement gives in memory."""
    key, size = ", ".join(tables.KEYS[table]), len(tables.KEYS[table])
    rows = database.run(f"SELECT * FROM {table} ORDER BY {key} LIMIT 256")
    while rows:
        yield from rows
        sql = f"SELECT * FROM {table} WHERE ({key}) > ({_placeholders(size)}) ORDER BY {key} LIMIT 256"
        rows = database.run(sql, rows[-1][:size])


def _placeholders(count: int) -> str:
    return ", ".join("?" * count)
