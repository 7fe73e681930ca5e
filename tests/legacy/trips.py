"""The back control. Its trips are not saved, so the caller keeps them."""

from .first_visits import furnish
from .loading import load
from .places import NUMBERED_BY, background_wins, show, stand, switch_world
from .settings import read


def trip_from(state):
    """What the game notes as the player leaves the shown place."""
    kind = read(state, "kind")
    number = read(state, NUMBERED_BY[kind]) if kind in NUMBERED_BY else None
    spot = read(state, "figX"), read(state, "figY")
    return state["world"].get("id"), state["world"].get("at"), kind, number, spot


def go_back(document, trip):
    """The state after the back control. It shows the place again, and undoes nothing else."""
    state, (world_id, square, kind, number, spot) = load(document), trip
    switch_world(state, world_id)
    show(state, kind, number, square)
    stand(state, *spot)
    furnish(state)
    background_wins(state)
    return state
