"""An old thing's members as settings. Each `uid` or direction that names something becomes an address."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from hashlib import sha256
from json import dumps
from typing import Any, TypeAlias

from gamestate import Call, SettingError, Symbol, Text
from gamestate.dressup.legacy import KEPT, Json
from gamestate.dressup.templates import ANY_THING, CONTAINERS, DECLARED, FIXTURES, THINGS
from gamestate.model.squares import STEPS, beside, square_of

ByUid: TypeAlias = Mapping[str, list[Symbol]]

DEFAULTS = {kind: ANY_THING | THINGS.get(kind, {}) for kind in (*THINGS, *DECLARED)}
"""The members that a thing of each known kind is written with, unless its save lacked them."""

RENAMED = {"item": {"id": "what"}}  # a field cannot be called `id`

# A thing of one of these kinds would be taken for something else, so its template is thing(kind).
_RESERVED = {"person", "place", "thing", "game", *FIXTURES, *CONTAINERS}
_OURS = (KEPT, "pack_entry")
_WIRES = ("opens", "shows", "works")


def digest(things: list[Json]) -> str:
    return sha256(dumps(things, sort_keys=True).encode()).hexdigest()[:24]


@lru_cache(maxsize=256)
def thing_template(kind: str) -> str:
    return str(Call(Text("thing"), Text(kind)) if kind in _RESERVED else Text(kind))


def thing_settings(thing: Json) -> Json:
    """A thing's settings. A member that cannot be one is kept, and those that name things are left to `wires`."""
    settings = thing.copy()
    kind, kept = settings.pop("kind"), Json()
    if kind in DECLARED:
        settings, rest = _fields(kind, settings)
    else:
        rest = {name: settings.pop(name) for name in _OURS if name in settings}
    if kind == "passage" and "open" in settings:  # here it would shut the way
        rest["open"] = settings.pop("open")
    if rest:
        kept["rest"] = rest
    if kind in DEFAULTS and not DEFAULTS[kind].keys() <= settings.keys():
        kept["absent"] = sorted(DEFAULTS[kind].keys() - settings.keys())
    if kept:
        settings[KEPT] = kept
    return settings


def is_stood_on(plate: Mapping[str, Any]) -> bool:
    """Whether a plate in the player's place is down with nothing but the player on it."""
    takes_anyone = plate.get("switch") != "toggle" and plate.get("wants") == "any"
    return takes_anyone and plate.get("lit") is True and not plate.get("held")


def by_uid(things: Iterable[tuple[Mapping[str, Any], Symbol]]) -> dict[str, list[Symbol]]:
    found: dict[str, list[Symbol]] = {}
    for thing, id in things:
        if isinstance(thing.get("uid"), str):
            found.setdefault(thing["uid"], []).append(id)
    return found


def wires(thing: Json, place: Symbol, doors: ByUid, anywhere: ByUid) -> Json:
    """The settings by which a lever or a plate names what it works, `legacy` among them.

    `doors` are the trap doors of its place. A `uid` that names nothing is kept.
    """
    settings, kept = Json(), thing_settings(thing).get(KEPT, {})
    lists = {"works": doors} | ({"shows": anywhere} if thing["kind"] == "plate" else {})
    for name, known in lists.items():
        if isinstance(uids := thing.get(name), list):
            pairs = [[uid, known.get(uid, []) if isinstance(uid, str) else []] for uid in uids]
            settings[name] = list(dict.fromkeys(id for _, named in pairs for id in named))
            kept[name] = pairs
    dir, square = thing.get("opens"), square_of(place)
    opens_a_way = thing["kind"] == "plate" and isinstance(dir, str) and dir in STEPS
    if opens_a_way and square and (other := beside(square, str(dir))).kind == "square":
        settings["opens"] = other
    if "rest" in kept:
        kept["rest"] = {name: value for name, value in kept["rest"].items() if name not in settings}
    kept = {name: value for name, value in kept.items() if value}
    return settings | ({KEPT: kept} if kept or thing["kind"] == "plate" else {})


def _fields(kind: str, members: Json) -> tuple[Json, Json]:
    """The members that fit the fields of a typed thing, and the rest."""
    renamed, fields, rest = RENAMED.get(kind, {}), {}, {}
    for name, value in members.items():
        field = renamed.get(name, name)
        if name not in (*_OURS, *_WIRES, *renamed.values()) and _fits(kind, field, value):
            fields[field] = value
        else:
            rest[name] = value
    return fields, rest


def _fits(kind: str, field: str, value: object) -> bool:
    try:
        DECLARED[kind](**{field: value})
    except SettingError:
        return False
    return True
