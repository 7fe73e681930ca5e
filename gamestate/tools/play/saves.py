"""Where a game in play is saved, and what stopping now would lose."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Self

from gamestate import Conflict, GameStateError, World, peek, save
from gamestate.history import Line, Store
from gamestate.saves.files import file_errors
from gamestate.tools.loading.loader import Game
from gamestate.tools.play.undo import has_idle_ticks


class FileChanged(Conflict):
    """Something else has written the file."""


class Saves:
    """A store, and how much of it is saved. `stored` is its world as it was read, before any upgrade."""

    path: str | None = None  # of the file that was last opened or saved to
    upgraded: tuple[int, int] | None  # the versions before and after, until that is saved
    _summary: Mapping[str, Any] = {}

    def __init__(self, store: Store, stored: World | None = None) -> None:
        self.store, self._ours = store, set[object]()
        self._note_saved(with_history=True)
        if stored is not None and stored is not store.world:
            self.upgraded = stored.version, store.world.version

    @classmethod
    def open(cls, path: str, game: Game) -> Self:
        seen = _stamp(path)  # before reading, so that a write in between is noticed
        summary, stored = peek(path).summary, game.stored_in(path)
        saves = cls(Store(game.upgrade(stored, game.version(), path), game.rules, memory=sys.maxsize), stored)
        saves.path, saves._summary, saves._ours = path, summary, {("save", seen)}
        return saves

    def has_unsaved_world(self) -> bool:
        return self.store.world != self._world

    def has_unsaved_steps(self) -> bool:
        """Going back and forth among saved steps makes none."""
        has_ticks = has_idle_ticks(self.store) and self.store.world is not self._world
        return has_ticks or lengths(self.store) != self._lengths or any(self.left_out.values())

    def save_world(self, path: str, overwrite: bool = False) -> None:
        self._write("save", path, overwrite, lambda: save(self.store.world, path, summary=self._summary))
        self.path = path
        self._note_saved(with_history=False)

    def save_trace(self, path: str, overwrite: bool = False) -> None:
        self._write("trace", path, overwrite, lambda: self.store.trace().save(path))

    def _write(self, kind: str, path: str, overwrite: bool, write: Callable[[], None]) -> None:
        """Without `overwrite`, it replaces only an unchanged file that this game read or wrote as the same kind."""
        if not overwrite and os.path.isfile(path) and (kind, _stamp(path)) not in self._ours:
            raise FileChanged(f"Something else has written {path}.")
        write()
        self._ours.add((kind, _stamp(path)))

    def _note_saved(self, *, with_history: bool) -> None:
        self._world, self._lengths = self.store.world, lengths(self.store)
        if with_history:
            self._in_database = self._lengths
        self.left_out = left_out(self.store, self._in_database)  # by this save
        self.upgraded = None


def free_name(stem: str, ending: str, *, is_numbered: bool = False) -> str:
    """The first of `stem`, `stem-2`, `stem-3`, … that no file has. If it `is_numbered`, the first is `stem-1`."""
    names = (f"{stem}-{n}{ending}" if n > 1 or is_numbered else stem + ending for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def copy_to_new_file(store: Store, path: str) -> None:
    """Write a new database with the whole history. A failure, as on a full disk, leaves no file."""
    with file_errors("write", path):
        Path(path).touch(exist_ok=False)
    try:
        store.copy_to(path)
    except GameStateError:
        for ending in ("", "-wal", "-shm", "-journal"):
            Path(path + ending).unlink(missing_ok=True)
        raise


def _stamp(path: str) -> tuple[int, ...] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size
    return None


def lengths(store: Store) -> dict[str, int]:
    """Lines only grow, so these tell one state of a history from another."""
    return {line.name: line.length for line in store.lines()}


def left_out(store: Store, kept: Mapping[str, int]) -> dict[str, int]:
    """The steps that neither lead to the world now, nor lie within the lengths that are `kept`.

    Gives how many are `later` on the current line, how many lie `elsewhere`, and on how many other `lines`.
    """
    by_name = {line.name: line for line in store.lines()}
    now, whole = (_ancestry(by_name, store.line, end) for end in (store.position, store.length))
    later = elsewhere = lines = 0
    for name, line in by_name.items():
        start = max(line.forks_at, store.first, kept.get(name, 0), now.get(name, 0))
        shared = max(start, whole.get(name, 0))
        later += shared - start
        elsewhere += max(line.length - shared, 0)
        lines += line.length > shared
    return {"later": later, "elsewhere": elsewhere, "lines": lines}


def _ancestry(by_name: Mapping[str, Line], name: str | None, end: int) -> dict[str, int]:
    """For a line and each of its ancestors, the last position that lies on the way to `end`."""
    limits = {}
    while name is not None:
        limits[name], line = end, by_name[name]
        name, end = line.parent, min(end, line.forks_at)
    return limits
