"""What a player does to the things of the shown place in the old game's designer.

Each edit takes a document and gives the bare state that the game would save after loading it and making the
edit. A thing keeps the keys that the game doesn't know, and so does its copy.
"""

import random

from .doors import far_end, twin_of
from .events import PickUp, PutDown
from .loading import clone, reopen
from .old_game import carry_out, offered
from .places import background_wins, home_square, place_key, show_square, shown_things, switch_world, worlds


def go_to(document, square, world_id=None):
    """Show a square, of this world or another, to edit its things."""
    state = reopen(document)
    switch_world(state, world_id or state["world"].get("id"))
    show_square(state, square)
    return state


def delete(document, index):
    """Delete a thing. A linked passage's twin goes with it."""
    state = reopen(document)
    thing = shown_things(state).pop(index)
    if thing["kind"] == "passage" and (twin := twin_of(state, thing)):
        there = far_end(state, thing["dest"])
        for things in (there, shown_things(state)):
            things[:] = [other for other in things if other != twin]
    return _kept(state)


def reorder(document, index, to):
    """Give a thing another position in its list."""
    state = reopen(document)
    shown_things(state).insert(to, shown_things(state).pop(index))
    return _kept(state)


def drag(document, index, x, z):
    """Move a thing within its place."""
    state = reopen(document)
    shown_things(state)[index].update(x=x, z=z)
    return _kept(state)


def move(document, index, square, world_id=None):
    """Move a thing, with all its keys, to the end of a square's things. That square is then shown."""
    state = reopen(document)
    thing = shown_things(state).pop(index)
    state = go_to(_kept(state), square, world_id)
    state["background"].setdefault("things", []).append(thing)
    return _kept(state)


def duplicate(document, index):
    """Append a copy of a thing, a little to its right. The copy has no `uid` and is linked to no passage."""
    state = reopen(document)
    copy = {k: v for k, v in clone(shown_things(state)[index]).items() if k not in ("uid", "dest", "twin")}
    shown_things(state).append(copy | {"x": copy.get("x", 0) + 40})
    return _kept(state)


def carry(document, index, square, world_id=None):
    """Take a carriable thing to a square in the backpack, which loses its `uid` and `seed` but no other key."""
    state, rng = reopen(document), random.Random(index)
    if PickUp(index) not in offered(state):
        raise ValueError(f"thing {index} cannot be picked up")
    carry_out(state, PickUp(index), rng)
    state = go_to(state, square, world_id)
    carry_out(state, PutDown(len(state["backpack"]) - 1), rng)
    return state


def cut(document, index):
    """Cut a plant with the sword. It waits under its kind of place, with its index and the time."""
    state = reopen(document)
    entry = {"thing": shown_things(state).pop(index), "i": index, "when": {"t": 1, "g": 1}}
    state["background"].setdefault("cutThings", {}).setdefault(place_key(state), []).append(entry)
    return _kept_with_cuts(state)


def regrow(document):
    """Let the cut plants of the shown place grow back."""
    state = reopen(document)
    for entry in sorted(state["background"]["cutThings"].pop(place_key(state)), key=lambda entry: entry["i"]):
        state["background"].setdefault("things", []).insert(entry["i"], entry["thing"])
    return _kept_with_cuts(state)


def edited(document, seed, count=6):
    """The state after up to `count` random edits, each at a square of any world that has things."""
    state, rng = reopen(document), random.Random(seed)
    for _ in range(count):
        squares = {
            (square, name): cell for name, w in worlds(state).items() for square, cell in w["cells"].items()
        }
        if not (furnished := [place for place, cell in squares.items() if cell.get("things")]):
            break
        state = go_to(state, *rng.choice(furnished))
        indexes = range(len(state["world"]["cells"][home_square(state)]["things"]))
        edit, *arguments = rng.choice(
            [
                (delete,),
                (duplicate,),
                (reorder, rng.choice(indexes)),
                (drag, rng.randint(-400, 400), rng.randint(250, 400)),
                (move, *rng.choice(list(squares))),
            ]
        )
        state = edit(state, rng.choice(indexes), *arguments)
    return state


def _kept(state):
    background_wins(state)
    return state


def _kept_with_cuts(state):
    if square := home_square(state):
        state["world"]["cells"][square]["cutThings"] = clone(state["background"]["cutThings"])
    return _kept(state)
