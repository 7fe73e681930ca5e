"""Where the inspected game came from. Play happens in memory, and only `save` writes there."""

import os
from abc import ABC, abstractmethod
from itertools import count
from pathlib import Path

from gamestate import Conflict, Rules, World, load, peek, save
from gamestate.history import Store, is_database
from gamestate.history.databases import database_at
from gamestate.saves.files import StrPath
from gamestate.tools.loading import Game

DEFAULT_NAME = "inspected{}.gsave"


class FileChanged(Conflict):
    """Something else has written the file since it was opened."""


class Source(ABC):
    """A store to play in, and where it is saved. `name` is None for a new world, and never shows a password."""

    def __init__(self, store: Store, name: str | None, target: str) -> None:
        self.store, self.name, self.target = store, name, target
        self._saved = store.revision

    def is_unsaved(self) -> bool:
        return self.store.revision != self._saved

    def save(self, overwrite: bool = False) -> None:
        self._write(overwrite)
        self._saved = self.store.revision

    def save_aside(self) -> str:
        """Write the world to a new file, for play that cannot go back where it came from. Gives its path."""
        path = os.path.abspath(_free_name())
        save(self.store.world, path)
        self._saved = self.store.revision
        return path

    def close(self) -> None:
        self.store.close()

    @abstractmethod
    def _write(self, overwrite: bool) -> None: ...


class SaveFile(Source):
    def __init__(
        self, path: StrPath, game: Game, new: World | None = None, version: int | None = None
    ) -> None:
        self._path = Path(path).absolute()
        self._seen = self._stamp()  # before reading, so that a write in between is noticed
        self._summary = None if new else peek(path).summary
        world = new or load(path, upgrades=game.upgrades, version=version, templates=game.templates())
        store = Store(world, game.rules)
        super().__init__(store, None if new else self._path.name, str(self._path))

    def _write(self, overwrite: bool) -> None:
        if not overwrite and self._stamp() not in (self._seen, None):
            raise FileChanged(f"Something else has written {self._path} since the inspector last saw it.")
        save(self.store.world, self._path, summary=self._summary)
        self._seen = self._stamp()

    def _stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino


class Database(Source):
    def __init__(self, path_or_url: StrPath, game: Game, slot: str, version: int | None) -> None:
        self._original = Store.open(path_or_url, Rules(), game=slot)  # it may be of an older version
        self._original.rules = game.rules
        label = database_at(path_or_url).label
        store = self._original.copy(upgrades=game.upgrades, version=version, templates=game.templates())
        super().__init__(store, f"{slot} in {os.path.basename(label)}", f"the game {slot!r} in {label}")

    def close(self) -> None:
        self._original.close()

    def _write(self, overwrite: bool) -> None:
        try:
            self.store.write_back()
        except Conflict:
            raise Conflict(
                f"Someone else has played {self.target} since it was opened, and saving would lose their moves."
            ) from None


def open_source(path_or_url: StrPath, game: Game, slot: str, version: int | None = None) -> Source:
    if is_database(path_or_url):
        return Database(path_or_url, game, slot, version)
    return SaveFile(path_or_url, game, version=version)


def new_source(world: World, game: Game) -> Source:
    return SaveFile(_free_name(), game, world)


def _free_name() -> str:
    """One that no file in the current folder has."""
    names = (DEFAULT_NAME.format(f"-{number}" * (number > 1)) for number in count(1))
    return next(name for name in names if not os.path.lexists(name))
