"""The errors of the tools."""

from gamestate.model.errors import GameStateError, RuleError


class LoadError(GameStateError):
    """Rules could not be loaded. The message names the file and the line."""


class OutOfBudget(GameStateError):
    """A search was cut off, so whether there is an answer is not known."""


class ProcessError(RuleError):
    """The program behind a rule crashed, hung or broke the protocol."""
