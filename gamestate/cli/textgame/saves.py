"""The verbs that save a game in play, and the question on leaving it unsaved."""

import os
import re
from collections.abc import Callable, Sequence

import typer

from gamestate.cli.arguments import CommandError, require_file
from gamestate.cli.keyboard import Keyboard
from gamestate.cli.rescue import rescue
from gamestate.cli.terminal import say
from gamestate.cli.textgame.names import unquoted
from gamestate.tools.play.saves import FileChanged, Saves


class SaveSlot:
    """`command` is what would go on with this game, without its file."""

    def __init__(self, saves: Saves, keyboard: Keyboard, command: Sequence[str], *, durable: bool) -> None:
        self._saves, self._keyboard, self._command, self._durable = saves, keyboard, command, durable

    @property
    def has_unsaved_play(self) -> bool:
        return not self._durable and self._saves.has_unsaved_world()

    def save(self, name: str, force: bool = False) -> None:
        if name.lower() in ("game", "the game", "my game"):
            name = ""
        if not name and self._durable:
            say("Every move is in the database already. `save FILE` writes a copy.")
            return
        name = name or self._saves.path or self._keyboard.ask("Save to which file?") or ""
        self._write("save", name, force, self._saves.save_world)

    def trace(self, name: str, force: bool = False) -> None:
        self._write("trace", name, force, self._saves.save_trace)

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
        if self.has_unsaved_play:
            rescue(self._saves.path, ".gsave", self._saves.save_world, self._command)

    def _write(self, verb: str, name: str, force: bool, write: Callable[[str, bool], None]) -> None:
        name = re.sub(r"(?i)^(as|to)\s+", "", name)
        path = os.path.expanduser(unquoted(name))
        if not path:
            raise CommandError(f"nothing was written: name a file, as in `{verb} mine.g{verb}`")
        require_file(path)
        try:
            write(path, force)
        except FileChanged:
            if not self._keyboard.agrees(f"{path} holds something that this game did not write. Replace it?"):
                raise CommandError(
                    f"{path} exists and was left alone: choose another name, or use `{verb}! {name}`"
                ) from None
            write(path, True)
        say(f"Saved to {path}." if verb == "save" else f"Wrote the trace to {path}.")
