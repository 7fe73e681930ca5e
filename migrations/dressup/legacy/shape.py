"""Checks the members that the importer and the rules rely on. All others may hold anything."""

from collections.abc import Iterator
from types import NoneType
from typing import Any

from gamestate.dressup.legacy import MAX_NAME, Json, is_name
from gamestate.dressup.legacy.cells import SQUARE_KEY
from migrations.dressup.errors import Path, fault_at
from migrations.dressup.legacy.documents import Document
from migrations.dressup.legacy.escapes import MARK

_Members = dict[str, tuple[type, ...]]
_STATE: _Members = dict.fromkeys(("world", "worldsAway", "person", "peopleAway", "background"), (dict,))
_WORLD: _Members = {
    **dict.fromkeys(("cols", "rows"), (int, float)),
    **dict.fromkeys(("cells", "off", "tpl"), (dict,)),
    **dict.fromkeys(("id", "at", "applied", "start"), (str, NoneType)),
    "unreachable": (list,),
}
_CELL: _Members = {"ways": (list,), "own": (dict,), "links": (dict,)}
_THINGS: dict[str, _Members] = {
    "lever": {"on": (bool,), "works": (list,)},
    "trapdoor": {"open": (bool,), "boulder": (bool,)},
    "passage": {"dest": (dict, NoneType)},
}
_PERSON: _Members = {"id": (str,), "look": (dict,), "place": (dict, NoneType)}
_NOUNS = {dict: "an object", list: "a list", str: "text", int: "a number", bool: "true or false"}


def mistyped_members(holder: Json, is_cell: bool = False) -> list[str]:
    """The members of a thing, or of a cell, that `check` would refuse."""
    members = _CELL if is_cell else _THINGS.get(holder["kind"], {})
    return [name for name, types in members.items() if name in holder and type(holder[name]) not in types]


def check(document: Document) -> None:
    """Raise a `LegacyError` for the first member of the wrong shape, older forms allowed for."""
    state = document.state
    _members(state, _STATE, document.path())
    here = state.get("world", {})
    _world(here, document.path("world"))
    for world, path in _others(document, "worldsAway", here.get("id")):
        _world(world, path)
        _expect(world.get("cells"), (dict,), (*path, "cells"))
    person = state.get("person", {})
    _members(person, {"id": (str,)}, document.path("person"))
    _name(person.get("id", ""), document.path("person", "id"))
    for other, path in _others(document, "peopleAway", person.get("id", "p1")):
        _members(other, _PERSON, path)
    background, path = state.get("background", {}), document.path("background")
    _name(background.get("kind", ""), (*path, "kind"))
    _members(background, {"things": (list, int, float)}, path)
    _lists_of_things(background, path)


def _others(document: Document, member: str, current: str | None) -> Iterator[tuple[Any, Path]]:
    for id, other in document.state.get(member, {}).items():
        path = document.path(member, id)
        _name(id, path)
        if id == current:
            raise fault_at(path, "has the id of the one being played, so it cannot also be away")
        yield other, path


def _world(world: Any, path: Path) -> None:
    _members(world, _WORLD, path)
    _name(world.get("id") or "", (*path, "id"))
    for key, cell in world.get("cells", {}).items():
        if not SQUARE_KEY.fullmatch(key):
            raise fault_at(
                (*path, "cells", key), 'is not a square\'s key, which is a column and a row: "3,3"'
            )
        _cell(cell, (*path, "cells", key))
    for index, cell in enumerate(world.get("unreachable", ())):
        _cell(cell, (*path, "unreachable", index))
    for key, things in world.get("off", {}).items():
        _name(key, (*path, "off", key))
        check_things(things, (*path, "off", key))


def _cell(cell: Any, path: Path) -> None:
    _members(cell, _CELL, path)
    _name(cell.get("kind"), (*path, "kind"))
    _lists_of_things(cell, path)


def _lists_of_things(holder: Json, path: Path) -> None:
    for member in ("things", "crossThings"):
        if isinstance(things := holder.get(member), list):
            check_things(things, (*path, member))


def check_things(things: Any, path: Path) -> None:
    _expect(things, (list,), path)
    for index, thing in enumerate(things):
        _expect(thing, (dict,), (*path, index))
        _name(thing.get("kind"), (*path, index, "kind"))
        _members(thing, _THINGS.get(thing["kind"], {}), (*path, index))


def _members(holder: Any, members: _Members, path: Path) -> None:
    _expect(holder, (dict,), path)
    for name, types in members.items():
        if name in holder and type(holder[name]) not in types:
            _expect(holder[name], types, (*path, name))


def _name(value: object, path: Path) -> None:
    if not is_name(value):
        _expect(value, (str,), path)
        raise fault_at(path, f"is a name of over {MAX_NAME} characters")


def _expect(value: object, types: tuple[type, ...], path: Path) -> None:
    if type(value) not in types:
        found = "missing or null" if value is None else _NOUNS.get(type(value), "a number")
        if isinstance(value, str) and value.startswith(MARK):
            found = f"{value.removeprefix(MARK):.30}"
        raise fault_at(path, f"should be {_NOUNS[types[0]]}, but is {found}")
