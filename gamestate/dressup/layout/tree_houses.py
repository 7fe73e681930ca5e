"""A tree's houses, with the bridges, ladders and hatches between them."""

from gamestate import Door, Symbol
from gamestate.dressup.layout.plan import Part, Plan
from gamestate.dressup.roles import Role
from gamestate.dressup.templates import FIXTURES, place_template
from gamestate.dressup.vocabulary import MAX_HOUSES

_BRIDGES = ((3, 4), (1, 2), (5, 6), (1, 4), (3, 2))
_BELOW = {1: 5, 2: 6, 3: 1, 4: 2}


def add_tree_houses(plan: Plan, tree: Part) -> None:
    numbers = range(1, tree.layout["houses"] + 1)
    houses = {number: add_tree_room(plan, tree.id.child("house", number), number) for number in numbers}
    top = add_tree_room(plan, tree.id.child("top"), "top")
    for number, house in houses.items():
        tree.way(f"house {number}", house.id)
    tree.way("top", top.id)
    for number in range(numbers.stop, MAX_HOUSES + 1):
        if plan.has(id := tree.id.child("house", number)):
            add_tree_room(plan, id, number).way("out", tree.id)

    bridges = [pair for pair in _BRIDGES if max(pair) in houses][: tree.layout["bridges"]]
    for one, other in bridges:
        houses[one].way(f"bridge {other}", houses[other].id)
        houses[other].way(f"bridge {one}", houses[one].id)
    for number in numbers[: tree.layout["ladders"]]:
        below = houses.get(_BELOW.get(number, 0), tree)
        _add_ladder(below, f"ladder {number}" if below is tree else "up", houses[number])
    _add_ladder(houses.get(4) or houses.get(2) or houses[1], "up", top)

    # A house with no route to the ground gets a plain way out, so that nobody is stuck in it.
    grounded = {tree.id}
    for _ in houses:
        grounded |= {h.id for h in houses.values() if any(to in grounded for to, _ in h.ways.values())}
    for house in houses.values():
        if house.id not in grounded:
            house.way("out", tree.id)


def add_tree_room(plan: Plan, id: Symbol, number: int | str) -> Part:
    """Put a numbered house, or the "top" room, at an address, with its hatch."""
    role = Role("treetop") if number == "top" else Role("treeroom", number=number)
    room = plan.add(id, place_template(role.part), role)
    plan.add(id.child("hatch"), "hatch", Role("hatch", number=number), FIXTURES["hatch"], at=id)
    return room


def _add_ladder(below: Part, dir: str, above: Part) -> None:
    hatch = Door(above.id.child("hatch"))
    below.way(dir, above.id, hatch)
    above.way("down", below.id, hatch)
