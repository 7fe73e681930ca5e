"""What the old game does to older saves as it loads them."""

from collections.abc import Iterator

from gamestate.dressup.legacy import Json
from gamestate.dressup.legacy.maps import is_early_default, old_default_world
from gamestate.dressup.legacy.older import has_old_fumes, upgrade_settings
from gamestate.dressup.vocabulary import CASTLES, MAX_ROOMS, PITS

_OLD_ROOMS = ("bunks", "kitchen", "books", "lookout")


def upgrade(state: Json) -> list[str]:
    """Bring a state up to date, in place, and say what that changed."""
    done = [*_background(state.get("background", {})), *upgrade_settings(state)]
    if "cells" not in state.get("world", {}):
        state["world"] = old_default_world() | state.get("world", {})
        done.append("the save has no map, so it gets the default world")
    for world in (state["world"], *state.get("worldsAway", {}).values()):
        for cell in (*world["cells"].values(), *world.get("unreachable", ())):
            done += _cross_things(cell)
            if not isinstance(cell.get("things", []), list):
                cell["things"] = []
                done.append("a cell's things were not a list, and became an empty one")
    for things in (state.get("background", {}).get("things", ()), *lists_of_things(state)):
        for thing in filter(has_old_fumes, things):
            thing["fumes"] = "simple"
            done.append('a cauldron\'s fumes "auto" became "simple"')
    if is_early_default(state["world"]["cells"]):
        lost = sum(map(len, state["world"].get("off", {}).values()))
        done.append("an untouched early default world was replaced by the default world")
        if lost:
            done.append(f"things off the early world's map were dropped with it: {lost:,}")
        state["world"] = old_default_world()
    return list(dict.fromkeys(done))


def lists_of_things(state: Json) -> Iterator[list[Json]]:
    """Those of every world. The copy in `background` is left out."""
    for world in (state["world"], *state.get("worldsAway", {}).values()):
        yield from (
            cell.get("things", []) for cell in (*world["cells"].values(), *world.get("unreachable", ()))
        )
        yield from world.get("off", {}).values()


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
            background.setdefault("livingOut", back)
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
