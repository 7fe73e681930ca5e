"""Addresses in the default world, and short ways to play it."""

from gamestate import Fall, Go, Leave, Pull, Symbol
from gamestate.dressup import default_world, rules


def square(name):
    return Symbol(f"world(start)(square({name}))")


CASTLE = square("E4").child("castle", "N")
TRAP = CASTLE.child("room", 3)
TREE = square("E2")


def standing_in(place, *commands):
    return default_world().apply(Go(place), *commands)


def play(world, *events):
    """The world after these events. A text stands for leaving the friend's place that way."""
    for event in events:
        world = rules.step(world, Leave(world.friend.at, event) if isinstance(event, str) else event).after
    return world


def places_reached(world):
    """Every place that moves lead to, each tried as it is first found and after one pull there."""
    found, waiting = {world.friend.at}, [world]
    while waiting:
        here = waiting.pop()
        pulled = [step.after for step in rules.steps(here) if isinstance(step.event, Pull)]
        for step in (step for start in (here, *pulled) for step in rules.steps(start)):
            if isinstance(step.event, Leave | Fall) and step.after.friend.at not in found:
                found.add(step.after.friend.at)
                waiting.append(step.after)
    return found
