"""Saves that the game changes as it loads them, each beside the state that it makes of them.

Both sides are written out, not computed by `load`. Three upgrades are missing because their details are not
known: the rescaling of `figSize`, the foam marker, and the replacing of an untouched early default world.
"""

from .loading import OLD_ROOMS
from .saves import cell, save, thing, world

ROCK, PINE = thing("rock", tone="#6f8a94"), thing("pine", tiers=4)


def _crossing(things=(), **settings):
    return save(
        world({"0,0": cell("crossing", ["E"], things), "1,0": cell("forest", ["W"])}), settings=settings
    )


def _changed(state, background=(), cells=(), without=()):
    state["background"].update(background)
    for square, members in dict(cells).items():
        state["world"]["cells"][square].update(members)
    for key in without:
        del state["world"][key]
    return state


def older_forms():
    """(old state, upgraded state) by name."""
    renamed = _crossing([ROCK])
    for holder in (renamed["background"], renamed["world"]["cells"]["0,0"]):
        holder["crossThings"] = holder.pop("things")
    shapes = {"castlePitShape2M": "triangle", "castlePit2_4M": "square"}
    filled = {f"castlePit2_{n}M": "triangle" for n in range(1, 14)} | shapes
    pairs = {
        "crossThings": (renamed, _crossing([ROCK])),
        "things as a count of toys": (_changed(_crossing(), {"things": 7}), _crossing(toys=7)),
        "things as a count, beside toys": (_changed(_crossing(toys=2), {"things": 7}), _crossing(toys=2)),
        "room beside inside": (_crossing(room="books", inside=1), _crossing(room="books", inside=1)),
        "livingBack": (_crossing(livingBack="lake", livingOut="house"), _crossing(livingOut="lake")),
        "livingBack none": (_crossing(livingBack="none", livingOut="sea"), _crossing(livingOut="sea")),
        "castlePitShape": (_crossing(**shapes), _crossing(**filled)),
        "cauldronFumes": (_crossing(cauldronFumes="auto"), _crossing(cauldronFumes="simple")),
    }
    for junk in (3, None, "rocks", {}):
        pairs[f"a cell's things as {junk!r}"] = (
            _changed(_crossing(), cells={"1,0": {"things": junk}}),
            _crossing(),
        )
    for number, room in enumerate(OLD_ROOMS, 1):
        pairs[f"room {room}"] = _crossing(room=room), _crossing(room=room, inside=number)
    return pairs


def unequal_copies():
    """(state whose two copies of the shown place differ, reconciled state) by name."""
    nowhere = ("at", "tpl", "applied")
    live = {"things": [PINE], "crossS": True}

    def indoors(things):
        return save(world({"0,0": cell("house")}, off={"livingroom": things}), inside=("livingroom", None))

    emptied = indoors([])
    emptied["world"]["off"] = {}
    return {
        "the square wins": (_changed(_crossing([ROCK]), live), _crossing([ROCK])),
        "off wins": (_changed(indoors([ROCK]), {"things": [PINE]}), indoors([ROCK])),
        "background wins over a square": (
            _changed(_crossing([ROCK]), live, without=nowhere),
            _changed(_crossing(), live, {"0,0": live}, nowhere),
        ),
        "background wins over off": (
            _changed(indoors([ROCK]), {"things": [PINE]}, without=nowhere),
            _changed(indoors([PINE]), without=nowhere),
        ),
        "background empties off": (
            _changed(indoors([ROCK]), {"things": []}, without=nowhere),
            _changed(emptied, without=nowhere),
        ),
    }
