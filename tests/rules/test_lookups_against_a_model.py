"""In a world large enough for every shortcut, each kind of lookup gives what a scan of plain dicts does."""

from contextlib import suppress
from enum import Enum
from functools import partial
from operator import eq
from random import Random

import pytest

import gamestate as gs
from gamestate import Emit, Event, Ref, Refused, Rules, Store, Template

ROOMS = ["camp(hall)", "camp(hall)", "camp(hall)", "camp(tent)", "wood"]


class Side(Enum):
    RED = 1
    BLUE = 2


class Fighter(Template):
    side: Side = Side.RED
    hp: int = 0
    pos: tuple[int, int] = (0, 0)
    foe: "Ref[Fighter] | None" = None


class Archer(Fighter):
    hp: int = 1
    arrows: int = 0


class Rider(Fighter):
    speed: int = 0


class Spark(Template):
    hp: int = 0


class Melee(Event):
    seed: int
    depth: int


def value_for(random, name):
    if name == "pos":
        return random.randrange(12), random.randrange(12)
    return random.choice(list(Side)) if name == "side" else random.randrange(4)


def check(random, source, model):
    """`model` has the place and the fields of each fighter."""
    wanted = {
        name: value_for(random, name) for name in random.sample(["side", "hp", "pos"], random.randrange(3))
    }
    tests = {name: partial(eq, value) for name, value in wanted.items()}
    if random.randrange(4) == 0:
        wanted["hp"] = tests["hp"] = lambda hp: hp < 2
    if where := random.choice(["", "at", "within"]):
        wanted[where] = area = random.choice(
            ["camp(hall)", "camp(tent)"] if where == "at" else ["camp", "wood"]
        )
        tests["at"] = lambda at: at.startswith(area)
    expected = {
        id: (each["side"], each["hp"], each["pos"], each["foe"])
        for id, each in model.items()
        if all(test(each[name]) for name, test in tests.items())
    }
    found = [(each.id, (each.side, each.hp, each.pos, each.foe)) for each in source.all(Fighter, **wanted)]
    assert found == [(id, expected[id]) for id in sorted(expected)]


def copied(model):
    return {id: each.copy() for id, each in model.items()}


def make(random, maker, model):
    fields = {name: value_for(random, name) for name in ("side", "hp", "pos") if random.randrange(2)}
    fighter, at = random.choice([Fighter, Archer])(**fields), random.choice(ROOMS)
    made = maker.make(fighter, at=at)
    row = {"side": fighter.side, "hp": fighter.hp, "pos": fighter.pos, "foe": None, "at": at}
    model[getattr(made, "id", made)] = row


def change(random, g, model):
    id, name = random.choice(list(model)), random.choice(["side", "hp", "pos"])
    match random.randrange(10):
        case 0 | 1 | 2:
            for id in random.sample(list(model), random.choice([1, 1, 20, 120])):
                model[id][name] = value_for(random, name)
                setattr(g.get(id, Fighter), name, model[id][name])
        case 3:
            for id in random.sample(list(model), 8):
                model[id]["at"] = random.choice(ROOMS)
                g.do(gs.Move(id, gs.Placed(model[id]["at"])))
        case 4:
            foe = random.choice(list(model)[:4])
            g.get(id, Fighter).foe = model[id]["foe"] = foe
        case 5:
            id = random.choice([id, next(iter(model))])
            g.do(gs.Remove(id))
            del model[id]
            for each in model.values():
                each["foe"] = None if each["foe"] == id else each["foe"]
        case 6:
            make(random, g, model)
        case 7:
            g.make(Spark(), at="wood").hp = 1
        case 8:
            g.do(gs.Unset(id, "pos"))
            model[id]["pos"] = 0, 0
        case 9:
            model[id][name] = value_for(random, name)
            g.do(
                gs.Set(id, "hp", model[id]["hp"]), gs.Retemplate(id, random.choice([Fighter, Archer, Rider]))
            )
            g.do(gs.Set(id, name, model[id][name]))


def rules_for(model):
    rules = Rules()

    @rules.on(Melee)
    def melee(world, g, e):
        random, start = Random(e.seed), copied(model)
        for _ in range(random.choice([1, 6])):
            if e.depth and random.randrange(3) == 0:
                with suppress(Refused):
                    g.do(Emit(Melee(random.randrange(10**6), e.depth - 1)))
            else:
                change(random, g, model)
            check(Random(e.seed), g, model)  # the same each time
            for source in random.choices(["g", "g", "g", "world", "so far"], k=random.choice([0, 1, 6])):
                if source == "world":
                    check(random, world, start)
                else:
                    check(random, g if source == "g" else g.world, model)
        if e.depth < 2 and random.randrange(3) == 0:
            model.clear()
            model.update(start)
            raise Refused("No.")
        return []

    return rules


@pytest.mark.parametrize("seed", range(2))
def test_lookups_and_history_follow_a_plain_model(seed, tmp_path):
    random, builder, model = Random(seed), gs.WorldBuilder(seed), {}
    for room in dict.fromkeys(ROOMS):
        builder.place(room, "room")
    builder.template(Rider)
    for _ in range(200):
        make(random, builder, model)
    rules, past = rules_for(model), []
    with Store.open(tmp_path / "game.db", rules, start=builder.build()) as store:
        for _ in range(20):
            past.append((store.world, copied(model)))
            store.dispatch(Melee(random.randrange(10**6), 2))
            check(random, *random.choice(past))
    with Store.open(tmp_path / "game.db", rules) as store:
        for world, was in reversed(past):
            assert store.undo() == world
            check(random, store.world, was)
