"""The world that the page holds. JavaScript calls these, and gets text back.

Whatever fails raises a `GameStateError` with a message for the player, and changes nothing.
"""

import json
import re
from base64 import b64decode, b64encode
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec

import gamestate as gs
from examples.browser import scene
from gamestate import Store, World
from gamestate.dressup import default_world
from gamestate.tools import load_game
from migrations.dressup import export_save, import_save

DRESSUP = load_game("gamestate.dressup")
MAX_NESTING = 500
KEPT_MOVES = 500  # that can be undone after a reload, and as many that can be redone


class History(msgspec.Struct):
    """Moves to play again from an earlier save, of which those after `position` were undone."""

    start: bytes
    events: list[dict[str, Any]]
    position: int


class Game:
    """`look`, `play`, `undo` and `redo` each give all that the page then shows, as JSON."""

    def __init__(self, world: World, report: str = "") -> None:
        if not world.has_friend:
            raise gs.SaveError("nobody is being played in it")
        self._store = Store(world, DRESSUP.rules)
        self.report = report

    def look(self) -> str:
        return self._shown([])

    def play(self, move: str) -> str:
        step = self.step(move)
        return self._shown([*step.said, *scene.news(step)])

    def step(self, move: str) -> gs.Step:
        """A move with no description. `move` is the `event` of one of the scene's moves."""
        return self._store.dispatch(DRESSUP.rules.read_event(json.loads(move)))

    def undo(self) -> str:
        self._store.undo()
        return self._shown(["Took back a move."])

    def redo(self) -> str:
        self._store.redo()
        return self._shown(["Made the move again."])

    def stored(self) -> str:
        """A save, as text for the browser's storage."""
        return b64encode(gs.dumps(self._store.world)).decode()

    def history(self) -> str:
        """What `recall` needs for undo and redo, as text for the browser's storage."""
        store = self._store
        first, last = (
            max(store.first, store.position - KEPT_MOVES),
            min(store.length, store.position + KEPT_MOVES),
        )
        events = [gs.message_to_json(store.heading(n + 1).event) for n in range(first, last)]
        return msgspec.json.encode(
            History(gs.dumps(store.at(first)), events, store.position - first)
        ).decode()

    def recall(self, history: str) -> None:
        """Regain undo and redo. A history that is damaged, or leads elsewhere under today's rules, is left out."""
        with suppress(gs.GameStateError, ValueError):
            past = msgspec.json.decode(history, type=History)
            store = Store(_upgraded(gs.loads(past.start)), DRESSUP.rules)
            for event in past.events:
                store.dispatch(DRESSUP.rules.read_event(event))
            if store.goto(past.position) == self._store.world:
                self._store = store

    def export(self) -> str:
        """A save for the old game."""
        return json.dumps(export_save(self._store.world), indent=2) + "\n"

    def _shown(self, news: list[str]) -> str:
        store = self._store
        history = {"news": news, "canUndo": store.can_undo, "canRedo": store.can_redo}
        return json.dumps(scene.describe(store.world, store.rules.available(store.world)) | history)


def start() -> Game:
    return Game(default_world(seed=None))


def open_file(path: str) -> Game:
    """A save of the old game, or a `.gsave`. Its first bytes tell which, since a download may be renamed."""
    data = Path(path).read_bytes()
    if data.startswith(b"SQLite"):
        raise gs.SaveError("it is a database, not a save")
    if re.match(rb"\W{1,16}gamestate\W", data):
        try:
            return Game(_upgraded(gs.load(path)))
        except gs.SaveError as error:  # the path is not the name that the player knows
            raise gs.SaveError(str(error).removeprefix(f"{path}: ")) from None
    _require_shallow(data)
    imported = import_save(path, seed=None)
    return Game(imported.world, str(imported.report))


def restore(stored: str) -> Game:
    """What `Game.stored` gave, in this version of the game or an earlier one."""
    try:
        data = b64decode(stored, validate=True)
    except ValueError:
        raise gs.SaveError("it is damaged") from None
    return Game(_upgraded(gs.loads(data)))


def _require_shallow(data: bytes) -> None:
    """Python's JSON parser can overflow the browser's stack, which ends Pyodide, where it would otherwise raise."""
    text = re.sub(r"\\.", "", data.decode(json.detect_encoding(data), "replace"))
    brackets = re.findall(r"[][{}]", re.sub(r'"[^"]*"', "", text))
    if max(accumulate(1 if bracket in "[{" else -1 for bracket in brackets), default=0) > MAX_NESTING:
        raise gs.SaveError(f"it nests over {MAX_NESTING} deep, so it is not a save of the old game")


def _upgraded(world: World) -> World:
    try:
        return DRESSUP.upgrade(world, DRESSUP.version())
    except gs.UpgradeError as error:
        if isinstance(error.__cause__, gs.WorldError):
            raise gs.SaveError("it is a save of another game") from None
        raise
