"""Tools for rule authors: loading and reloading, other languages, compare, profile, solve, survey and leaks."""

from gamestate.tools.display.layout import enclosing_square, squares_near
from gamestate.tools.display.phrases import noun_of, phrase
from gamestate.tools.errors import ArgumentError, Inconclusive, LoadError, OutOfBudget, ProcessError
from gamestate.tools.loading.loader import Game, Reloader, load_game
from gamestate.tools.loading.source import Source, sources
from gamestate.tools.profiling.profiler import Profiler, RuleTimes, Spread
from gamestate.tools.profiling.profiles import Profile, profile
from gamestate.tools.rpc.protocol import RuleProcess
from gamestate.tools.search.comparison import Agreement, Difference, compare
from gamestate.tools.search.reachability import Survey, survey
from gamestate.tools.search.solver import solve
from gamestate.tools.secrets.leaks import Leak, find_leak

__all__ = [
    "Agreement",
    "ArgumentError",
    "Difference",
    "Game",
    "Inconclusive",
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
    "enclosing_square",
    "find_leak",
    "load_game",
    "noun_of",
    "phrase",
    "profile",
    "solve",
    "sources",
    "squares_near",
    "survey",
]
