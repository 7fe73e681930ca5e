"""Plain builders of legacy saves. They write only what is asked for; the rest is left to its default."""

from .loading import clone
from .places import CROSSINGS, DIRECTIONS, position, show, show_square
from .settings import ROCK_TONES


def thing(kind, **fields):
    return {"kind": kind, "x": 0, "z": 350, "seed": 21, "size": 100, "mirror": False} | fields


def lever(*works, **fields):
    defaults = {"on": False, "works": list(works), "does": "doors", "rock": ROCK_TONES[0], "knob": "auto"}
    return thing("lever", **defaults | fields)


def trapdoor(uid=None, **fields):
    named = {"uid": uid} if uid else {}
    return thing("trapdoor", **named | {"open": False, "shape": "circle", "spikes": True} | fields)


def passage(**fields):
    return thing("passage", **{"style": "arch", "to": "cave"} | fields)


def plate(switch="hold", wants="any", **fields):
    return thing("plate", **{"z": 200, "switch": switch, "wants": wants} | fields)


def chest(gives=None, **fields):
    gift = {"gives": gives} if gives else {}
    return thing("chest", **{"z": 100, "open": False, "treasure": "gold"} | gift | fields)


def carried(name, **looks):
    """A backpack entry: from the floor if it has `looks`, and otherwise from a chest."""
    source = {"from": "floor", "t": looks} if looks else {"from": "chest"}
    return {"id": name, "got": 1793000000000} | source


def fallen_rock(pit, order=1, moved=0, **fields):
    """A boulder that fell into a pit such as "N:3:0", and has since been moved sideways by `moved`."""
    x = 162 if pit.endswith("1") else -162
    landed = {"x": x + moved, "z": 332, "seed": 35 + int(pit[-1]), "size": 220, "tone": ROCK_TONES[0]}
    return thing("rock", **landed | {"fallen": order, "pit": pit, "px": x, "pz": 332, "prad": 76} | fields)


def cell(kind, ways=(), things=(), **fields):
    if kind in CROSSINGS:
        exits = {f"cross{d}": d in ways for d in DIRECTIONS} | {"crossFloor": "#76843a", "crossBack": "sky"}
    else:
        exits = {"ways": [d for d in DIRECTIONS if d in ways]}
    return {"kind": kind} | exits | {"things": list(things)} | fields


def world(cells, **fields):
    """A world just big enough for `cells`, which starts at the first of them."""
    cols, rows = (max(axis) + 1 for axis in zip(*map(position, cells), strict=True))
    return {
        "cols": cols,
        "rows": rows,
        "start": next(iter(cells)),
        "cells": cells,
        "id": "w1",
        "name": "start",
    } | fields


def save(here, at=None, inside=None, settings=(), away=()):
    """A bare state with the player in world `here`, at its start or `at`.

    `inside` is a (kind, number) to enter from that square, and `away` lists the other worlds.
    """
    state = {
        "world": here,
        "worldsAway": {other["id"]: other | {"tpl": {}, "applied": None} for other in away},
        "worldTemplates": {},
        "person": {"id": "p1", "name": "", "template": False, "from": None},
        "peopleAway": {},
        "scripts": {"on": False, "common": None, "rooms": {}},
        "background": {"kind": "none", "figX": 0, "figY": 0, "things": []} | dict(settings),
    }
    state = clone(state)
    show_square(state, at or here["start"])
    if inside:
        show(state, *inside)
    return state


def castle_settings(rooms, castle="N"):
    kinds = {f"castleRoom{n}{castle}": kind for n, kind in enumerate(rooms, 1)}
    return {"castle": castle, f"castleRooms{castle}": len(rooms)} | kinds


def in_castle(rooms, room, settings=(), things=(), castle="N", **cell_fields):
    """A world of one castle square, with the player in `room` (0 is outside) among `things`."""
    off = {"off": {f"castleroom:{castle}:{room}": list(things)}} if things else {}
    here = world({"0,0": cell("castle", **cell_fields)}, **off)
    inside = ("castleroom", room) if room else None
    return save(here, inside=inside, settings=castle_settings(rooms, castle) | dict(settings))


def in_tree(house, settings=(), **cell_fields):
    """A world of one tree house square, with the player in `house` (0 is the top, None the ground)."""
    inside = None if house is None else ("treeroom", house) if house else ("treetop", None)
    return save(world({"0,0": cell("treehouse", **cell_fields)}), inside=inside, settings=settings)


def containers(state):
    """The state in each of the documents that the game has written, by name."""
    head, saved = {"app": "dress-up", "version": 1}, "2026-10-24T17:05:09.120Z"
    return {
        "browser": state,
        "file": head | {"extra": {"saved": saved, "game": "0.0.429"}, "state": state},
        "early file": head | {"saved": saved, "state": state},
        "picture": head | {"state": state},
    }
