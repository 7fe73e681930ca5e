"""Strict comparison of two legacy states, apart from what the game draws at random or reads from the clock."""

from .backpack import THING_SEEDS, entries
from .loading import clone
from .old_game import SEEDS, boulder
from .places import home_square, place_key, shown_things
from .rules import PITS, pit_name
from .settings import read, room_suffix

DRAWN = "<drawn>"
UNMODELLED = ("crossLive", "holeLive", "stairsLive")


def differences(left, right, path="$"):
    """A line for each JSON path at which two values differ. 1, 1.0 and True all do; key order doesn't."""
    if type(left) is not type(right):
        return [f"{path}: {left!r} != {right!r}"]
    if isinstance(left, dict):
        found = [f"{path}.{key}: {left[key]!r} only on the left" for key in left if key not in right]
        found += [f"{path}.{key}: {right[key]!r} only on the right" for key in right if key not in left]
        shared = (key for key in left if key in right)
        return found + [
            line for key in shared for line in differences(left[key], right[key], f"{path}.{key}")
        ]
    if isinstance(left, list) and len(left) == len(right):
        pairs = enumerate(zip(left, right, strict=True))
        return [line for i, (a, b) in pairs for line in differences(a, b, f"{path}[{i}]")]
    return [] if repr(left) == repr(right) else [f"{path}: {left!r} != {right!r}"]


def mask(after, before, ignore=UNMODELLED):
    """A copy of `after` with DRAWN for each value drawn in the one event since `before`.

    Only a seed in range that has changed is masked, with the copies that agree with it, so a seed that is
    lost, disturbed, stale or inconsistent still shows. The `ignore` keys are left out of `background`.
    """
    after = clone(after)
    if _home(after) == _home(before):
        _mask_things(after, before)
    for entry in entries(after)[len(entries(before)) :]:
        if type(entry.get("got")) is int:
            entry["got"] = DRAWN
    if read(after, "kind") == "castleroom":
        room = room_suffix(after)
        for key in (f"castleLeverSeed{room}", *(f"castleBoulderSeed{pit}_{room}" for pit in PITS)):
            _mask_setting(after, before, key)
    for key in ignore:
        after["background"].pop(key, None)
    return after


def _home(state):
    return state["world"].get("id"), home_square(state) or place_key(state)


def _is_seed(value):
    return type(value) is int and value in SEEDS


def _mask_setting(after, before, key):
    seed, world = read(after, key), after["world"]
    own = world["cells"].get(world.get("applied"), {}).get("own", {})
    # On a move, the value that the new one replaced may have been the global one, or that square's own.
    earlier = [before["background"], before["world"].get("tpl", {})]
    for old_world in (before["world"], *before.get("worldsAway", {}).values()):
        earlier.append(old_world["cells"].get(world.get("applied"), {}).get("own", {}))
    if _is_seed(seed) and all(holder.get(key) != seed for holder in earlier):
        for holder in (after["background"], own):
            if holder.get(key) == seed:
                holder[key] = DRAWN


def _mask_things(after, before):
    world, square = after["world"], home_square(after)
    home = (
        world["cells"][square].get("things", []) if square else world.get("off", {}).get(place_key(after), [])
    )
    old = shown_things(before)
    for i, (thing, copy) in enumerate(zip(shown_things(after), home, strict=False)):
        if i >= len(old) and len(entries(after)) < len(entries(before)):
            keys = ["seed"] if type(thing.get("seed")) is int and thing["seed"] in THING_SEEDS else []
        elif i >= len(old):
            keys = _drawn_for_boulder(after, thing)
        else:
            seed = thing.get("rockSeed")
            keys = ["rockSeed"] if _is_seed(seed) and all(seed != t.get("rockSeed") for t in old) else []
        for key in keys:
            if not differences(thing[key], copy.get(key)):
                thing[key] = copy[key] = DRAWN


def _drawn_for_boulder(state, rock):
    room = room_suffix(state)
    for pit in PITS:
        seed = read(state, f"castleBoulderSeed{pit}_{room}")
        if rock.get("pit") == pit_name(state, pit) and _is_seed(seed):
            expected = boulder(state, pit, seed)
            drawn = ["seed", "tone"] if read(state, f"castleBoulderTone{room}") == "surprise" else ["seed"]
            return [key for key in drawn if not differences(rock.get(key), expected[key])]
    return []
