"""What a rule in another language is told: its view, and the answers to what it asks."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from types import MappingProxyType
from typing import Any

import msgspec
from pyrsistent import PMap

from gamestate.model.changes import record_to_json
from gamestate.model.errors import GameStateError, MessageError
from gamestate.model.frozen import FrozenMap, FrozenSet
from gamestate.model.grid import Grid
from gamestate.model.json_codec import setting_to_json
from gamestate.model.message import Message
from gamestate.model.message_codec import as_data, message_to_json
from gamestate.model.read_only import ReadOnlyList, ReadOnlySet
from gamestate.model.records import Instance, PlaceState
from gamestate.model.suggest import suggestion
from gamestate.model.template import Template, stored_values
from gamestate.model.values import freeze_setting
from gamestate.rules.globals import Globals
from gamestate.state.queries.collections import Friend
from gamestate.state.world import World
from gamestate.tools.attributes import attributes_of
from symbols import Symbol, SymbolError

# Each question, with the types of its arguments. None costs more in a bigger world, unless its answer is bigger.
QUESTIONS: dict[str, tuple[Any, Callable[..., object]]] = {
    "record": (tuple[str], lambda g, id: g.world[id] if id in g.world else None),  # noqa: SIM401 - it has no get
    "contents": (tuple[str], lambda g, id: [g.world[held] for held in g.world.contents(id)]),
    "setting": (tuple[str, str], lambda g, id, name: setting_to_json(g.world.setting(id, name))),
    "place_of": (tuple[str], lambda g, id: g.world.place_of(id)),
    "leads": (tuple[str, str], lambda g, place, dir: g.world.leads(place, dir)),
    "find": (tuple[str, str | None], lambda g, template, within: g.world.find(template, within)),
    "under": (tuple[str], lambda g, prefix: g.world.under(prefix)),
    "set_aside": (tuple[()], lambda g: g.set_aside),
    "friend": (tuple[()], lambda g: g.friend),
    "clock": (tuple[()], lambda g: g.world.clock),
    "random": (tuple[int], lambda g, index: g.random_numbers[index]),
    "roll": (tuple[int], lambda g, sides: g.roll(sides)),
    "new_id": (tuple[str, str], lambda g, owner, kind: g.new_id(owner, kind)),
}


def answer(g: Globals, question: str, args: list[Any]) -> dict[str, Any]:
    """The reply to a question: its value, or else an error that the rule may handle."""
    if question not in QUESTIONS:
        return {"error": f"there is no question {question[:80]!r}{suggestion(question, QUESTIONS)}"}
    types, ask = QUESTIONS[question]
    try:
        return {"value": view_to_json(ask(g, *msgspec.convert(args, types)))}
    except (GameStateError, SymbolError, IndexError, msgspec.ValidationError) as error:
        return {"error": f"{question}: {error}"}


def view_to_json(value: Any) -> Any:
    """A view as JSON data. The world, and any lazy mapping into it, is null: the rule asks for what it needs.

    >>> from gamestate import Leave
    >>> from gamestate.dressup import grid_world
    >>> from gamestate.dressup.rooms.world import world_state
    >>> view_to_json(world_state(grid_world(3, 3), Leave("world(start)(square(B2))", "N")))
    {'here': 'world(start)(square(B2))', 'squares': None}
    """
    match value:
        case Enum():
            return view_to_json(value.value)
        case None | str() | int() | float():
            return value
        case Symbol():
            return value.printed
        case PlaceState() | Instance():
            return record_to_json(value)
        case Friend():
            return view_to_json({"id": value.id, "at": value.at})
        case Message():
            return message_to_json(value)
        case ReadOnlyList() | ReadOnlySet() | FrozenMap() | FrozenSet() | Grid() | bytes():
            return setting_to_json(freeze_setting("the view", "a field", as_data(value)))
        case Template():
            settings = {name: setting_to_json(stored) for name, stored in stored_values(value).items()}
            return {"id": value._key or None, "template": value._template, "settings": settings}
        case dict() | MappingProxyType() | PMap():
            return {str(view_to_json(key)): view_to_json(item) for key, item in value.items()}
        case World() | Mapping():
            return None
        case _ if (attributes := attributes_of(value)) is not None:
            tag = value.__struct_config__.tag if isinstance(value, msgspec.Struct) else None
            return view_to_json(attributes if tag is None else {"type": tag} | attributes)
        case Sequence():
            return list(map(view_to_json, value))
        case set() | frozenset():
            return sorted(map(view_to_json, value), key=repr)
    raise MessageError(f"the view holds a {type(value).__name__}, which has no JSON form")
