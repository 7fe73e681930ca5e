"""Recognises SQLite's files without opening them.

On POSIX, closing any descriptor of a file cancels all of this process's locks on it. A connection that had the file
open would then lose commits. SQLite avoids that among its own connections, so files are opened through it.
"""

import os
import re
from contextlib import closing
from pathlib import Path, PurePath
from urllib.parse import quote

_COMPANION = re.compile(r"(.+)-(?:wal|shm|journal)", re.DOTALL)
_SMALLEST_PAGE = 512


def is_sqlite_file(path: str | os.PathLike[str]) -> bool:
    """Whether this is a database, or one of the files that SQLite keeps beside one."""
    return _is_companion(path) or is_sqlite_database(path)


def is_sqlite_database(path: str | os.PathLike[str]) -> bool:
    """A database that is locked or damaged counts too."""
    if _is_companion(path):  # even SQLite cancels its locks on one of these, if it opens it as a database
        return False
    if not os.path.isfile(path) or not (size := os.path.getsize(path)) or size % _SMALLEST_PAGE:
        return False
    import sqlite3

    try:
        connection = sqlite3.connect(sqlite_uri(Path(path).absolute(), "mode=rw"), timeout=0, uri=True)
    except sqlite3.Error:
        return False  # it cannot be opened at all
    with closing(connection):
        try:
            connection.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            return error.sqlite_errorcode != sqlite3.SQLITE_NOTADB
    return True


def sqlite_uri(path: PurePath, options: str) -> str:
    """SQLite takes no host in a URI, so the server of a Windows UNC path goes in the path."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(os.fsencode(text), '/:')}?{options}"


def _is_companion(path: str | os.PathLike[str]) -> bool:
    found = _COMPANION.fullmatch(os.path.realpath(path))
    return found is not None and is_sqlite_database(found[1])
