"""Tools for rule authors: loading and reloading, other languages, compare, profile, solve, survey and leaks."""

from gamestate.tools.comparing import Agreement, Difference, compare
from gamestate.tools.errors import ArgumentError, LoadError, OutOfBudget, ProcessError
from gamestate.tools.foreign.protocol import RuleProcess
from gamestate.tools.leaks import Leak, find_leak
from gamestate.tools.loading import Game, Reloader, load_game
from gamestate.tools.profiling import Profile, profile
from gamestate.tools.solving import solve
from gamestate.tools.source import Source, sources
from gamestate.tools.surveying import Survey, survey
from gamestate.tools.timing import Profiler, RuleTimes, Spread

__all__ = [
    "Agreement",
    "ArgumentError",
    "Difference",
    "Game",
    "Leak",
    "LoadError",
    "OutOfBudget",
    "ProcessError",
    "Profile",
    "Profiler",
    "Reloader",
    "RuleProcess",
    "RuleTimes",
    "Source",
    "Spread",
    "Survey",
    "compare",
    "find_leak",
    "load_game",
    "profile",
    "solve",
    "sources",
    "survey",
]
