"""One game's pages and steps in a database. Every call needs a transaction to be under way."""

from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

from gamestate.history.connection import Database
from gamestate.history.step_rows import compressed, damaged

_LAST = 2**62
_PAGES = "FROM gamestate_pages WHERE game = ? AND kind = ? AND number BETWEEN ? AND ?"
_STEPS = "FROM gamestate_steps WHERE game = ? AND line = ? AND position BETWEEN ? AND ?"
_PUT_PAGE = """INSERT INTO gamestate_pages VALUES (?, ?, ?, ?)
    ON CONFLICT (game, kind, number) DO UPDATE SET data = excluded.data"""


class GameRows(NamedTuple):
    """Ranges include both ends."""

    database: Database
    id: int

    def pages(self, kind: str, low: int = 0, high: int = _LAST) -> dict[int, bytes]:
        sql = f"SELECT number, data {_PAGES} ORDER BY number"
        return dict(_checked(self.database.run(sql, (self.id, kind, low, high))))

    def page_sizes(self, kind: str) -> list[int]:
        found = self.database.run(f"SELECT length(data) {_PAGES}", (self.id, kind, 0, _LAST))
        return [size for (size,) in found]

    def put_page(self, kind: str, number: int, data: bytes) -> None:
        self.database.run(_PUT_PAGE, (self.id, kind, number, checksummed(data)))

    def delete_pages(self, kind: str, low: int = 0, high: int = _LAST) -> None:
        self.database.run(f"DELETE {_PAGES}", (self.id, kind, low, high))

    def steps(self, line: int, low: int, high: int, limit: int) -> list[tuple[int, bytes]]:
        sql = f"SELECT position, data {_STEPS} ORDER BY position LIMIT ?"
        return _checked(self.database.run(sql, (self.id, line, low, high, limit)))

    def put_steps(self, steps: Iterable[tuple[int, int, bytes]]) -> None:
        for line, position, row in steps:
            values = self.id, line, position, checksummed(compressed(row))
            self.database.run("INSERT INTO gamestate_steps VALUES (?, ?, ?, ?)", values)

    def delete_steps(self, line: int, low: int = 0, high: int = _LAST) -> None:
        self.database.run(f"DELETE {_STEPS}", (self.id, line, low, high))

    def clear(self) -> None:
        for table in ("gamestate_pages", "gamestate_steps"):
            self.database.run(f"DELETE FROM {table} WHERE game = ?", (self.id,))


def checksummed(data: bytes) -> bytes:
    return crc32(data).to_bytes(4) + data


def verified(data: object) -> bytes:
    if type(data) is not bytes or data[:4] != crc32(body := data[4:]).to_bytes(4):
        raise damaged("a checksum is wrong")
    return body


def _checked(rows: list[tuple[int, object]]) -> list[tuple[int, bytes]]:
    if any(type(number) is not int for number, _ in rows):  # SQLite lets a column hold any type
        raise damaged("a row's number is not whole")
    return [(number, verified(data)) for number, data in rows]
