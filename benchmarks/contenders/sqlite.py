"""SQLite, with integer keys and one query for both ways."""

import sqlite3
from pathlib import Path

from benchmarks.board import OPPOSITE, UNDO_DEPTH, Blocked, middle, squares

_SCHEMA = """
create table square (id integer primary key, name text, template text);
create table way (square integer, dir text, target integer, primary key (square, dir)) without rowid;
create table player (id integer primary key, square integer);
"""
_TARGET = """
select way.target from player
join way on way.square = player.square and way.dir = ?
join way as back on back.square = way.target and back.dir = ?
where player.id = 1
"""


class _Database:
    def __init__(self, side: int, path: Path | str) -> None:
        self.db = sqlite3.connect(path, isolation_level=None).cursor()
        board = dict(squares(side))
        ids = {name: id for id, name in enumerate(board)}
        self.db.executescript(_SCHEMA + "begin;")
        self.db.executemany("insert into square values (?, ?, 'forest')", enumerate(board))
        ways = ((ids[name], dir, ids[to]) for name, ways in board.items() for dir, to in ways.items())
        self.db.executemany("insert into way values (?, ?, ?)", ways)
        self.db.execute("insert into player values (1, ?)", (ids[middle(side)],))
        self.db.execute("commit")

    def at(self) -> str:
        return str(
            self.db.execute("select name from square join player on square.id = player.square").fetchone()[0]
        )

    def _walk(self, dir: str) -> None:
        target = self.db.execute(_TARGET, (dir, OPPOSITE[dir])).fetchone()
        if target is None:
            raise Blocked
        self.db.execute("update player set square = ? where id = 1", target)


class Savepoints(_Database):
    """Undo is `rollback to`. Open savepoints slow every write, so they are let go at the undo depth."""

    def __init__(self, side: int) -> None:
        super().__init__(side, ":memory:")
        self.depth = 0

    def move(self, dir: str) -> None:
        if self.depth == UNDO_DEPTH:
            self.db.execute("commit")
            self.depth = 0
        self.db.execute("savepoint move")
        self.depth += 1
        self._walk(dir)


class UndoTrigger(_Database):
    """A trigger copies the old value to a table, in one transaction that stays open."""

    def __init__(self, side: int) -> None:
        super().__init__(side, ":memory:")
        self.db.executescript("""
            create table undo (player integer, square integer);
            create trigger log after update on player begin
                insert into undo values (old.id, old.square);
            end;
            begin;
        """)
        self.depth = 0

    def move(self, dir: str) -> None:
        if self.depth == UNDO_DEPTH:
            self.db.execute("delete from undo")
            self.depth = 0
        self.depth += 1
        self._walk(dir)


class Commits(_Database):
    """A bare commit of each move that survives a power cut. It keeps no undo."""

    def __init__(self, side: int, path: Path) -> None:
        super().__init__(side, path)
        self.db.executescript("pragma journal_mode = wal; pragma synchronous = full;")

    def move(self, dir: str) -> None:
        self._walk(dir)
