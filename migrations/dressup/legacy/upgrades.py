"""What the old game does to older saves as it loads them."""

from collections.abc import Iterator

from gamestate.dressup import default_map
from gamestate.dressup.grid import square_position
from gamestate.dressup.layout.castles import CASTLES
from gamestate.dressup.vocabulary import MAX_ROOMS, PITS
from migrations.dressup.legacy import Json
from migrations.dressup.legacy.cells import spell_ways

_OLD_ROOMS = ("bunks", "kitchen", "books", "lookout")


def upgrade(state: Json) -> list[str]:
    """Bring a state up to date, in place, and say what that changed."""
    done = list(_background(state.get("background", {})))
    if "cells" not in state.get("world", {}):
        state["world"] = _default_world() | state.get("world", {})
        done.append("the save has no map, so it gets the default world")
    for world in (state["world"], *state.get("worldsAway", {}).values()):
        for cell in (*world["cells"].values(), *world.get("unreachable", ())):
            done += _cross_things(cell)
            if not isinstance(cell.get("things", []), list):
                cell["things"] = []
                done.append("a cell's things were not a list, and became an empty one")
    return list(dict.fromkeys(done))


def _background(background: Json) -> Iterator[str]:
    if not isinstance(background.get("things", []), list):
        background.setdefault("toys", background["things"])
        background["things"] = []
        yield "the number in things moved to toys"
    yield from _cross_things(background)
    if background.get("room") in _OLD_ROOMS and "inside" not in background:
        background["inside"] = _OLD_ROOMS.index(background["room"]) + 1
        yield "room gave inside its number"
    if "livingBack" in background:
        if (back := background.pop("livingBack")) != "none":
            background["livingOut"] = back
        yield "livingBack became livingOut"
    for castle in CASTLES:
        for pit in PITS:
            shape = background.get(f"castlePitShape{pit}{castle}")
            keys = (f"castlePit{pit}_{room + 1}{castle}" for room in range(MAX_ROOMS))
            if shape and (missing := [key for key in keys if key not in background]):
                background |= dict.fromkeys(missing, shape)
                yield "a castle's pit shape was given to each room that had none"
    if background.get("cauldronFumes") == "auto":
        background["cauldronFumes"] = "simple"
        yield 'cauldronFumes "auto" became "simple"'


def _cross_things(holder: Json) -> list[str]:
    older, things = holder.get("crossThings"), holder.get("things")
    # Where both lists hold things, neither is dropped: the older one stays as it is, unread.
    if not isinstance(older, list) or (older and isinstance(things, list) and things and things != older):
        return []
    holder["things"] = holder.pop("crossThings") or things or []
    return ["crossThings became things"]


def _default_world() -> Json:
    def key(name: str) -> str:
        return "{},{}".format(*square_position(name))

    cells = {
        key(name): {
            "kind": kind,
            **spell_ways(kind, ways.split()),
            **default_map.CROSSINGS.get(name, {}),
            "things": [],
        }
        for name, (kind, ways) in default_map.SQUARES.items()
    }
    for name, kind, settings in default_map.things():
        cells[key(name)]["things"].append({"kind": kind, **settings})
    return {
        "cols": default_map.COLS,
        "rows": default_map.ROWS,
        "start": key(default_map.START),
        "cells": cells,
    }
