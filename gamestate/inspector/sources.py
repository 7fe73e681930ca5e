"""Where the inspected game is saved. Play happens in memory, and only saving writes anywhere."""

import os
import sys

from gamestate import Conflict, MissingGame, Rules, World
from gamestate.history import Store, is_database
from gamestate.history.databases import database_at
from gamestate.saves.files import StrPath
from gamestate.tools.loading.loader import Game
from gamestate.tools.play.saves import Saves, copy_to_new_file, free_name


class Source(Saves):
    """It may also be saved to a database. No text of it shows a password."""

    database: Store | None = None  # the stored game that `store` is a copy of
    name: str | None = None  # None for a new world
    target: str  # where `save` writes, in words

    def save(self, overwrite: bool = False) -> None:
        if self.database is None:
            return self.save_world(self.target, overwrite)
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
        self._note_saved(with_history=True)

    def save_aside(self, with_history: bool) -> None:
        """Write the world to a new file, or the whole history to a new database. Later saves go there too."""
        path = os.path.abspath(free_name("inspected", ".db" if with_history else ".gsave"))
        database = None
        if with_history:
            copy_to_new_file(self.store, path)
            database = Store.open(path, Rules())
            rules, self.store = self.store.rules, database.copy()  # only a copy can be written back
            self.store.rules = rules
        else:
            self.save_world(path)
        self.close()
        self.database, self.path, self.name, self.target = database, path, os.path.basename(path), path
        self._note_saved(with_history=with_history)

    def close(self) -> None:
        if self.database:
            self.database.close()


def open_source(path_or_url: StrPath, game: Game, slot: str) -> Source:
    if not is_database(path_or_url):
        source = Source.open(os.fspath(path_or_url), game)
        source.name, source.target = os.path.basename(path_or_url), os.path.abspath(path_or_url)
        return source
    database = Store.open(path_or_url, Rules(), game=slot)  # it may be of an older version
    stored, game, label = database.world, game.for_world(database.world), database_at(path_or_url).label
    database.rules = game.rules
    source = Source(
        database.copy(upgrades=game.upgrades, version=game.version(), templates=game.templates(stored)),
        stored,
    )
    source.database, source.path = database, os.path.abspath(label) if os.path.isfile(label) else None
    source.name, source.target = f"{slot} in {os.path.basename(label)}", f"the game {slot!r} in {label}"
    return source


def new_source(world: World, game: Game) -> Source:
    source = Source(Store(world, game.rules, memory=sys.maxsize))
    source.target = os.path.abspath(free_name("inspected", ".gsave"))
    return source
