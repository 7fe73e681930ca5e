"""One record, what it holds, and the step that last changed each of its settings."""

from typing import Any

from gamestate import World
from gamestate.history import Store
from gamestate.inspector.addresses import lineage, summary
from gamestate.inspector.maps import way_state
from gamestate.inspector.steps import following, heading
from gamestate.model.changes import record_to_json
from gamestate.state import browse
from symbols.parser import normalize

PAGE = 50


def record(world: World, address: str) -> dict[str, Any]:
    key = normalize(address)
    place = world.place_of(key)
    return {
        "record": record_to_json(world[key]),
        "own": list(world.own_settings(key)),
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
        "next": following(start, PAGE, len(held)),
    }


def causes(store: Store, address: str, start: int) -> dict[str, Any]:
    names = list(store.world[address].settings)
    entries = {name: store.why(address, name) for name in names[start : start + PAGE]}
    return {
        "settings": [{"setting": name, "entry": entry and heading(entry)} for name, entry in entries.items()],
        "next": following(start, PAGE, len(names)),
    }
