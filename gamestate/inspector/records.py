"""One record, what it holds, its values a page at a time, and the step that last changed each."""

from typing import Any

from msgspec.structs import replace

from gamestate import World
from gamestate.inspector import fields, values
from gamestate.inspector.addresses import lineage, summary
from gamestate.inspector.causes import Causes
from gamestate.inspector.maps import way_state
from gamestate.inspector.pages import next_start
from gamestate.inspector.steps import heading
from gamestate.inspector.viewpoint import Viewpoint
from gamestate.model.changes import record_to_json
from gamestate.model.field_types import name_of
from gamestate.state import browse
from symbols.parser import normalize

PAGE = 50


def record(world: World, address: str, is_brief: bool) -> dict[str, Any]:
    key = normalize(address)
    found, place, types = world[key], world.place_of(key), fields.types_of(world, key)
    members = {name: fields.member_name(found.settings.get(name), kind) for name, kind in types.items()}
    if is_brief:
        data = record_to_json(replace(found, settings={}))
        data["settings"] = {name: values.brief(value) for name, value in found.settings.items()}
    else:
        data = record_to_json(found)
    return {
        "record": data,
        "own": list(world.own_settings(key)),
        "types": {name: name_of(kind) for name, kind in types.items()},
        "members": {name: member for name, member in members.items() if member},
        "ways": [
            {"dir": dir, "state": way_state(world, key, dir, *link)}
            for dir, link in browse.links(world, key).items()
        ],
        "place": place and place.printed,
        "lineage": lineage(world, key),
    }


def contents(world: World, address: str, start: int) -> dict[str, Any]:
    held = world.contents(address)
    return {
        "contents": [summary(world, id.printed) for id in held[start : start + PAGE]],
        "count": len(held),
        "next": next_start(start, PAGE, len(held)),
    }


def why(view: Viewpoint, causes: Causes | None, address: str, start: int) -> dict[str, Any]:
    names = list(view.world[address].settings)
    shown = names[start : start + PAGE]
    entries = causes.of(normalize(address), shown) if causes else dict.fromkeys(shown)
    return {
        "settings": [
            {"setting": name, "entry": entry and heading(view, entry)} for name, entry in entries.items()
        ],
        "next": next_start(start, PAGE, len(names)),
    }
