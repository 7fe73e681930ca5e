"""From a path, a URL or a pool to its database."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from copy import copy
from typing import Self

from gamestate.history.connection import ConnectionPool, Database
from gamestate.history.postgres import Postgres
from gamestate.history.sqlite import Sqlite
from gamestate.history.watcher import Watcher
from gamestate.model.errors import StoreError
from gamestate.saves.files import StrPath
from gamestate.saves.sqlite_files import is_sqlite_database

_URL = re.compile(r"\s*([A-Za-z][A-Za-z0-9+]+):[/\\]")
_KEYWORDS = re.compile(
    r"(?is)^\s*(?:\w+\s*=.*\s)?(?:host|hostaddr|port|dbname|user|password|passfile|service|sslmode)\s*="
)


class Pool:
    """Connections for any number of stores to share. Pass it to `Store.open` in place of the path or URL.

    A store borrows one of at most `size` for each transaction, and one more serves all the stores that wait.
    Calls wait in turn, up to 30 seconds, for a free one. One that the server dropped while it was idle is replaced.
    It connects when first used, and again in a child process.
    """

    def __init__(self, path_or_url: StrPath, size: int = 10) -> None:
        if type(size) is not int or size < 1:
            raise StoreError(f"a pool's size is a number of connections from 1 up, not {size!r}")
        self._location = path_or_url
        self._database = _named(path_or_url)  # never connected: each store has a copy
        self._pool = self._database.pool = ConnectionPool(size)
        self._watcher = Watcher(self._database.new_listener)

    def close(self) -> None:
        """Close the connections, each when its transaction ends. Its stores then raise `StoreError`, as do waits."""
        self._pool.close()
        self._watcher.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Pool: {self._database.label}>"


def is_database(path_or_url: StrPath | Pool) -> bool:
    """Whether this is a URL, or a file that SQLite wrote."""
    location = path_or_url._location if isinstance(path_or_url, Pool) else path_or_url
    if _scheme(location):
        return True
    with suppress(OSError, ValueError):
        return is_sqlite_database(location)
    return False


def database_at(path_or_url: StrPath | Pool, *, create: bool = False, synchronous: bool = True) -> Database:
    database = copy(path_or_url._database) if isinstance(path_or_url, Pool) else _named(path_or_url)
    database.create, database.synchronous = create, synchronous
    return database


def _named(path_or_url: StrPath) -> Database:
    scheme = _scheme(path_or_url)
    if scheme is None:
        return Sqlite(path_or_url)
    if scheme == "keywords":  # not quoted, since it may hold a password
        raise StoreError(
            "this looks like a libpq string of keywords: write it as postgresql://user@host/dbname"
        )
    if scheme not in ("postgresql", "postgres"):
        raise StoreError(f"a database is the path of a SQLite file or a postgresql:// URL, not {scheme}://")
    rest = os.fspath(path_or_url).strip().partition(":")[2]
    if not rest.startswith("//"):
        raise StoreError("a URL starts with postgresql://, and is passed as text: a Path drops a slash")
    return Postgres(f"postgresql:{rest}")


def _scheme(path_or_url: StrPath) -> str | None:
    if not isinstance(path_or_url, str | os.PathLike):
        raise StoreError(f"a database is a path or a URL, not a {type(path_or_url).__name__}")
    found = _URL.match(os.fspath(path_or_url))
    if found is None and _KEYWORDS.search(os.fspath(path_or_url)) and not os.path.exists(path_or_url):
        return "keywords"
    return found[1].lower() if found else None
