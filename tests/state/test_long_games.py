"""Long random games of several hundred records, against plain dicts.

Games of this size split and join chunks, leave writes waiting, and use the objects and results of earlier steps again.
"""

import random
import sys
from contextlib import suppress
from dataclasses import field
from itertools import count
from typing import NamedTuple

import pytest

import gamestate
from gamestate import (
    Define,
    Emit,
    Event,
    Move,
    Placed,
    Ref,
    Refused,
    Remove,
    Retemplate,
    Rules,
    Set,
    Store,
    Template,
    Unset,
    WorldBuilder,
)
from gamestate.state.storage import chunks
from symbols.symbol import as_symbol


class Piece(Template):
    hp: int = 3
    pos: tuple[int, int] = (0, 0)
    bag: list[int] = field(default_factory=list)
    foe: "Ref[Piece] | None" = None


class Rook(Piece):
    hp: int = 5


class Plank(Template):
    pos: tuple[int, int] = (0, 0)
    hp: int = 1


class Turn(Event):
    seed: int
    depth: int = 0


CLASSES = {"piece": Piece, "piece(rook)": Rook, "piece(rook)(red)": Rook, "plank": Plank}
PIECES = ["piece", "piece(rook)", "piece(rook)(red)"]
ROOMS = [as_symbol(room) for room in ("keep(hall)", "keep(tower)", "yard")]
DEFAULTS = {"pos": (0, 0), "bag": [], "foe": None}


class Record(NamedTuple):
    template: str
    room: object
    own: dict


class Model:
    def __init__(self, records, hp):
        self.records, self.hp = dict(records), dict(hp)

    def copy(self):
        return Model(self.records, self.hp)

    def value(self, key, name):
        template, _, own = self.records[key]
        default = self.hp.get(template, self.hp["piece(rook)"]) if name == "hp" else DEFAULTS[name]
        return own.get(name, default)

    def write(self, key, **values):
        own = self.records[key].own | values
        self.change(key, own={name: value for name, value in own.items() if value is not ...})

    def change(self, key, **parts):
        self.records[key] = self.records[key]._replace(**parts)

    def ids(self, kind):
        return [key for key, record in self.records.items() if issubclass(CLASSES[record.template], kind)]


def check_objects(objects, model):
    for each in objects:
        assert type(each) is CLASSES[model.records[each.id].template]
        for name in ("hp", "pos", "bag", "foe") if isinstance(each, Piece) else ("hp", "pos"):
            assert getattr(each, name) == model.value(each.id, name), (each.id, name)


def query(source, model, dice):
    """A random call of `all`, whose result must be the model's."""
    kind, hp, pos = dice.choice([Piece, Piece, Rook, Plank]), dice.randrange(6), (dice.randrange(9), 0)
    tests = {
        "at": (room := dice.choice(ROOMS), lambda key: model.records[key].room == room),
        "within": ("keep", lambda key: model.records[key].room != ROOMS[2]),
        "pos": (pos, lambda key: model.value(key, "pos") == pos),
        "hp": dice.choice(
            [
                (hp, lambda key: model.value(key, "hp") == hp),
                (lambda value: value < hp, lambda key: model.value(key, "hp") < hp),
            ]
        ),
    }
    names = dice.sample(list(tests), dice.choice([0, 1, 1, 1, 2, 3]))
    found = source.all(kind, **{name: tests[name][0] for name in names})
    wanted = [key for key in model.ids(kind) if all(tests[name][1](key) for name in names)]
    assert [each.id for each in found] == sorted(wanted), names
    check_objects(dice.sample(found, min(len(found), 12)), model)
    return found


def check_world(world, model):
    objects = [*world.all(Piece), *world.all(Plank)]
    assert {each.id for each in objects} == set(model.records)
    check_objects(objects, model)
    for key, record in model.records.items():
        assert (world.own_settings(key), world.place_of(key)) == (record.own, record.room)


def check_view(world, model, dice):
    """A view shares chunks and indexes with its world, and neither may get the other's results."""
    rules, shown = Rules(), model.copy()
    shown.records = {key: record for key, record in model.records.items() if model.value(key, "hp") != 2}
    rules.visible(Piece)(lambda world, viewer, key: key in shown.records)
    rules.visible(Plank)(lambda world, viewer, key: key in shown.records)
    for key, record in shown.records.items():
        if record.own.get("foe") not in (None, *shown.records):
            shown.write(key, foe=None)
    view = rules.seen_by(world, next(iter(shown.records)))
    for _ in range(8):
        query(view, shown, dice)
        query(world, model, dice)


def command(model, dice):
    """A random command, which the model follows."""
    key, hp = dice.choice(model.ids(Piece)), dice.randrange(6)
    match dice.randrange(11):
        case 0 | 1:
            model.write(key, hp=hp)
            return Set(key, "hp", hp)
        case 2:
            model.write(key, bag=[hp] * hp)
            return Set(key, "bag", [hp] * hp)
        case 3:
            model.write(key, hp=...)
            return Unset(key, "hp")
        case 4 | 5:
            model.change(key, room=dice.choice(ROOMS))
            return Move(key, Placed(model.records[key].room))
        case 6 | 7:
            model.change(key, template=dice.choice(PIECES))
            return Retemplate(key, model.records[key].template)
        case 8 if hp < 2:
            model.hp[template := dice.choice(PIECES)] = hp
            return Define(template, {"hp": hp})
    del model.records[key]
    for other in [other for other, record in model.records.items() if record.own.get("foe") == key]:
        model.write(other, foe=None)
    return Remove(key)


def new_record(dice):
    template = dice.choice(list(CLASSES))
    own = dice.choice([{}, {"hp": dice.randrange(6)}, {"pos": (dice.randrange(9), 0)}])
    return CLASSES[template](**own), Record(template, dice.choice(ROOMS), own)


class Game:
    """Its one rule acts at random, and keeps `model` in step."""

    def __init__(self, dice):
        self.model, self.rules = Model({}, {"piece": 3, "piece(rook)": 5, "plank": 1}), Rules()
        self.rules.on(Turn)(self.turn)
        builder = WorldBuilder()
        for template in (Piece, Rook, Plank, "piece(rook)(red)"):
            builder.template(template)
        for room in ROOMS:
            builder.place(room, "room")
        for _ in range(300):
            made, record = new_record(dice)
            self.model.records[builder.make(made, at=record.room, template=record.template)] = record
        self.start = builder.build()

    def turn(self, world, g, e):
        dice = random.Random(e.seed)
        for _ in range(dice.choice([1, 2, 6])):
            self.act(g, dice, e.depth)
        if dice.random() < (0.4 if e.depth else 0.1):
            raise Refused("No.")
        return [command(self.model, dice) for _ in range(dice.choice([0, 0, 1, 3]))]

    def act(self, g, dice, depth):
        model = self.model
        match dice.randrange(9):
            case 0 | 1 | 2:
                for each in query(g, model, dice)[: dice.choice([0, 3, 20, 300])]:
                    each.hp, each.pos = dice.randrange(6), (dice.randrange(9), 0)
                    model.write(each.id, hp=each.hp, pos=each.pos)
            case 3:
                foe = dice.choice(model.ids(Piece))
                for piece in map(g.get, dice.sample(model.ids(Piece), dice.choice([1, 8]))):
                    piece.bag.extend(added := list(range(dice.choice([1, 70]))))
                    piece.foe = foe
                    model.write(piece.id, bag=model.value(piece.id, "bag") + added, foe=foe)
            case 4:
                for _ in range(dice.choice([1, 1, 5])):
                    made, record = new_record(dice)
                    model.records[g.make(made, at=record.room, template=record.template).id] = record
            case 5:
                g.do(*[command(model, dice) for _ in range(dice.choice([1, 4]))])
            case 6:
                query(g.world, model, dice)
            case _ if depth < 2:
                held, before = g.all(Rook), model.copy()
                try:
                    g.do(Emit(Turn(dice.getrandbits(32), depth + 1)))
                except Refused:
                    self.model = before
                    check_objects(held, before)


def play(seed, turns):
    dice = random.Random(seed)
    game = Game(dice)
    store = Store(game.start, game.rules)
    line, past = [game.model.copy()], [(game.start, game.model.copy())]
    for _ in range(turns):
        event, roll = Turn(dice.getrandbits(32)), dice.random()
        if roll < 0.1:
            store.goto(dice.randint(max(0, store.position - 6), store.length))
        elif roll < 0.2:
            world, model = dice.choice(past)
            game.model = model.copy()
            with suppress(Refused):
                past.append((game.rules.step(world, event).after, game.model))
        else:
            game.model = line[store.position].copy()
            with suppress(Refused):
                step = store.dispatch(event)
                line[store.position :] = [game.model]
                past.append((step.after, game.model))
                entry = store.entry(store.position)
                assert (entry.commands, entry.changes) == (step.commands, step.changes)
        if dice.random() < 0.2:  # not always, since a read puts the writes that wait in their columns
            query(*dice.choice([(store.world, line[store.position]), dice.choice(past)]), dice)
    for position in dice.sample(range(len(line)), 3):
        check_world(store.at(position), line[position])
    for world, model in dice.sample(past, 3):
        check_world(world, model)
        loaded = gamestate.loads(saved := gamestate.dumps(world))
        assert (loaded, loaded.key(), loaded.check()) == (world, world.key(), [])
        assert gamestate.dumps(gamestate.patch(game.start, gamestate.diff(game.start, world))) == saved
        check_view(world, model, dice)


@pytest.mark.parametrize(("seed", "mean_size"), [(1, 2), (2, 16), (3, 256)])
def test_a_long_game_reads_as_plain_dicts_do(monkeypatch, seed, mean_size):
    monkeypatch.setattr(chunks, "MEAN_SIZE", mean_size)
    play(seed, 120)


def test_a_lookup_in_a_large_view_finds_values_that_have_lost_a_hidden_address(monkeypatch):
    class Rumour(Template):
        about: tuple[int, frozenset[gamestate.Symbol]]
        source: gamestate.Symbol
        age: int = 0

    monkeypatch.setattr(chunks, "MEAN_SIZE", 1)
    builder, rules = WorldBuilder(), Rules()
    room = builder.place("inn", "room")
    spy = builder.make("spy", at=room)
    for _ in range(40):
        builder.make(Rumour(about=(1, frozenset([spy])), source=spy), at=room)
    rules.visible("spy")(lambda world, viewer, key: False)
    view = rules.seen_by(builder.build(), room)
    for values in ({"about": (1, frozenset())}, {"source": as_symbol("hidden")}):
        assert len(view.all(Rumour, **values)) == len(view.all(Rumour, age=0, **values)) == 40
    assert view.all(Rumour, source=spy) == []


def test_a_large_view_and_its_world_each_find_their_own_records_by_value(monkeypatch):
    class Clue(Template):
        source: gamestate.Symbol
        age: int = 0

    monkeypatch.setattr(chunks, "MEAN_SIZE", 1)
    builder, rules = WorldBuilder(), Rules()
    room = builder.place("inn", "room")
    spy = builder.make("spy", at=room)
    clues = [builder.make(Clue(source=(spy, room)[n % 2], age=n % 5), at=room) for n in range(40)]
    rules.visible("spy")(lambda world, viewer, key: False)
    world = builder.build()
    for changed in clues[:5]:
        world = world.apply(Set(changed, "age", 3))
        view, expected = rules.seen_by(world, room), [clue.id for clue in world.all(Clue) if clue.age == 3]
        assert [clue.id for clue in view.all(Clue, age=3)] == expected
        assert [len(each.all(Clue, source=spy)) for each in (world, view)] == [20, 0]
        assert len(view.all(Clue, source=room)) == 20


@pytest.mark.parametrize("values", [{}, {"at": ROOMS[0]}, {"hp": 3}, {"within": "keep"}])
def test_a_query_that_is_interrupted_at_any_line_leaves_its_world_whole(values):
    builder = WorldBuilder()
    hall = builder.place(ROOMS[0], "room")
    first, second = (builder.make(Piece(), at=hall) for _ in range(2))
    start = builder.build()

    def trace(frame, event, argument):
        if event == "line" and frame.f_code.co_name != "<genexpr>" and next(lines) == stop:
            raise KeyboardInterrupt
        return trace

    for stop in count():
        start.all(Piece, **values)
        world, lines = start.apply(Retemplate(first, "piece"), Set(second, "hp", 3)), count()
        outer = sys.gettrace()
        with suppress(KeyboardInterrupt):
            sys.settrace(trace)
            world.all(Piece, **values)
            sys.settrace(None)
        sys.settrace(outer)
        assert [piece.id for piece in world.all(Piece, **values)] == [first, second]
        if next(lines) <= stop:
            break
