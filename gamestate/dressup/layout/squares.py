"""A square of any kind, with all that lies inside it."""

from typing import Any

from gamestate import Symbol
from gamestate.dressup.layout.castles import add_castle
from gamestate.dressup.layout.plan import Part, Plan, Role
from gamestate.dressup.layout.tree_houses import TREE, add_tree_houses
from gamestate.dressup.templates import place_template

MAX_TENTS = 3

_DEFAULTS: dict[str, dict[str, Any]] = {"treehouse": TREE, "campsite": {"tents": 2}, "hut": {"center": False}}
_ONE_INSIDE = {"house": "livingroom", "witch": "witchroom", "clearing": "healerroom", "lake": "underwater"}


def add_place(plan: Plan, id: Symbol, kind: str, number: int | str = "") -> Part:
    """Plan a place of a kind, without its insides."""
    return plan.add(id, place_template(kind), Role(kind, number=number), _DEFAULTS.get(kind))


def add_square(plan: Plan, id: Symbol, kind: str) -> Part:
    """Plan a square and its insides. Its ways to other squares are left to the caller."""
    square = add_place(plan, id, kind)
    if kind in _ONE_INSIDE:
        _add_inside(plan, square, "in", id.child(_ONE_INSIDE[kind]), _ONE_INSIDE[kind])
    elif kind == "waterfall":
        cave = _add_inside(plan, square, "in", id.child("cave"), "cave")
        _add_inside(plan, cave, "in", cave.id.child("room"), "caveroom")
    elif kind == "campsite":
        for number in range(1, square.settings["tents"] + 1):
            _add_inside(plan, square, f"tent {number}", id.child("tent", number), "tent", number)
    elif kind == "hut":
        _add_hut(plan, square)
    elif kind == "treehouse":
        add_tree_houses(plan, square)
    elif kind == "castle":
        castle = square.settings["castle"] = add_castle(plan, id, castle_name(plan))
        square.way("in", castle.child("room", 1))
    return square


def castle_name(plan: Plan) -> str:
    """Which castle the plan's square shows: N, M or D."""
    return str(plan.choices(Role("castle")).get("castle_name", "N"))


def _add_inside(plan: Plan, outside: Part, dir: str, id: Symbol, kind: str, number: int | str = "") -> Part:
    inside = add_place(plan, id, kind, number)
    outside.way(dir, id)
    inside.way("out", outside.id)
    return inside


def _add_hut(plan: Plan, hut: Part) -> None:
    def add(outside: Part, dir: str, kind: str) -> Part:
        return _add_inside(plan, outside, dir, hut.id.child(kind), kind)

    if hut.settings["center"]:
        hub = add(hut, "in", "hutcenter")
        add(hub, "room", "hutroom")
    else:
        hub = add(hut, "in", "hutroom")
        add(hut, "center", "hutcenter")
    add(hub, "bed", "hutbed")
    add(hub, "potion", "hutpotion")
