"""Where the inspected game came from. Play happens in memory, and only `save` writes there."""

import os
import sys
from abc import ABC, abstractmethod
from itertools import count
from pathlib import Path
from typing import NamedTuple

from gamestate import Conflict, MissingGame, Rules, UpgradeError, World, load, peek, save
from gamestate.history import Store, is_database
from gamestate.history.databases import database_at
from gamestate.inspector import lines
from gamestate.saves.files import StrPath
from gamestate.tools.loader import Game


class FileChanged(Conflict):
    """Something else has written the file since it was opened."""


class _Saved(NamedTuple):
    world: World  # as it was last opened or saved
    lengths: dict[str, int]  # of the lines, then
    stored: dict[str, int]  # of the lines, when they were last in a database


class Source(ABC):
    """A store to play in, and where it is saved. `name` is None for a new world, and never shows a password."""

    keeps_history: bool
    path: Path | None = None  # of the file that was opened
    upgraded: tuple[int, int] | None = None  # the versions before and after, until that is saved
    _saved: _Saved
    _unsaved: tuple[int, bool] | None  # the last answer, with its revision

    def __init__(self, store: Store, name: str | None, target: str) -> None:
        self.store, self.name, self.target = store, name, target
        self._note_saved(with_history=True)

    def left_out(self) -> dict[str, int]:
        """The steps that do not lead to the world now, and are in no database."""
        return lines.left_out(self.store, self._saved.stored)

    def is_unsaved(self) -> bool:
        """Whether stopping now would lose anything."""
        if self._unsaved is None or self._unsaved[0] != self.store.revision:
            revision = self.store.revision
            has_new_steps = lines.lengths(self.store) != self._saved.lengths or any(self.left_out().values())
            is_unsaved = has_new_steps or self.store.world != self._saved.world
            self._unsaved = revision, is_unsaved
        return self._unsaved[1]

    def save(self, overwrite: bool = False) -> None:
        self._write(overwrite)
        self._note_saved(with_history=self.keeps_history)
        self.upgraded = None

    def save_aside(self, with_history: bool) -> str:
        """Write the world to a new file, or the whole history to a new database. Gives its path."""
        path = os.path.abspath(_free_name(".db" if with_history else ".gsave"))
        if with_history:
            self.store.copy_to(path)
        else:
            save(self.store.world, path)
        self._note_saved(with_history)
        return path

    def close(self) -> None:
        self.store.close()

    def _note_saved(self, with_history: bool) -> None:
        lengths = lines.lengths(self.store)
        self._saved = _Saved(self.store.world, lengths, lengths if with_history else self._saved.stored)
        self._unsaved = None

    def _note_upgrade(self, stored: World) -> None:
        if self.store.world is not stored:
            self.upgraded = stored.version, self.store.world.version

    @abstractmethod
    def _write(self, overwrite: bool) -> None: ...


class SaveFile(Source):
    keeps_history = False

    def __init__(
        self, path: StrPath, game: Game, new: World | None = None, version: int | None = None
    ) -> None:
        self._path = Path(path).absolute()
        self._seen = self._stamp()  # before reading, so that a write in between is noticed
        self._summary = None if new else peek(path).summary
        stored = new or load(path)
        try:
            world = new or game.upgrade(stored, version)
        except UpgradeError as error:
            raise UpgradeError(f"{os.fspath(path)}: {error}") from error
        self.path = None if new else self._path
        store = Store(world, game.rules, memory=sys.maxsize)
        super().__init__(store, None if new else self._path.name, str(self._path))
        self._note_upgrade(stored)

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
    keeps_history = True

    def __init__(self, path_or_url: StrPath, game: Game, slot: str, version: int | None) -> None:
        self._original = Store.open(path_or_url, Rules(), game=slot)  # it may be of an older version
        stored = self._original.world
        game = game.for_world(stored)
        self._original.rules = game.rules
        label = database_at(path_or_url).label
        self.path = Path(label).absolute() if os.path.isfile(label) else None
        store = self._original.copy(upgrades=game.upgrades, version=version, templates=game.templates(stored))
        super().__init__(store, f"{slot} in {os.path.basename(label)}", f"the game {slot!r} in {label}")
        self._note_upgrade(stored)

    def close(self) -> None:
        self._original.close()

    def _write(self, overwrite: bool) -> None:
        try:
            self.store.write_back()
        except Conflict:
            raise Conflict(
                f"Someone else has played {self.target} since it was opened, and saving would lose their moves."
            ) from None
        except MissingGame:
            raise MissingGame(
                f"Nothing was saved: {self.target} has been deleted or replaced since it was opened."
            ) from None


def open_source(path_or_url: StrPath, game: Game, slot: str, version: int | None = None) -> Source:
    if is_database(path_or_url):
        return Database(path_or_url, game, slot, version)
    return SaveFile(path_or_url, game, version=version)


def new_source(world: World, game: Game) -> Source:
    return SaveFile(_free_name(".gsave"), game, world)


def _free_name(ending: str) -> str:
    """One that no file in the current folder has."""
    names = (f"inspected{f'-{number}' if number > 1 else ''}{ending}" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))
