"""The conversation with a program that holds rules."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from threading import RLock
from time import monotonic
from typing import Any, Literal, Self, TypeVar

import msgspec
from msgspec import UNSET, UnsetType

from gamestate.model.commands import Cmd
from gamestate.model.errors import MessageError, Refused, RuleError, WorldError
from gamestate.model.events import Event
from gamestate.model.message_codec import command_from_json, message_to_json
from gamestate.rules.globals import Globals
from gamestate.rules.rulebook import Rules
from gamestate.tools.errors import ArgumentError, ProcessError
from gamestate.tools.rpc.answers import answer, view_to_json
from gamestate.tools.rpc.child import Child, Hung

TIMEOUT = 2.0
START_TIMEOUT = 10.0

T = TypeVar("T")


class Greeting(msgspec.Struct, frozen=True):
    """A program's first line."""

    protocol: Literal[1]
    rules: list[str]
    game: str | None = None
    files: list[str] = []
    sources: dict[str, str] = {}


class NoAnswer(ProcessError):
    """A program took too long over a call, and was stopped."""

    def __init__(self, message: str, process: RuleProcess | None = None) -> None:
        super().__init__(message)
        self.process = process


class _Reply(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    call: int
    ask: str | UnsetType = UNSET
    args: list[Any] = []
    commands: list[Any] | UnsetType | None = UNSET
    refuse: str | UnsetType = UNSET
    error: str | UnsetType = UNSET

    def __post_init__(self) -> None:
        if [self.ask, self.commands, self.refuse, self.error].count(UNSET) != 3:
            raise ValueError("Expected exactly one of `commands`, `refuse`, `error` and `ask`")


class RuleProcess:
    """A running program that holds rules: `RuleProcess(["node", "rules.js"]).over(rules)`.

    A crash, a malformed line, or a call that takes over `timeout` seconds fails that step with a `RuleError`, and the
    next step starts the program again. It is stopped by `close`, when its rules are dropped, and at exit; on
    POSIX, so is whatever it started. If Python is itself killed, the program sees its input end.

    A program that hangs gets SIGINT first, and the error names the first `path:line` of its own that it then prints.
    If a running program fails at the first line of a call, the call is made once more on a fresh one, since the
    fault may be left over from an earlier call. A restart reads the program's files as they are by then.
    """

    def __init__(self, command: Sequence[str | os.PathLike[str]], *, timeout: float = TIMEOUT) -> None:
        if isinstance(command, str | os.PathLike) or not command:
            raise ArgumentError(f'a command is a list, such as ["node", "rules.js"], not {command!r}')
        self.command, self.timeout = [os.fspath(part) for part in command], timeout
        self._folder = os.getcwd()  # so that a restart finds the same files
        self._calls, self._lock = count(1), RLock()
        self._child: Child | None = None
        try:
            self.greeting = self._start()
        except ProcessError as error:
            raise self._named(error) from None

    def over(self, rules: Rules, *names: str) -> Rules:
        """New rules, in which the program answers for these names, or for all that it has. The views stay."""
        for name in names or self.greeting.rules:
            if name not in self.greeting.rules:
                raise RuleError(f"{self} has no rule named {name!r}; it has {self.greeting.rules}")
            rules = rules.replace(name, ForeignRule(self, name, rules.events))
        return rules

    def call(self, name: str, state: object, g: Globals, event: Event) -> list[Any] | None:
        """One rule's commands, as JSON data, or None if it passes."""
        try:
            actor = g.actor.printed
        except WorldError:  # nobody is being played
            actor = None
        request = {
            "rule": name,
            "state": view_to_json(state),
            "event": message_to_json(event),
            "actor": actor,
        }
        with self._lock:
            try:
                reply = self._converse({"call": next(self._calls), **request}, g)
            except BaseException as error:  # an interrupt, too, leaves the conversation halfway
                self.close()
                if isinstance(error, ProcessError):
                    raise self._named(error) from None
                raise
        if reply.refuse is not UNSET:
            raise Refused(reply.refuse)
        if reply.commands is UNSET:
            raise ProcessError(f"{self} reported: {reply.error:.2000}")
        return reply.commands

    def close(self) -> None:
        """Stop the program. A later step would start it again."""
        with self._lock:
            if self._child:
                self._child.stop()
            self._child = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __str__(self) -> str:
        return f"`{' '.join(self.command):.200}`"

    def _start(self) -> Greeting:
        self._child = Child(self.command, self._folder)
        try:
            return _decoded(self._child.exchange(b"", monotonic() + START_TIMEOUT), Greeting)
        except BaseException as error:
            self.close()
            if isinstance(error, Hung):
                raise ProcessError(f"wrote no greeting in {START_TIMEOUT:g} s{self._where(error)}") from None
            raise

    def _converse(self, request: dict[str, Any], g: Globals) -> _Reply:
        was_running = self._child is not None
        if not was_running:
            self._start()
        deadline = monotonic() + self.timeout
        try:
            reply = self._exchange(request, request["call"], deadline)
        except ProcessError as error:
            if isinstance(error, Hung) or not was_running:
                raise
            # It may have died, or written too much, after an earlier call. That is no fault of this one.
            self.close()
            return self._converse(request, g)
        while reply.ask is not UNSET:
            reply = self._exchange(answer(g, reply.ask, reply.args), request["call"], deadline)
        return reply

    def _exchange(self, message: dict[str, Any], call: int, deadline: float) -> _Reply:
        assert self._child is not None
        reply = _decoded(self._child.exchange(msgspec.json.encode(message) + b"\n", deadline), _Reply)
        if reply.call != call:
            raise ProcessError(f"answered call {reply.call} during call {call}")
        return reply

    def _named(self, error: ProcessError) -> ProcessError:
        if isinstance(error, Hung):
            return NoAnswer(f"{self} gave no answer in {self.timeout:g} s{self._where(error)}", self)
        return ProcessError(f"{self} {error}")

    def _where(self, hung: Hung) -> str:
        line = line_in(hung.output, Path(self._folder, self.command[-1]))
        return f", and was stopped at {line}" if line else ""


class ForeignRule:
    """One of a program's rules, as a function like any other rule's."""

    def __init__(self, process: RuleProcess, name: str, events: Sequence[type[Event]]) -> None:
        self.process, self.name, self._events = process, name, events

    def __call__(self, state: object, g: Globals, event: Event) -> list[Cmd] | None:
        commands = self.process.call(self.name, state, g, event)
        try:
            return None if commands is None else [command_from_json(data, self._events) for data in commands]
        except MessageError as error:
            raise ProcessError(f"{self.process} gave a malformed command: {error}") from None


def line_in(output: str, program: Path) -> str | None:
    """The first `path:line` in a program's output that lies in its folder."""
    found = re.search(rf"({re.escape(str(program.resolve().parent))}[^:\n]*):(\d+)", output)
    return found and f"{found[1]}, line {found[2]}"


def _decoded(line: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(line.removeprefix(b"\xef\xbb\xbf"), type=kind)
    except (ValueError, RecursionError) as error:
        shown = line[:200].decode(errors="replace").strip()
        raise ProcessError(f"wrote a malformed line, {shown!r}: {error}") from None
