"""Tools for rule authors: loading and reloading, other languages, compare, profile, solve, survey and leaks."""

from gamestate.tools.comparison import Agreement, Difference, compare
from gamestate.tools.errors import ArgumentError, Inconclusive, LoadError, OutOfBudget, ProcessError
from gamestate.tools.layout import enclosing_square, squares_near
from gamestate.tools.leaks import Leak, find_leak
from gamestate.tools.loader import Game, Reloader, load_game
from gamestate.tools.phrases import noun_of, phrase
from gamestate.tools.profiler import Profiler, RuleTimes, Spread
from gamestate.tools.profiles import Profile, profile
from gamestate.tools.reachability import Survey, survey
from gamestate.tools.rpc.protocol import RuleProcess
from gamestate.tools.solver import solve
from gamestate.tools.source import Source, sources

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
