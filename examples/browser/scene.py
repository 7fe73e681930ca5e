"""What the page shows, as plain data. A move is labelled from its event's name and fields, so new ones need no code."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import gamestate as gs
from gamestate import Event, Leave, Step, Symbol, World
from gamestate.dressup import Dir
from gamestate.tools import enclosing_square, noun_of, phrase, squares_near

REACH = 2  # squares that the map shows on each side
COMPASS = frozenset(Dir)
_POINTS = {"N": "north", "E": "east", "S": "south", "W": "west"}
_STATES = {
    "on": ("off", "on"),
    "open": ("shut", "open"),
    "lit": ("dark", "lit"),
    "hidden": ("in sight", "hidden"),
}


def describe(world: World, events: Sequence[Event]) -> dict[str, Any]:
    here, me = world.friend.at, world.friend.id
    square = enclosing_square(world, here)
    in_sight = [
        id for id in world.contents(here) if id != me and world.setting(id, "hidden", False) is not True
    ]
    return {
        "place": _sentence(_noun(world, here)) or "Somewhere",
        "where": ", ".join(_plain(f"{id.kind} {id.name or ''}") for id in reversed(_path(here))),
        "things": _counted(world, in_sight),
        "carried": _counted(world, world.contents(me)),
        "map": list(_squares(world, square)) if square else [],
        "isIndoors": square != here,
        "moves": [_move(world, event, square == here) for event in events],
    }


def news(step: Step) -> Iterator[str]:
    """A sentence for each thing that a step has switched, opened or moved, and each way that came or went here."""
    world, here = step.after, step.after.friend.at
    for change in step.changes:
        if change.part == "way" and change.address == here and gs.ABSENT in (change.old, change.new):
            yield f"The way {_way_name(change.name)} is {'shut' if change.new is gs.ABSENT else 'open'}."
        if change.address not in world.instances or change.address == step.actor:
            continue
        if change.name == "hidden" and world.place_of(change.address) != here:
            continue
        if change.name in _STATES and type(change.new) is bool and not change.is_bookkeeping:
            yield _sentence(f"{_name(world, change.address)} is {_STATES[change.name][change.new]}.")
        elif isinstance(getattr(change.new, "where", change.new), gs.Carried):  # moved there, or made there
            yield f"You have {_name(world, change.address)}."


def _move(world: World, event: Event, is_on_map: bool) -> dict[str, Any]:
    move = {"event": json.dumps(gs.message_to_json(event)), "isWay": isinstance(event, Leave)}
    if not isinstance(event, Leave):
        return move | {"label": _sentence(_phrase(world, event))}
    is_compass, way = event.dir in COMPASS, _way_name(event.dir)
    to = world.leads(event.place, event.dir)
    return move | {
        "label": f"Go {way}" if is_compass or way in ("in", "out", "up", "down") else _sentence(way),
        "to": _noun(world, to) if to else "",
        "point": event.dir if is_compass and is_on_map else None,
    }


def _way_name(dir: str) -> str:
    return "-".join(_POINTS[letter] for letter in dir) if dir in COMPASS else _plain(dir)


def _phrase(world: World, event: Event) -> str:
    text = phrase(
        event, lambda value: _name(world, value) if isinstance(value, Symbol) else _plain(str(value))
    )
    return text.replace("fall", "fall into", 1) if isinstance(event, gs.Fall) else text


def _squares(world: World, centre: Symbol) -> Iterator[dict[str, Any]]:
    for (x, y), id in squares_near(world, centre, REACH, REACH).items():
        ways = [dir for dir in Dir if world.leads(id, dir)]
        yield {"x": x, "y": y, "name": id.name, "kind": _noun(world, id), "ways": ways}


def _path(place: Symbol) -> list[Symbol]:
    return [*_path(place.owner), place] if place.owner else [place]


def _counted(world: World, things: Sequence[Symbol]) -> list[str]:
    counts = Counter(f"{_noun(world, thing)}{_state(world, thing)}" for thing in things)
    return [f"{name} × {count}" if count > 1 else name for name, count in counts.items()]


def _state(world: World, thing: Symbol) -> str:
    values = {name: world.setting(thing, name, None) for name in ("on", "open", "lit")}
    states = "".join(f", {_STATES[name][value]}" for name, value in values.items() if type(value) is bool)
    return states + (f", shows {wants}" if (wants := world.setting(thing, "wants", "any")) != "any" else "")


def _name(world: World, thing: Symbol) -> str:
    """Such as "red lever L". A thing from another place says which, since each place numbers its own."""
    if thing not in world:
        return str(thing)
    noun = _noun(world, thing)
    if world.is_a(thing, "item"):  # "gold 3" would read as an amount
        near = [*world.contents(world.friend.id), *world.contents(world.friend.at)]
        has_twin = any(id != thing and _noun(world, id) == noun for id in near)
        return f"{noun} (no. {thing.name})" if has_twin else noun
    name = f"{noun} {thing.name or ''}".strip()
    home = next((id for id in reversed(_path(thing)) if id in world.places), world.friend.at)
    return name if home == world.friend.at else f"{name} (from {home.name or home.kind})"


def _noun(world: World, id: Symbol) -> str:
    """A place's kind is one word in its template, such as "livingroom", so it is split here."""
    word = _plain(noun_of(world, id))
    return re.sub(r"(?<=[a-z]{4})(room|forest|path|\d)$", r" \1", word) if id in world.places else word


def _plain(text: str) -> str:
    return re.sub(r"[_()\s]+", " ", text).strip()


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip()
