"""Undo, branches, traces, and a store that loses no move in a crash."""

from gamestate.history.databases import Pool, is_database
from gamestate.history.entries import Entry, Heading, Idle, SettingEdited, UnknownEvent, Upgraded
from gamestate.history.store import Store
from gamestate.history.timeline import Line
from gamestate.history.trace import Difference, Trace, replay

__all__ = [
    "Difference",
    "Entry",
    "Heading",
    "Idle",
    "Line",
    "Pool",
    "SettingEdited",
    "Store",
    "Trace",
    "UnknownEvent",
    "Upgraded",
    "is_database",
    "replay",
]
