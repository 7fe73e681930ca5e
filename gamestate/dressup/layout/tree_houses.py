"""A tree's houses, with the bridges, ladders and hatches between them."""

from gamestate import Door, Symbol
from gamestate.dressup.layout.plan import Part, Plan, Role
from gamestate.dressup.templates import FIXTURES, place_template

TREE = {"houses": 4, "bridges": 2, "ladders": 3}
MAX_HOUSES = 6

_BRIDGES = ((3, 4), (1, 2), (5, 6), (1, 4), (3, 2))
_BELOW = {1: 5, 2: 6, 3: 1, 4: 2}


def add_tree_houses(plan: Plan, tree: Part) -> None:
    numbers = range(1, tree.settings["houses"] + 1)
    houses = {number: add_tree_room(plan, tree.id.child("house", number), number) for number in numbers}
    top = add_tree_room(plan, tree.id.child("top"), "top")
    for number, house in houses.items():
        tree.way(f"house {number}", house.id)
    tree.way("top", top.id)

    bridges = [pair for pair in _BRIDGES if max(pair) in houses][: tree.settings["bridges"]]
    for one, other in bridges:
        houses[one].way(f"bridge {other}", houses[other].id)
        houses[other].way(f"bridge {one}", houses[one].id)
    for number in numbers[: tree.settings["ladders"]]:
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
