"""A square of any kind, with all that lies inside it."""

from gamestate import Symbol
from gamestate.dressup.layout.castles import add_castle, castle_name
from gamestate.dressup.layout.plan import Part, Plan
from gamestate.dressup.layout.settings import SQUARES
from gamestate.dressup.layout.tree_houses import add_tree_houses
from gamestate.dressup.roles import Role
from gamestate.dressup.templates import place_template
from gamestate.dressup.vocabulary import MAX_TENTS


def add_place(plan: Plan, id: Symbol, kind: str, number: int | str = "") -> Part:
    """Plan a place of a kind, without its insides."""
    return plan.add(id, place_template(kind), Role(kind, number=number), SQUARES.get(kind))


def add_square(plan: Plan, id: Symbol, kind: str) -> Part:
    """Plan a square and its insides. Its ways to other squares are left to the caller."""
    square = add_place(plan, id, kind)
    if kind == "campsite":
        _add_tents(plan, square)
    elif kind == "treehouse":
        add_tree_houses(plan, square)
    elif kind == "castle":
        castle = square.settings["castle"] = add_castle(plan, id, castle_name(plan.choices))
        square.way("in", castle.child("room", 1))
    _add_insides(plan, square, square)
    return square


def _add_insides(plan: Plan, square: Part, outside: Part) -> None:
    for kind, row in plan.insides.within(outside.role.part, square.layout.get("center", False)).items():
        # The cave's room alone has an address under another inside, as it was published.
        inside = add_place(
            plan, outside.id.child("room") if kind == "caveroom" else square.id.child(kind), kind
        )
        outside.way(row.way_in, inside.id)
        inside.way(row.way_out, outside.id)
        _add_insides(plan, square, inside)


def _add_tents(plan: Plan, site: Part) -> None:
    for number in range(1, MAX_TENTS + 1):
        id, is_pitched = site.id.child("tent", number), number <= site.layout["tents"]
        if is_pitched or plan.has(id):
            add_place(plan, id, "tent", number).way("out", site.id)
        if is_pitched:
            site.way(f"tent {number}", id)
