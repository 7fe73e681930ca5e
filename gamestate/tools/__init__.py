"""Tools for rule authors: loading and reloading, other languages, compare, profile, solve and survey."""

from gamestate.tools.errors import LoadError, OutOfBudget, ProcessError
from gamestate.tools.loading import Game, Reloader, load_game
from gamestate.tools.surveying import Survey, survey

__all__ = ["Game", "LoadError", "OutOfBudget", "ProcessError", "Reloader", "Survey", "load_game", "survey"]
