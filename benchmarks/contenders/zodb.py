"""ZODB's file storage, which flushes each commit to the disk and can undo it."""

from pathlib import Path

import transaction
import ZODB
from BTrees.OOBTree import OOBTree
from persistent import Persistent

from benchmarks.board import OPPOSITE, Blocked, middle, squares


class Square(Persistent):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        self.name, self.template = name, "forest"
        self.ways: dict[str, Square] = {}


class Player(Persistent):  # type: ignore[misc]
    def __init__(self, square: Square) -> None:
        self.square = square


class Zodb:
    def __init__(self, side: int, path: Path) -> None:
        self.manager = transaction.TransactionManager()
        root = ZODB.DB(str(path), cache_size=2 * side * side).open(self.manager).root
        board = dict(squares(side))
        root.squares = OOBTree({name: Square(name) for name in board})
        for name, ways in board.items():
            root.squares[name].ways = {dir: root.squares[to] for dir, to in ways.items()}
        self.player = root.player = Player(root.squares[middle(side)])
        self.manager.commit()

    def move(self, dir: str) -> None:
        target = self.player.square.ways.get(dir)
        if target is None or OPPOSITE[dir] not in target.ways:
            raise Blocked
        self.player.square = target
        self.manager.commit()

    def at(self) -> str:
        return self.player.square.name
