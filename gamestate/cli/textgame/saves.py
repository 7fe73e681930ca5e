"""Where a game in play is saved, and whether it has been."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any

import typer

from gamestate import peek, save
from gamestate.cli.arguments import CommandError, require_file
from gamestate.cli.keyboard import Keyboard
from gamestate.cli.rescue import rescue_name
from gamestate.cli.terminal import say
from gamestate.cli.textgame.names import unquoted
from gamestate.history import Store


class SaveSlot:
    """It replaces a file unasked only if this game read or wrote it, and nothing has changed it since."""

    def __init__(self, store: Store, keyboard: Keyboard, path: str | None, *, durable: bool) -> None:
        self._store, self._keyboard, self._durable = store, keyboard, durable
        self._path, self._saved = path, store.world
        self._summary: Mapping[str, Any] = peek(path).summary if path else {}
        self._ours = {("save", _stamp(path))} if path else set()

    @property
    def has_unsaved_play(self) -> bool:
        return not self._durable and self._store.world != self._saved

    def save(self, name: str, force: bool = False) -> None:
        if name.lower() in ("game", "the game", "my game"):
            name = ""
        if not name and self._durable:
            say("Every move is in the database already. `save FILE` writes a copy.")
            return
        world = self._store.world
        path = name or self._path or self._keyboard.ask("Save to which file?") or ""
        self._path = self._write("save", path, force, lambda to: save(world, to, summary=self._summary))
        self._saved = world

    def trace(self, name: str, force: bool = False) -> None:
        self._write("trace", name, force, lambda to: self._store.trace().save(to))

    def may_leave(self) -> bool:
        """At a terminal, settle what becomes of unsaved play. Only a plain no throws it away."""
        if not self.has_unsaved_play:
            return True
        if not self._keyboard.is_terminal:
            say("The last moves were not saved.", "faint")
            return True
        answer = self._keyboard.ask("Save before you go? (yes, no, or cancel)")
        if answer is None:
            raise typer.Exit  # nobody answers, so `play` rescues the moves
        if answer.lower() in ("y", "yes"):
            self.save("")
        return not self.has_unsaved_play or answer.lower() in ("n", "no")

    def rescue(self) -> None:
        """Put unsaved play in a new file, when nobody is left to ask."""
        if self.has_unsaved_play:
            self.save(rescue_name(self._path, ".gsave"))

    def _write(self, verb: str, name: str, force: bool, write: Callable[[str], None]) -> str:
        name = re.sub(r"(?i)^(as|to)\s+", "", name)
        path = os.path.expanduser(unquoted(name))
        if not path:
            raise CommandError(f"nothing was written: name a file, as in `{verb} mine.g{verb}`")
        require_file(path)
        is_free = force or not os.path.isfile(path) or (verb, _stamp(path)) in self._ours
        if not is_free and not self._keyboard.agrees(
            f"{path} holds something that this game did not write. Replace it?"
        ):
            raise CommandError(
                f"{path} exists and was left alone: choose another name, or use `{verb}! {name or path}`"
            )
        write(path)
        self._ours.add((verb, _stamp(path)))
        say(f"Saved to {path}." if verb == "save" else f"Wrote the trace to {path}.")
        return path


def _stamp(path: str) -> tuple[int, ...]:
    status = os.stat(path)
    return status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size
