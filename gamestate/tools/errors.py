"""The errors of the tools."""

from typing import Any

from gamestate.model.errors import GameStateError, RuleError


class LoadError(GameStateError):
    """Rules could not be loaded. The message names the file and the line."""


class ArgumentError(GameStateError, TypeError):
    """A tool was given something of the wrong kind."""


class Inconclusive(GameStateError):
    """A search found no answer, and could not try everything. The message says what to supply."""


class OutOfBudget(Inconclusive):
    """A search was cut off, so whether there is an answer is not known."""


class TimedOut(RuleError):
    """A game's code ran for too long, and was stopped."""


class ProcessError(RuleError):
    """The program behind a rule crashed, hung or broke the protocol."""


def require(kind: Any, **arguments: object) -> None:
    """The tools take a world and rules in differing orders, which are easy to mix up."""
    for name, value in arguments.items():
        if not isinstance(value, kind):
            raise ArgumentError(f"{name} must be of type {kind.__name__}, not {type(value).__name__}")
