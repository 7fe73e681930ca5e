"""Random makes, moves and removals over every shape of reference, against plain dicts."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

import gamestate as gs
from gamestate import Cascade, Ref, Symbol, Template


class Mark(NamedTuple):
    turn: int
    by: "Ref[Node] | None"


@dataclass
class Tree:
    owner: "Ref[Node] | None"
    branches: "list[Tree]"


@dataclass
class Order:
    giver: "Ref[Node] | None"


@dataclass
class Escort(Order):
    wards: "list[Ref[Node]]"


@dataclass
class Rest:
    turns: int


class Node(Template):
    optional: "Ref[Node] | None" = None
    items: "list[Ref[Node]]" = []
    slots: "list[Ref[Node] | None]" = []
    members: "set[Ref[Node]]" = set()
    keys: "dict[Ref[Node], int]" = {}
    values: "dict[str, Ref[Node]]" = {}
    groups: "dict[str, list[Ref[Node]]]" = {}
    mark: Mark = Mark(0, None)
    tree: Tree | None = None
    orders: list[Order] = []
    plans: list[Escort | Rest] = []
    parent: "Cascade[Node] | None" = None
    parts: "list[Cascade[Node]]" = []
    needed: "Ref[Node] | int" = 0
    pairs: "list[tuple[Ref[Node], int]]" = []
    free: Symbol | None = None


def some(*ids):
    return [id for id in ids if id]


# Each field's value from two targets, of which a removed one is None.
SHAPES = {
    "optional": lambda a, b: a,
    "items": lambda a, b: some(a, b, a),
    "slots": lambda a, b: [a, b],
    "members": lambda a, b: set(some(a, b)),
    "keys": lambda a, b: dict.fromkeys(some(a, b), 1),
    "values": lambda a, b: {key: id for key, id in (("a", a), ("b", b)) if id},
    "groups": lambda a, b: {"type": some(a), "b": some(a, b)},
    "mark": lambda a, b: Mark(1, a),
    "tree": lambda a, b: Tree(a, [Tree(None, [Tree(b, [])])]),
    "orders": lambda a, b: [Order(a), Escort(b, some(a, b))],
    "plans": lambda a, b: [Rest(1), Escort(a, some(b))],
    "parent": lambda a, b: a,
    "parts": lambda a, b: [a],
    "needed": lambda a, b: a,
    "pairs": lambda a, b: [(a, 1)],
    "free": lambda a, b: a,
}
FIELD = Symbol("field")


class Do(gs.Event):
    number: int


class Model:
    def __init__(self):
        self.holders, self.links = {}, {}  # by id; by id and field

    def naming(self, gone, *names):
        return {id for (id, name), (a, _) in self.links.items() if name in names and a in gone}

    def remove(self, id, contents):
        """Whether it is allowed."""
        gone = {id}
        while (
            more := (
                self.naming(gone, "parent", "parts") | {k for k, at in self.holders.items() if at in gone}
            )
            - gone
        ):
            gone |= more
        if self.naming(gone, "needed", "pairs") - gone or (id in self.holders.values() and not contents):
            return False
        self.holders = {key: at for key, at in self.holders.items() if key not in gone}
        self.links = {
            (key, name): [None if target in gone and name != "free" else target for target in targets]
            for (key, name), targets in self.links.items()
            if key not in gone
        }
        return True

    def nodes(self):
        nodes = {id: Node() for id in self.holders}
        for (id, name), targets in self.links.items():
            setattr(nodes[id], name, SHAPES[name](*targets))
        return nodes


def command_for(model, world, new, action, numbers):
    """A command, and whether the model has taken it."""
    ids = sorted(model.holders) or [new]
    id, a, b = (ids[number % len(ids)] for number in numbers)
    if action == "make" or not model.holders:
        model.holders[new], model.links[new, "parent"] = FIELD, (a if numbers[0] % 2 else new, b)
        return gs.Make(Node(parent=model.links[new, "parent"][0]), at=FIELD, id=new), True
    if action in SHAPES:
        model.links[id, action] = a, b
        return gs.Set(id, action, SHAPES[action](a, b)), True
    if action == "move":
        with suppress(gs.WorldError):  # into itself
            world.apply(move := gs.Move(id, gs.Placed(a)))
            model.holders[id] = a
            return move, True
        return gs.Say(""), True
    return gs.Remove(id, contents=action == "remove all"), model.remove(id, action == "remove all")


ACTIONS = st.sampled_from([*SHAPES, *["make", "move"] * 2, *["remove", "remove all"] * 2])


@settings(max_examples=40)
@given(st.lists(st.tuples(ACTIONS, st.tuples(*[st.integers(0, 11)] * 3)), min_size=20, max_size=40))
def test_no_reference_dangles_undo_restores_and_a_bare_save_behaves_the_same(plan):
    b, rules, model, commands = gs.WorldBuilder(seed=1), gs.Rules(), Model(), []
    b.template(Node)
    b.place(FIELD, "room")
    rules.on(Do)(lambda world, g, e: [commands[e.number]])
    store = gs.Store(b.build(), rules)
    for number, (action, numbers) in enumerate([("make", (0, 0, 0))] * 4 + plan):
        before = store.world
        command, is_allowed = command_for(model, before, Symbol(f"node({number + 1})"), action, numbers)
        commands.append(command)
        try:
            after = store.dispatch(Do(number)).after
        except gs.RuleError as error:
            assert not is_allowed and type(error.__cause__) is gs.WorldError and store.world is before
            continue
        assert is_allowed and after.check() == []
        assert {node.id: node for node in after.all(Node)} == model.nodes()
        assert gs.loads(gs.dumps(before)).apply(command) == after
        assert (store.undo(), store.redo()) == (before, after)
    assert gs.from_json(gs.to_json(store.world)) == store.world
    assert gs.replay(store.trace(), rules) is None
