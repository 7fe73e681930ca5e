"""One record, what it holds, and the step that last changed each of its settings."""

from typing import Any

from gamestate import World
from gamestate.history import Store
from gamestate.inspector.addresses import lineage, summary
from gamestate.inspector.maps import way_state
from gamestate.inspector.steps import following, heading
from gamestate.model.changes import record_to_json
from symbols.parser import normalize

PAGE = 50


def record(world: World, address: str) -> dict[str, Any]:
    row = world.table.row(normalize(address))
    place = world.table.place_of(row)
    return {
        "record": record_to_json(world[row.id]),
        "own": row.shape.names,
        "ways": [
            {"dir": dir, "state": way_state(world, row, index)} for index, dir in enumerate(row.shape.dirs)
        ],
        "place": place and place.id,
        "lineage": lineage(world.table, row.id),
    }


def contents(world: World, address: str, start: int) -> dict[str, Any]:
    held = world.contents(address)
    return {
        "contents": [summary(world.table, id.printed) for id in held[start : start + PAGE]],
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
