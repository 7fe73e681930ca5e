"""Random rules, run on a world's records and on plain dataclasses. Each statement is Python text that both execute."""

import copy
import dataclasses
import re
from dataclasses import dataclass, field
from random import Random
from typing import Any

import pytest

import gamestate as gs
from gamestate import Emit, Event, Grid, Refused, Rules, Store, Template
from gamestate.model.fields import SLOTS


@dataclass
class Card:
    n: int
    ints: list[int]


@dataclass(slots=True)
class Ace(Card):
    tags: set[str]


@dataclass(frozen=True)
class Blade:
    ints: list[int]
    card: Card


@dataclass
class Node:
    n: int
    nodes: list["Node"] = field(default_factory=list)


class Box(Template):
    n: int = 0
    ints: list[int] = []
    rows: list[list[int]] = [[1], []]
    lines: list[str] = ["line"] * 70
    tags: set[str] = set()
    known: dict[int, set[str]] = {}
    grid: Grid = Grid.full((2, 2), 0)
    card: Card = Card(0, [])
    cards: list[Card] = [Card(1, [1]), Ace(2, [], {"a"})]
    blade: Blade = Blade([], Card(3, []))
    node: Node = Node(0, [Node(1)])
    pair: tuple[Any, list[Grid]] = ({}, [])


_LIDS = [f"lid_{number}" for number in range(SLOTS + 1 - len(Box.__annotations__))]
Lidded = type(
    "Lidded", (Template,), {"__annotations__": dict.fromkeys(_LIDS, bool), **dict.fromkeys(_LIDS, False)}
)


class Crate(Box, Lidded):
    """It has one field more than an object has slots, and each of the others in another slot."""


class Run(Event):
    seed: int
    depth: int
    ending: str = "return"


FIELDS = list(Box.__annotations__)
ROOM = gs.Symbol("room")

# A field is named for its kind of value. In the texts below, `{ints}` is a new or an existing value of that kind.
NEW = {
    "n": ["0", "1", "2", "3"],
    "text": ["'a'", "'b'", "'c'", "'d'"],
    "ints": ["[]", "[{n}, {n}]", "list({ints})"],
    "rows": ["[]", "[{ints}, {ints}]", "[{ints}] * 2", "{rows}[::-1]"],
    "lines": ["[{text}] * 70", "{lines} + [{text}]"],
    "tags": ["set()", "set([{text}, {text}, {text}])", "{tags} | {tags}", "{tags}.copy()"],
    "known": ["dict()", "dict([({n}, {tags})])"],
    "bags": ["dict()", "dict(a={ints}, b={ints})"],
    "grid": ["Grid.full((2, 2), {n})", "{grid}.copy()"],
    "grids": ["[{grid}]"],
    "card": ["Card({n}, {ints})", "Ace({n}, {ints}, {tags})", "replace({card}, n={n})"],
    "cards": ["[]", "[{card}, {card}]"],
    "blade": ["Blade({ints}, {card})"],
    "node": ["Node({n})", "Node({n}, {nodes})"],
    "nodes": ["[]", "[{node}]"],
    "pair": ["({bags}, {grids})"],
}
ITEMS = {
    "ints": "n",
    "rows": "ints",
    "lines": "text",
    "grids": "grid",
    "cards": "card",
    "nodes": "node",
    "known": "tags",
    "bags": "ints",
}
LIST = """
    X.append(V); X.append(V); X.insert({n}, V); X[{n}] = V; X[{n}:{n}] = [V, V]; X.extend([V]); X += [V]; X.reverse()
    del X[{n}]; NAME = X.pop(); X.remove(V); X.clear(); X[0], X[-1] = X[-1], X[0]; NAME = X[{n}] = V
"""
DICT = "X[K] = V; NAME = X[K] = V; NAME = X.setdefault(K, V); NAME = X.pop(K); X[K] = X.pop(K); X.clear()"
EDITS = {
    **dict.fromkeys(ITEMS, LIST),
    "known": DICT.replace("K", "{n}"),
    "bags": DICT.replace("K", "{text}"),
    "tags": """
        X.add({text}); X.add({text}); X.discard({text}); X.remove({text}); X |= {tags}; X -= {tags}; X ^= {tags}
        X &= {tags}; X.update({tags}); X.difference_update({tags}); X.clear()
    """,
    "grid": "X[{n} % 2, {n} % 2] = {n}; X[0, 0] += 1",
    "card": "X.n += 1; X.ints = {ints}",
    "node": "X.n += 1; X.nodes = {nodes}",
}
COLLECTION = list | dict | set | Grid


def tree(value):
    """A plain copy in which no part occurs twice, as a world gives it."""
    if isinstance(value, set):
        return set(value)
    if isinstance(value, dict):
        return {key: tree(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(tree, value))
    if dataclasses.is_dataclass(value):
        return type(value)(*[tree(getattr(value, part.name)) for part in dataclasses.fields(value)])
    return copy.copy(value)


def shown(value):
    """Unlike `==`, it has the order of a dict's keys."""
    if isinstance(value, set):
        return "set", sorted(value)
    if isinstance(value, dict):
        return "dict", shown(list(value.items()))
    if isinstance(value, list | tuple):
        return [isinstance(value, list), *map(shown, value)]
    if dataclasses.is_dataclass(value):
        return type(value), [shown(getattr(value, part.name)) for part in dataclasses.fields(value)]
    return value.tolist() if isinstance(value, Grid) else value


def fields_of(record):
    return {name: shown(getattr(record, name)) for name in FIELDS}


def paths(text, kind, value):
    """The expression, kind and value of this value and of each part."""
    yield text, kind, value
    if dataclasses.is_dataclass(value):
        for part in dataclasses.fields(value):
            yield from paths(f"{text}.{part.name}", part.name, getattr(value, part.name))
    elif kind == "pair":
        yield from paths(f"{text}[0]", "bags", value[0])
        yield from paths(f"{text}[1]", "grids", value[1])
    elif ITEMS.get(kind) not in (None, "n", "text"):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths(f"{text}[{key!r}]", ITEMS[kind], value[key])


@dataclass(eq=False)
class Plain:
    """The one difference from any dataclass: a collection that another field holds is copied."""

    everyone: dict

    def __setattr__(self, name, value):
        others = self.everyone.values() if name in FIELDS and isinstance(value, COLLECTION) else ()
        is_held = any(held is value for other in others for held in vars(other).values())
        vars(self)[name] = tree(value) if is_held and vars(self).get(name) is not value else value


def add_plain(model, id, values):
    model[id] = plain = Plain(model)
    vars(plain).update({name: tree(values.get(name, getattr(Box, name))) for name in FIELDS})
    return plain


def trees(model):
    copied = {}
    for id, plain in model.items():
        add_plain(copied, id, vars(plain))
    return copied


def agree(model, source):
    assert {box.id: fields_of(box) for box in source.all(Box)} == {id: fields_of(model[id]) for id in model}


class Play:
    """One rule. It has its own names for records and for values, on each side."""

    def __init__(self, game, world, g, e):
        self.game, self.world, self.g, self.depth, self.random = game, world, g, e.depth, Random(e.seed)
        self.before, self.model = trees(game.model), game.model
        known = {"Ace": Ace, "Blade": Blade, "Card": Card, "Grid": Grid, "Node": Node}
        self.ours, self.theirs = ({**known, "replace": dataclasses.replace} for _ in range(2))
        self.ids, self.kinds = {}, {}  # of the records and of the values that have names
        self.fields = game.fields  # a few, so that the statements of one step often use the same values

    def run(self):
        self.take()
        actions = [self.edit] * 8 + [self.assign, self.name, self.nest, self.look] * 3
        actions += [self.forget, self.take, self.command, self.command, self.copy_in, self.make, self.compare]
        for _ in range(self.random.randrange(25)):
            self.random.choice(actions)()
        for name in self.kinds:
            assert shown(self.ours[name]) == shown(self.theirs[name]), name

    def paths(self):
        roots = [(name, kind, self.theirs[name]) for name, kind in self.kinds.items()]
        roots += [
            (f"{r}.{name}", name, getattr(self.theirs[r], name)) for r in self.ids for name in self.fields
        ]
        return [path for root in roots for path in paths(*root)]

    def value(self, kind):
        is_old = kind not in ("n", "text") and self.random.random() < 0.6
        if is_old and (old := [text for text, found, _ in self.paths() if found == kind]):
            return self.random.choice(old)
        return f"({self.filled(self.random.choice(NEW[kind]))})"

    def filled(self, text):
        return re.sub(r"\{(\w+)\}", lambda found: self.value(found[1]), text)

    def execute(self, statement, kind=None):
        name = self.random.choice([name for name in "abc" if not statement.startswith(f"NAME = {name}")])
        statement, outcomes = statement.replace("NAME", name), []
        self.game.statements.append("    " * (3 - self.depth) + statement)
        for names in (self.theirs, self.ours):
            try:
                outcomes.append(exec(statement, names))
            except (IndexError, KeyError, ValueError) as error:
                outcomes.append(type(error))
        assert outcomes[0] == outcomes[1]
        if statement.startswith(f"{name} = "):
            self.kinds[name] = kind
            if outcomes[0]:
                self.forget(name)

    def edit(self):
        if found := [path for path in self.paths() if path[1] in EDITS]:
            text, kind, _ = self.random.choice(found)
            statement = self.random.choice(re.split(r"[;\n]", EDITS[kind].strip())).strip()
            statement = statement.replace("V", f"{{{ITEMS.get(kind)}}}")
            if text.startswith(("a", "b", "c")) or "[" in text or text.count(".") > 1:
                # A plain set changes in place only with a true set, which a field does not always give.
                statement = statement.replace("= {tags}", "= set({tags})") if kind == "tags" else statement
                statement = re.sub(r"X (\S)= (.*)", r"it = X; it \1= \2; del it", statement)
            # No value may hold itself.
            statement = statement.replace("{node}", "Node({n})").replace("{nodes}", "[Node({n})]")
            self.execute(self.filled(statement).replace("X", text), ITEMS.get(kind))

    def assign(self):
        name = self.random.choice(self.fields)
        one, other = (f"{self.random.choice(list(self.ids))}.{name}" for _ in range(2))
        value = self.value(name)
        forms = [f"{one} = {value}", f"NAME = {one} = {value}", f"{one}, {other} = {other}, {one}"]
        self.execute(self.random.choice(forms), name)

    def name(self):
        text, kind, _ = self.random.choice(self.paths())
        self.execute(f"NAME = {text}", kind)

    def forget(self, name=None):
        name = name or self.random.choice("abc")
        self.game.statements.append(f"del {name}")
        for names in (self.kinds, self.ours, self.theirs):
            names.pop(name, None)

    def take(self):
        for name in "rs":
            id = self.ids[name] = self.random.choice(sorted(self.model)[:3])
            taken = (
                self.g.get(id, Box)
                if self.random.random() < 0.5
                else self.g.all(Box)[sorted(self.model).index(id)]
            )
            assert self.game.objects.setdefault(id, taken) is taken
            self.ours[name], self.theirs[name] = taken, self.model[id]
            self.game.statements.append(f"{name} = {id}")

    def copy_in(self):
        """Assign what a world gives."""
        name, id = self.random.choice(self.fields), self.random.choice(sorted(self.before))
        self.ours["old"], self.theirs["old"] = self.world.get(id, Box), trees(self.before)[id]
        self.execute(f"r.{name} = old.{name}")

    def both(self, name):
        text = self.value(name)
        self.game.statements.append(f"given = {text}")
        return eval(text, self.ours), tree(eval(text, self.theirs))

    def make(self):
        ours, theirs = self.both(name := self.random.choice(self.fields))
        add_plain(self.model, self.g.make(Box(**{name: ours}), at=ROOM).id, {name: theirs})

    def command(self):
        id, name = self.ids["r"], self.random.choice(self.fields)
        ours, theirs = self.both(name)
        commands = [gs.Set(id, name, ours), gs.Unset(id, name), gs.Move(id, gs.Placed(ROOM))]
        commands += [gs.Retemplate(id, Box), gs.Retemplate(id, Crate), gs.Define("other", {"n": self.depth})]
        if (last := max(self.model)) not in self.game.objects and len(self.model) > 3:
            commands.append(gs.Remove(last))
        command = self.random.choice(commands)
        self.game.statements.append(str(command))
        if self.random.random() < 0.25:
            with pytest.raises(gs.RuleError, match="nowhere"):
                self.g.do(command, gs.Remove("nowhere"))
            return self.game.statements.append("which failed")
        self.g.do(command)
        if type(command) is gs.Remove:
            del self.model[last]
        elif type(command) in (gs.Set, gs.Unset):
            vars(self.model[id])[name] = theirs if type(command) is gs.Set else tree(getattr(Box, name))
        return None

    def nest(self):
        if not self.depth:
            return
        event = Run(
            self.random.randrange(10**9), self.depth - 1, self.random.choice(["return", "refuse", "fail"])
        )
        self.game.statements.append(str(event))
        if event.ending == "return":
            return self.g.do(Emit(event))
        self.game.model, objects = copy.deepcopy(self.model), self.game.objects.copy()
        with pytest.raises(Refused if event.ending == "refuse" else gs.RuleError, match=r"No|takes int"):
            self.g.do(Emit(event))
        self.game.model, self.game.objects = self.model, objects

    def look(self):
        name = self.random.choice(self.fields)
        wanted = tree(getattr(self.random.choice(list(self.model.values())), name))
        self.game.statements.append(f"look up {name}")
        source = self.g if self.random.random() < 0.7 else self.g.world
        found = source.all(
            Box, **{name: wanted if self.random.random() < 0.5 else lambda held: held == wanted}
        )
        assert [box.id for box in found] == [
            id for id in sorted(self.model) if getattr(self.model[id], name) == wanted
        ]

    def compare(self):
        self.game.statements.append("compare")
        agree(self.model, self.random.choice([self.g, self.g.world]))
        agree(self.before, self.world)
        assert list(self.ours["r"].tags) == sorted(self.theirs["r"].tags)


class Game:
    def __init__(self, seed):
        builder, self.rules, self.start = gs.WorldBuilder(seed=1), Rules(), {}
        builder.place(ROOM, "room")
        builder.template(Crate)
        for number in range(18 if seed % 5 == 0 else 2):
            values = {"ints": [number], "known": {0: {"b", "a"}}} if number % 2 else {}
            add_plain(self.start, builder.make(Box(**values), at=ROOM), values)
        self.world = gs.loads(gs.dumps(builder.build())) if seed % 2 else builder.build()
        self.rules.on(Run)(self.play)
        self.statements = []

    def play(self, world, g, e):
        if e.depth == 2:
            self.model, self.objects, self.statements = trees(self.models[world]), {}, []
            self.fields = Random(e.seed).sample(FIELDS, 3)
        (play := Play(self, world, g, e)).run()
        self.statements.append(e.ending)
        if e.depth == 2 and e.seed % 4:
            self.objects.clear()  # the next step may reuse objects that nothing refers to
        if e.ending == "refuse":
            raise Refused("No.")
        if e.ending == "fail":
            play.ours["r"].rows.append(["no number"])
        return []


@pytest.mark.parametrize("seed", range(20))
def test_random_edits_give_what_they_give_on_dataclasses(seed, tmp_path):
    game, random = Game(seed), Random(seed)
    game.models = {game.world: game.start}
    worlds = [game.world]
    with Store.open(tmp_path / "games.db", game.rules, start=game.world) as store:
        for _ in range(8):
            try:
                step = store.dispatch(
                    Run(random.randrange(10**9), 2, random.choice(["return"] * 5 + ["refuse"]))
                )
            except Refused:
                continue
            finally:
                print(*game.statements, sep="\n", end="\n\n")
            agree(game.model, step.after)
            commands = [command for command in step.commands if type(command) is not Emit]
            assert step.before.apply(*commands) == step.after == gs.patch(step.before, step.changes)
            game.models[step.after] = trees(game.model)
            worlds.append(step.after)
        assert store.world.check() == [] and gs.replay(store.trace(), game.rules) is None
    for loaded in (gs.loads(gs.dumps(worlds[-1])), gs.from_json(gs.to_json(worlds[-1]))):
        agree(game.models[worlds[-1]], loaded)
        assert gs.dumps(loaded) == gs.dumps(worlds[-1])
    with Store.open(tmp_path / "games.db", game.rules) as store:
        for world in worlds[:0:-1]:
            agree(game.models[world], store.world)
            store.undo()
        assert store.world == worlds[0] and store.goto(len(worlds) - 1) == worlds[-1]
