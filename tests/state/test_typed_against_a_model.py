"""Random rules that edit, look up, nest and refuse, run on a world and on plain dicts."""

import copy

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import gamestate as gs
from gamestate import Emit, Event, Grid, Refused, Rules, Store, Symbol, Template


class Crate(Template):
    weight: int = 1
    pos: tuple[int, int] = (0, 0)
    marks: list[int] = []
    counts: dict[int, list[str]] = {}
    lid: Grid = Grid.full((2, 2), 0)


class Barrel(Crate):
    weight: int = 2


class Run(Event):
    actions: list


DECKS = Symbol("ship(upper)"), Symbol("ship(lower)")
DEFAULTS = {"pos": (0, 0), "marks": [], "counts": {}, "lid": [[0, 0], [0, 0]]}
WEIGHTS = {"crate": 1, "crate(barrel)": 2}

index, small = st.integers(0, 100), st.integers(0, 3)
VERBS = "weigh weigh place mark unmark count paint set unset make move remove retemplate find find look"
simple = st.tuples(st.sampled_from(VERBS.split()), index, small)
actions = st.recursive(
    st.lists(simple, max_size=8),
    lambda inner: st.lists(
        simple | st.tuples(st.sampled_from(["nest", "refuse"]), st.just(0), inner), max_size=6
    ),
    max_leaves=4,
)


def read(entry):
    return {"weight": WEIGHTS[entry["template"]], **copy.deepcopy(DEFAULTS), **entry["own"]}


def shown(crate):
    lid = [[crate.lid[x, y] for y in range(2)] for x in range(2)]
    counts = {key: list(texts) for key, texts in crate.counts.items()}
    return {
        "weight": crate.weight,
        "pos": crate.pos,
        "marks": list(crate.marks),
        "counts": counts,
        "lid": lid,
    }


def agree(model, source):
    crates = source.all(Crate)
    assert [crate.id for crate in crates] == sorted(model)
    for crate in crates:
        entry = model[crate.id]
        assert shown(crate) == read(entry)
        assert isinstance(crate, Barrel) == (entry["template"] != "crate")


def look_up(model, source, at, n):
    for deck in (None, DECKS[at % 2]):
        for fields in ({"weight": n}, {"pos": (n, 0)}, {"weight": n, "pos": (0, 0)}, {}):
            wanted = [
                id
                for id in sorted(model)
                if deck in (None, model[id]["at"]) and fields.items() <= read(model[id]).items()
            ]
            assert [crate.id for crate in source.all(Crate, at=deck, **fields)] == wanted
            assert [crate.id for crate in source.all(Crate, within=deck, **fields)] == wanted


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        builder, rules = gs.WorldBuilder(seed=1), Rules()
        builder.template(Barrel)
        self.model = {}
        for deck in DECKS:
            builder.place(deck, "deck")
            for _ in range(6):
                self.model[builder.make(Crate(), at=deck)] = {"template": "crate", "at": deck, "own": {}}
        rules.on(Run)(self.play)
        self.store = Store(builder.build(), rules)
        self.past = [(self.store.world, copy.deepcopy(self.model))]

    def play(self, world, g, e):
        held = g.all(Crate)[::2]  # objects that were got early must stay up to date
        for verb, at, n in e.actions:
            self.act(g, verb, at, n)
        for crate in held:
            if crate.id in self.model:
                assert g.get(crate.id, Crate) is crate and shown(crate) == read(self.model[crate.id])
        return []

    def act(self, g, verb, at, n):
        model, deck = self.model, DECKS[at % 2]
        if verb == "refuse" and n is None:
            raise Refused("No.")
        if verb == "refuse":
            kept = copy.deepcopy(model)
            try:
                g.do(Emit(Run([*n, ("refuse", 0, None)])))
            except Refused:
                self.model = kept
        elif verb == "nest":
            g.do(Emit(Run(list(n))))
        elif verb == "find":
            look_up(model, g, at, n)
        elif verb == "look":
            agree(model, g.world)
            look_up(model, g.world, at, n)
        elif verb == "make" or not model:
            made = g.make(Barrel(pos=(n, 0)), at=deck)
            model[made.id] = {"template": "crate(barrel)", "at": deck, "own": {"pos": (n, 0)}}
        else:
            self.change(g, sorted(model)[at % len(model)], verb, n)

    def change(self, g, id, verb, n):
        entry = self.model[id]
        own, now, crate = entry["own"], read(entry), g.get(id, Crate)
        if verb == "weigh":
            crate.weight = own["weight"] = n
        elif verb == "place":
            crate.pos = own["pos"] = n, 0
        elif verb == "mark":
            crate.marks.append(n)
            own["marks"] = [*now["marks"], n]
        elif verb == "unmark" and now["marks"]:
            del crate.marks[0]
            own["marks"] = now["marks"][1:]
        elif verb == "count":
            crate.counts.setdefault(n, []).append("x")
            own["counts"] = now["counts"] | {n: [*now["counts"].get(n, []), "x"]}
        elif verb == "paint":
            own["lid"] = now["lid"]
            crate.lid[n // 2, n % 2] = own["lid"][n // 2][n % 2] = now["lid"][n // 2][n % 2] + 1
        elif verb == "set":
            g.do(gs.Set(id, "weight", n), gs.Set(id, "marks", [n]))
            own |= {"weight": n, "marks": [n]}
        elif verb == "unset":
            g.do(gs.Unset(id, name := ["weight", "marks", "counts", "lid"][n]))
            own.pop(name, None)
        elif verb == "move":
            entry["at"] = DECKS[n % 2]
            g.do(gs.Move(id, gs.Placed(entry["at"])))
        elif verb == "remove":
            g.do(gs.Remove(id))
            del self.model[id]
        elif verb == "retemplate":
            entry["template"] = list(WEIGHTS)[n % 2]
            g.do(gs.Retemplate(id, entry["template"]))

    @rule(actions=actions)
    def step(self, actions):
        step = self.store.dispatch(Run(actions))
        commands = [command for command in step.commands if not isinstance(command, Emit)]
        assert step.before.apply(*commands) == step.after == gs.patch(step.before, step.changes)
        assert self.store.entry(self.store.position).commands == step.commands
        self.past.append((step.after, copy.deepcopy(self.model)))

    @rule(actions=actions)
    def refused_step(self, actions):
        try:
            self.store.dispatch(Run([*actions, ("refuse", 0, None)]))
        except Refused:
            self.model = copy.deepcopy(self.past[-1][1])

    @rule()
    def undo(self):
        if len(self.past) > 1:
            self.store.undo()
            self.past.pop()
            self.model = copy.deepcopy(self.past[-1][1])

    @rule()
    def flush(self):
        self.store.world._table.flush()

    @rule(form=st.sampled_from([(gs.dumps, gs.loads), (gs.to_json, gs.from_json)]), at=index, n=small)
    def reload(self, form, at, n):
        loaded = form[1](form[0](self.store.world))
        assert loaded == self.store.world and loaded.key() == self.store.world.key()
        look_up(self.model, loaded, at, n)

    @rule(which=index, at=index, n=small)
    def look_back(self, which, at, n):
        world, model = self.past[which % len(self.past)]
        agree(model, world)
        look_up(model, world, at, n)

    @invariant()
    def is_sound(self):
        world = self.store.world
        assert world == self.past[-1][0] and world.check() == []
        agree(self.model, world)
        assert all(world.own_settings(id).keys() == entry["own"].keys() for id, entry in self.model.items())


TestMachine = Machine.TestCase
TestMachine.settings = settings(max_examples=40, stateful_step_count=20)
