"""History of a game whose templates are classes."""

from enum import Enum

import pytest

from gamestate import (
    Event,
    Grid,
    Remove,
    Rules,
    Say,
    Set,
    Store,
    Template,
    UpgradeError,
    WorldBuilder,
    replay,
)
from gamestate.history import Upgraded


class Mood(Enum):
    CALM = "calm"
    WILD = "wild"


class Cave(Template):
    seen: Grid
    log: list[str] = []
    marks: dict[tuple[int, int], int] = {}


class Bat(Template):
    pos: tuple[int, int] = (0, 0)
    hp: int = 10
    mood: Mood = Mood.CALM
    prey: int | None = 1


class WingedBat(Template, template="bat"):
    pos: tuple[int, int] = (0, 0)
    hp: int = 12
    mood: Mood = Mood.CALM
    prey: int | None = 1
    wings: int = 2


class BareBat(Template, template="bat"):
    hp: int = 10


class Turn(Event):
    name: str


def start(bat=Bat):
    builder = WorldBuilder(seed=1)
    cave = builder.place("cave", Cave(seen=Grid.full((40, 40), False)))
    for _ in range(4):
        builder.make(bat(), at=cave)
    return builder.build()


def fly(g, cave, bats):
    for n, bat in enumerate(bats):
        bat.pos, bat.hp = (n, g.roll(6)), bat.hp - 1


def stay(g, cave, bats):
    for bat in bats:
        bat.pos, bat.hp = bat.pos, 10
    bats[0].mood, bats[1].prey = Mood.WILD, None


def explore(g, cave, bats):
    cave.seen[len(cave.log) % 40, 2] = True
    cave.log.extend(map(str, range(41)))
    cave.marks[1, len(cave.log)] = 3


def overwrite(g, cave, bats):
    bats[0].hp, bats[0].prey, bats[1].hp = 1, None, 7
    cave.log.append("first")
    cave.seen[3, 3] = True
    g.do(Say("Flap."))
    bats[0].hp, bats[0].prey = 2, 5
    cave.log.append("second")
    cave.seen[3, 3] = False
    return [Set(bats[0].id, "hp", 3)]


def come_and_go(g, cave, bats):
    kept, passing = g.make(Bat(hp=3), at=cave.id), g.make(Bat(), at=cave.id)
    kept.hp, passing.hp, bats[0].hp = 4, 5, 0
    return [Remove(passing.id), Remove(bats[0].id)]


TURNS = {turn.__name__: turn for turn in (fly, stay, explore, overwrite, come_and_go)}
BAT = "cave(bat(2))"
rules = Rules()


@rules.on(Turn)
def turn(world, g, e):
    return TURNS[e.name](g, g.get("cave", Cave), g.all(Bat)) or []


def test_an_entry_gives_back_a_rules_edits_as_the_step_had_them(opened, anywhere, frequent_snapshots):
    store = opened(anywhere, start(), rules)
    steps = [store.dispatch(Turn(name)) for name in [*TURNS] * 2]
    store = opened(anywhere, start(), rules) if anywhere else store
    for n, step in enumerate(steps, 1):
        entry = store.entry(n)
        assert (entry.commands, entry.changes, entry.said) == (step.commands, step.changes, step.said)
        assert store.at(n).all(Bat) == step.after.all(Bat) and store.at(n) == step.after
    assert replay(store.trace(), rules) is None


def test_why_finds_an_edit_and_passes_over_one_that_changed_nothing(opened, anywhere):
    store = opened(anywhere, start(), rules)
    for name in ("stay", "fly", "explore", "stay", "stay"):
        store.dispatch(Turn(name))
    asked = [(BAT, "pos"), (BAT, "hp"), (BAT, "prey"), ("cave", "seen"), ("cave", "log")]
    assert [store.why(*question).step for question in asked] == [2, 4, 1, 3, 3]
    assert (store.why(BAT, "hp").rule, store.why(BAT, "mood")) == ("turn", None)


@pytest.fixture
def played(opened, database):
    with opened(database, start(), rules) as store:
        store.dispatch(Turn("fly"))
        store.undo()
        store.dispatch(Turn("explore"))
    return database


@pytest.mark.parametrize("how", [{"templates": [WingedBat]}, {"start": start(WingedBat)}])
def test_opening_brings_a_game_up_to_its_classes_once_and_a_switch_brings_another_line(played, how):
    for _ in range(2):
        with Store.open(played, rules, **how) as store:
            bat = store.world.get(BAT, WingedBat)
            assert (bat.hp, bat.wings, store.length, store.entry(2).event) == (12, 2, 2, Upgraded(1, 1))
            assert not store.can_undo and store.at(1).get(BAT, Bat).hp == 10
    with Store.open(played, rules, **how) as store:
        bat = store.switch("main").get(BAT, WingedBat)
        assert (bat.hp, bat.wings, store.length, store.can_undo) == (9, 2, 2, False)
    with Store.open(played, Rules()) as store:
        assert store.world.get(BAT, WingedBat) == bat


def test_classes_that_would_lose_a_value_are_refused_and_change_nothing(played):
    with Store.open(played, rules, templates=[BareBat]) as store:
        with pytest.raises(UpgradeError, match="pos"):
            store.switch("main")
        assert store.line == "line 2"
    with Store.open(played, rules, templates=[Bat]) as store:
        revision = store.switch("main") and store.revision
    with pytest.raises(UpgradeError, match="pos"):
        Store.open(played, rules, templates=[BareBat])
    with Store.open(played, rules) as store:
        assert store.revision == revision


def test_a_process_with_the_old_classes_is_not_handed_the_new_world(opened, played):
    old = opened(played, start(), rules)
    opened(played, start(), rules).dispatch(Turn("fly"))
    assert old.refresh().get(BAT, Bat).hp == 9
    opened(played, start(WingedBat), rules)
    with pytest.raises(UpgradeError, match=r"another process.*bat"):
        old.refresh()
    assert old.world.get(BAT, Bat).hp == 9


def test_a_copy_is_brought_up_to_classes_alone(opened, played):
    store = opened(played, start(), rules)
    assert store.copy(templates=[WingedBat]).world.get(BAT, WingedBat).wings == 2
    assert store.refresh().get(BAT, Bat).hp == 10
