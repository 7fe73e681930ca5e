"""What the page shows, as plain data. A move is labelled from its event's name and fields, so new ones need no code."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import gamestate as gs
from gamestate import Event, Leave, Step, Symbol, World
from gamestate.dressup import Dir, square_name, square_position

REACH = 2  # squares that the map shows on each side
COMPASS = frozenset(Dir)
_POINTS = {"N": "north", "E": "east", "S": "south", "W": "west"}
_LINKS = ("on", "onto", "in", "into", "to", "with", "from", "at")
_STATES = {
    "on": ("off", "on"),
    "open": ("shut", "open"),
    "lit": ("dark", "lit"),
    "hidden": ("in sight", "hidden"),
}


def describe(world: World, events: Sequence[Event]) -> dict[str, Any]:
    here, me = world.friend.at, world.friend.id
    square = _square_around(world, here)
    in_sight = [
        id for id in world.contents(here) if id != me and world.setting(id, "hidden", False) is not True
    ]
    return {
        "place": _sentence(_sort(world, here)),
        "where": ", ".join(_plain(f"{id.kind} {id.name or ''}") for id in reversed(_path(here))),
        "things": _counted(world, in_sight),
        "carried": _counted(world, world.contents(me)),
        "map": list(_squares(world, square)) if square else [],
        "isIndoors": square != here,
        "moves": [_move(world, event, square == here) for event in events],
    }


def news(step: Step) -> Iterator[str]:
    """A sentence for each thing that a step has switched, opened or moved."""
    world = step.after
    for change in step.changes:
        if change.address not in world.instances or change.address == step.actor:
            continue
        if change.name in _STATES and type(change.new) is bool and not change.is_bookkeeping:
            yield _sentence(f"{_name(world, change.address)} is {_STATES[change.name][change.new]}.")
        elif isinstance(getattr(change.new, "where", change.new), gs.Carried):  # moved there, or made there
            yield f"You have {_name(world, change.address)}."


def _move(world: World, event: Event, is_on_map: bool) -> dict[str, Any]:
    move = {"event": json.dumps(gs.message_to_json(event)), "isWay": isinstance(event, Leave)}
    if not isinstance(event, Leave):
        return move | {"label": _sentence(_phrase(world, event))}
    is_compass = event.dir in COMPASS
    way = "-".join(map(_POINTS.__getitem__, event.dir)) if is_compass else _plain(event.dir)
    to = world.leads(event.place, event.dir)
    return move | {
        "label": f"Go {way}" if is_compass or way in ("in", "out", "up", "down") else _sentence(way),
        "to": _sort(world, to) if to else "",
        "point": event.dir if is_compass and is_on_map else None,
    }


def _phrase(world: World, event: Event) -> str:
    """Gives "put rock 1 on plate 2", for `PutOn(plate, thing)` or for `Put(thing, on)`."""
    verb = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(event).__name__).lower().split()
    names = sorted(event.__struct_fields__, key=lambda name: name != "thing")
    fields = {name: value for name in names if (value := getattr(event, name)) is not None}
    verb += ["into"] * isinstance(event, gs.Fall)
    link = verb.pop() if len(fields) > 1 and len(verb) > 1 and verb[-1] in _LINKS else "on"
    parts: list[str] = []
    for name, value in fields.items():
        if parts and isinstance(value, Symbol):
            parts.append(name if name in _LINKS else link)
        parts.append(_name(world, value) if isinstance(value, Symbol) else _plain(str(value)))
    repeats = len(verb) > 1 and parts and parts[0].split()[:1] == verb[-1:]  # as in `OpenChest(chest)`
    return " ".join(verb[: -1 if repeats else None] + parts)


def _squares(world: World, centre: Symbol) -> Iterator[dict[str, Any]]:
    col, row = square_position(centre)
    for y in range(max(0, row - REACH), row + REACH + 1):
        for x in range(max(0, col - REACH), col + REACH + 1):
            name = square_name(x, y)
            if (id := (centre.owner or centre).child("square", name)) in world.places:
                ways = [dir for dir in Dir if world.leads(id, dir)]
                yield {"x": x - col, "y": y - row, "name": name, "kind": _sort(world, id), "ways": ways}


def _square_around(world: World, place: Symbol) -> Symbol | None:
    for id in reversed(_path(place)):
        with suppress(ValueError):
            if id.kind == "square" and id in world.places and square_position(id):
                return id
    return None


def _path(place: Symbol) -> list[Symbol]:
    return [*_path(place.owner), place] if place.owner else [place]


def _counted(world: World, things: Sequence[Symbol]) -> list[str]:
    counts = Counter(f"{_sort(world, thing)}{_state(world, thing)}" for thing in things)
    return [f"{name} × {count}" if count > 1 else name for name, count in counts.items()]


def _state(world: World, thing: Symbol) -> str:
    values = {name: world.setting(thing, name, None) for name in ("on", "open", "lit")}
    states = "".join(f", {_STATES[name][value]}" for name, value in values.items() if type(value) is bool)
    return states + (f", shows {wants}" if (wants := world.setting(thing, "wants", "any")) != "any" else "")


def _name(world: World, thing: Symbol) -> str:
    """Such as "red lever L". A thing from another place says which, since each place numbers its own."""
    if thing not in world:
        return str(thing)
    name = f"{_sort(world, thing)} {thing.name or ''}".strip()
    home = next((id for id in reversed(_path(thing)) if id in world.places), world.friend.at)
    return name if home == world.friend.at else f"{name} (from {home.name or home.kind})"


def _sort(world: World, id: Symbol) -> str:
    """The last word of a template: "trap" for `place(castleroom)(style(trap))`. An item says what it is."""
    template = Symbol(world[id].template)
    word = _plain(str(world.setting(id, "what", None) or template.name or template.kind))
    return re.sub(r"(?<=[a-z]{4})(room|forest|path|\d)$", r" \1", word) if id in world.places else word


def _plain(text: str) -> str:
    return re.sub(r"[_()\s]+", " ", text).strip()


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip()
