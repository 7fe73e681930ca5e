"""A game's whole state as one immutable value, with undo, replay and safe saves."""

from gamestate import name_clash as _name_clash  # noqa: F401
from gamestate.history import Difference, Entry, Heading, Line, Pool, Store, Trace, replay
from gamestate.model.absent import ABSENT
from gamestate.model.changes import Change
from gamestate.model.commands import (
    Cancel,
    Cmd,
    Define,
    Emit,
    Flip,
    Go,
    Make,
    MakePlace,
    Move,
    PlayAs,
    Remove,
    Reseed,
    Retemplate,
    Say,
    Set,
    SetWay,
    Swing,
    Unset,
    Wait,
)
from gamestate.model.errors import (
    Conflict,
    FileError,
    GameStateError,
    LimitError,
    MessageError,
    MissingGame,
    PatchError,
    Refused,
    RuleError,
    SaveError,
    SettingError,
    StoreError,
    UnknownAddress,
    UpgradeError,
    WorldError,
)
from gamestate.model.events import Arrive, Event, Fall, Leave, Notice, Pull, Tick
from gamestate.model.grid import Grid
from gamestate.model.message import Address
from gamestate.model.message_codec import command_from_json, event_from_json, message_to_json
from gamestate.model.records import (
    GAME,
    Carried,
    Door,
    Instance,
    Open,
    Placed,
    PlaceState,
    SetAside,
    Shut,
    Via,
    Way,
    Where,
)
from gamestate.model.ref import Cascade, Ref
from gamestate.model.template import Person, Template
from gamestate.model.values import same, thaw
from gamestate.rules.dice import RandomNumbers
from gamestate.rules.dispatch import Rule
from gamestate.rules.globals import Globals
from gamestate.rules.rulebook import Rules
from gamestate.rules.step import Step
from gamestate.saves.binary_format import dumps, loads
from gamestate.saves.envelope import SaveInfo
from gamestate.saves.io import load, peek, save
from gamestate.saves.json_format import from_json, to_json
from gamestate.saves.upgrade import Upgrades, upgrade
from gamestate.state.builder import WorldBuilder
from gamestate.state.patch import diff, patch
from gamestate.state.queries.collections import Friend, Instances, Places, Waiting
from gamestate.state.queries.reach import OutOfReach
from gamestate.state.world import World
from symbols import Call, Num, Symbol, SymbolError, Text, parse_sym, print_sym

__all__ = [
    "ABSENT",
    "GAME",
    "Address",
    "Arrive",
    "Call",
    "Cancel",
    "Carried",
    "Cascade",
    "Change",
    "Cmd",
    "Conflict",
    "Define",
    "Difference",
    "Door",
    "Emit",
    "Entry",
    "Event",
    "Fall",
    "FileError",
    "Flip",
    "Friend",
    "GameStateError",
    "Globals",
    "Go",
    "Grid",
    "Heading",
    "Instance",
    "Instances",
    "Leave",
    "LimitError",
    "Line",
    "Make",
    "MakePlace",
    "MessageError",
    "MissingGame",
    "Move",
    "Notice",
    "Num",
    "Open",
    "OutOfReach",
    "PatchError",
    "Person",
    "PlaceState",
    "Placed",
    "Places",
    "PlayAs",
    "Pool",
    "Pull",
    "RandomNumbers",
    "Ref",
    "Refused",
    "Remove",
    "Reseed",
    "Retemplate",
    "Rule",
    "RuleError",
    "Rules",
    "SaveError",
    "SaveInfo",
    "Say",
    "Set",
    "SetAside",
    "SetWay",
    "SettingError",
    "Shut",
    "Step",
    "Store",
    "StoreError",
    "Swing",
    "Symbol",
    "SymbolError",
    "Template",
    "Text",
    "Tick",
    "Trace",
    "UnknownAddress",
    "Unset",
    "UpgradeError",
    "Upgrades",
    "Via",
    "Wait",
    "Waiting",
    "Way",
    "Where",
    "World",
    "WorldBuilder",
    "WorldError",
    "command_from_json",
    "diff",
    "dumps",
    "event_from_json",
    "from_json",
    "load",
    "loads",
    "message_to_json",
    "parse_sym",
    "patch",
    "peek",
    "print_sym",
    "replay",
    "same",
    "save",
    "thaw",
    "to_json",
    "upgrade",
]
