"""Lines from a person at a terminal, or from a pipe."""

import io
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress

from gamestate.cli.arguments import CommandError
from gamestate.cli.terminal import say

MAX_LINE = 10_000


class Keyboard:
    def __init__(self) -> None:
        self.is_terminal = sys.stdin is not None and sys.stdin.isatty()
        if isinstance(sys.stdin, io.TextIOWrapper):
            piped = {} if self.is_terminal else {"encoding": "utf-8", "newline": None}
            sys.stdin.reconfigure(errors="replace", **piped)  # type: ignore[arg-type]

    def complete_from(self, lines: Callable[[], Iterable[str]]) -> None:
        """Turn on line editing, with Tab to complete one of these lines."""
        if self.is_terminal and sys.platform != "win32":
            with suppress(ImportError):
                import readline

                def complete(start: str, index: int) -> str | None:
                    fitting = [
                        line
                        for line in lines()
                        if line.isprintable() and line.lower().startswith(start.lower())
                    ]
                    return fitting[index] if index < len(fitting) else None

                readline.set_completer_delims("")
                readline.set_completer(complete)
                readline.parse_and_bind(
                    "bind ^I rl_complete" if "libedit" in str(readline.__doc__) else "tab: complete"
                )

    def next_line(self) -> str | None:
        """The next line that says something, or None at the end. Piped lines are echoed, to make a transcript."""
        while True:
            line = self._typed("\n> ") if self.is_terminal else self._piped()
            if line is None:
                return None
            if (line := line.replace("\ufeff", "").strip()) and not line.startswith("#"):
                if not self.is_terminal:
                    say(f"\n> {line}")
                return line

    def ask(self, question: str) -> str | None:
        """A person's answer. None from a pipe, whose next line is a move and not an answer."""
        if not self.is_terminal:
            return None
        say(question, "warning")
        answer = self._typed("? ")
        return answer and answer.strip()

    def agrees(self, question: str) -> bool:
        return (self.ask(f"{question} (y/n)") or "").lower() in ("y", "yes")

    def objects(self, question: str) -> bool:
        """Whether someone at a terminal fails to confirm. A script meant what it said."""
        return self.is_terminal and not self.agrees(question)

    def _typed(self, prompt: str) -> str | None:
        try:
            return input(prompt)
        except (EOFError, KeyboardInterrupt):
            say()
            return None

    def _piped(self) -> str | None:
        line = sys.stdin.readline(MAX_LINE + 1) if sys.stdin else ""
        if "\0" in line:
            raise CommandError("the input is not UTF-8 text: it holds a zero byte, as UTF-16 does")
        if len(line.rstrip("\n")) > MAX_LINE:
            raise CommandError(f"a line of input is at most {MAX_LINE:,} characters")
        return line or None
