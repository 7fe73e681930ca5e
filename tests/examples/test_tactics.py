import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.contenders import tactics_example, tactics_twin
from examples.tactics import data, game, plans
from examples.tactics.game import FIELD, Attack, Effect, EndTurn, Item, Unit, Walk
from gamestate import GameStateError, Globals, Refused, Reseed, Set, Store, Symbol

ROOT = Path(__file__).parents[2]
FROST = data.FOLDER / "mods" / "frost.toml"
KNIGHT, ARCHER, MAGE, GOBLIN = (Symbol(f"field(unit({number}))") for number in (1, 2, 3, 5))


def arranged(*commands, mods=()):
    return Store(game.new_world(mods=mods, seed=1).apply(*commands), game.rules)


def names(step):
    return [type(notice).__name__ for notice in step.notices]


def test_a_battle_plays_as_on_the_dataclass_twin_whose_rules_are_no_shorter():
    events = tactics_example.battle(data.LEVEL, 16)
    twins = tactics_example.Dispatches(data.LEVEL, events), tactics_example.Pickles(data.LEVEL, events)
    ours, theirs = ([[type(each).__name__ for each in move] for move in twin.play()] for twin in twins)
    assert ours == theirs and ["Struck", "Hurt", "Died"] in ours and ["Hurt"] in ours
    assert twins[0].state() == twins[1].state()
    sources = (Path(module.__file__).read_text(encoding="utf-8") for module in (game, tactics_twin))
    ours, theirs = (len(list(filter(None, source.splitlines()))) for source in sources)
    assert ours <= theirs


def test_the_heroes_can_win():
    store = Store(game.new_world(seed=2), game.rules)
    while not game.winner(store.world):
        list(plans.play_turn(store, alert=plans.ALERT if store.world.clock % 2 else 99))
    assert game.winner(store.world) == "heroes"


@pytest.mark.parametrize(
    "event",
    [
        Walk(KNIGHT, (7, 4)),
        Walk(KNIGHT, (1, 3)),
        Walk(GOBLIN, (9, 4)),
        Attack(KNIGHT, GOBLIN),
        Attack(ARCHER, KNIGHT),
        Attack(KNIGHT, FIELD),
    ],
)
def test_a_move_out_of_reach_or_out_of_turn_is_refused(event):
    with pytest.raises(Refused):
        arranged().dispatch(event)


def test_an_item_adds_to_its_carrier_and_a_unit_walks_once():
    store = arranged()
    store.dispatch(Walk(ARCHER, (4, 2)))
    assert [item.healing for item in store.world.all(Item, at=ARCHER)] == [2]
    with pytest.raises(Refused):
        store.dispatch(Walk(ARCHER, (4, 3)))


def test_burning_lasts_two_of_its_victims_turns():
    store = arranged(Set(GOBLIN, "pos", (3, 5)), Set(GOBLIN, "health", 50))
    store.dispatch(Attack(MAGE, GOBLIN))
    assert [names(store.dispatch(EndTurn())) for _ in range(5)] == [["Hurt"], [], ["Hurt"], [], []]
    assert store.world.all(Effect) == []


def test_a_bat_dies_with_its_witch():
    store = arranged()
    store.dispatch(EndTurn())
    store.dispatch(EndTurn())
    (bat,) = store.world.all(Unit, master=bool)
    store.edit(bat.master, "pos", (3, 4))
    store.edit(bat.master, "wounds", 8)
    assert names(store.dispatch(Attack(KNIGHT, bat.master))) == ["Struck", "Hurt", "Died"]
    assert bat.id not in store.world


def test_a_mod_is_added_to_an_old_save_and_removed_again(tmp_path):
    def opened(*mods):
        return Store.open(tmp_path / "t.db", game.rules, start=game.new_world(mods=mods), synchronous=False)

    with opened() as store:
        store.edit(GOBLIN, "pos", (3, 5))
    with opened(FROST) as store:
        store.dispatch(Attack(MAGE, GOBLIN))
        assert (store.world.get(GOBLIN).armour, store.world.all(Effect)[0].speed) == (1, -3)
    with opened() as store:
        assert (store.world.get(GOBLIN).armour, store.world.get(MAGE).inflicts) == (0, "effect(burning)")
        for _ in range(6):
            store.dispatch(EndTurn())
        assert store.world.all(Effect) == []


def test_the_twin_takes_a_mod_and_an_undo_too():
    plain, modded = (tactics_twin.Game(data.LEVEL, mods, []) for mods in ((), [FROST]))
    plain.play(plain.end_turn)
    modded.load(plain.past[0])
    plain.undo()
    assert [(each.battle.team, each.battle.units[5].armour) for each in (plain, modded)] == [
        ("heroes", 0),
        ("heroes", 1),
    ]


def test_looking_ahead_tries_every_roll_and_never_the_real_dice():
    world = arranged(Set(KNIGHT, "pos", (8, 4)), Set(ARCHER, "pos", (9, 3)), Set(FIELD, "team", "foes")).world
    assert {Globals(world.apply(Reseed(seed))).roll(3) for seed in plans.SEEDS} == {1, 2, 3}
    seen = []
    for each in (world.apply(Reseed(seed)) for seed in range(6)):
        seen.append((plan := plans.best_plan(each, each.get(GOBLIN)), plans.outcomes(each, plan)))
    assert seen == seen[:1] * 6 and seen[0][0][-1] == Attack(GOBLIN, ARCHER)


@pytest.mark.parametrize(
    ("mod", "error"),
    [
        ("[unit.orc]\nhelth = 3", r"the row unit\(orc\).*'helth'.*health"),
        ("[unit.orc]\npower = 'much'", r"the row unit\(orc\).*'power'"),
        ("[unit.orc]\ncolour = 'redd'", r"the row unit\(orc\).*'colour'"),
        ("[unit.orc]\ngrudge = 'nobody'", r"the row unit\(orc\).*'grudge'"),
        ("[unit.orc]\ninflicts = 'effect(burnin)'", r"the row unit\(orc\): inflicts.*effect\(burning\)"),
        ("[units.orc]\npower = 1", "mod.toml.*'units'"),
        ("[unit.orc", "cannot read .*mod.toml"),
    ],
)
def test_a_bad_mod_is_named(tmp_path, mod, error):
    (tmp_path / "mod.toml").write_text(mod)
    with pytest.raises((data.DataError, GameStateError), match=error):
        game.new_world(mods=[tmp_path / "mod.toml"])


def edited_level(folder, terrain=None, piece=None):
    level = json.loads(data.LEVEL.read_text(encoding="utf-8"))
    level["layers"][0].update(terrain or {})
    level["layers"][1]["objects"][0].update(piece or {})
    (folder / "level.json").write_text(json.dumps(level), encoding="utf-8-sig")
    return folder / "level.json"


@pytest.mark.parametrize(
    "piece",
    [
        {"type": "", "class": "unit(knight)"},
        {"gid": 1, "y": 280},
        {"x": 130.5, "y": 270, "width": 0, "height": 0},
    ],
)
def test_a_piece_may_be_any_of_tileds_objects(tmp_path, piece):
    assert game.new_world(edited_level(tmp_path, piece=piece), seed=1) == game.new_world(seed=1)


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"piece": {"type": "unit(nite)"}}, "object 1 names"),
        ({"piece": {"x": 0, "y": 0}}, "object 1 is at"),
        ({"piece": {"x": -56}}, "object 1 is at"),
        ({"terrain": {"data": "AQAAAA=="}}, "CSV"),
        ({"terrain": {"data": [1] * 159 + [9]}}, r"\(15, 9\)"),
    ],
)
def test_a_bad_level_is_named(tmp_path, change, error):
    with pytest.raises(data.DataError, match=f"level.json.*{error}"):
        game.new_world(edited_level(tmp_path, **change))


@pytest.fixture
def window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pytest.importorskip("pygame")
    from examples.tactics import window

    monkeypatch.setattr(window, "FRAME_RATE", 0)
    window.drawing._font.cache_clear()  # another test may have ended pygame since
    yield window
    window.pygame.display.quit()


def played(window, monkeypatch, database, *actions):
    """Each action is a square to click, or a key."""
    pygame, size = window.pygame, window.drawing.SIZE
    events = [
        pygame.Event(pygame.KEYDOWN, key=ord(each))
        if isinstance(each, str)
        else pygame.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(each[0] * size, each[1] * size))
        for each in actions
    ]
    monkeypatch.setattr(pygame.event, "wait", iter([*events, pygame.Event(pygame.QUIT)]).__next__)
    window.play(database, data.LEVEL, [])
    with Store.open(database, game.rules, game="ford") as store:
        return store.world


def test_a_move_can_be_undone_until_the_turn_ends_even_after_a_restart(window, monkeypatch, tmp_path):
    def knight(*actions):
        return played(window, monkeypatch, tmp_path / "t.db", *actions).get(KNIGHT).pos

    assert knight((2, 4), (5, 4), (17, 2)) == (5, 4)
    assert knight("z") == (2, 4)
    assert knight((2, 4), (4, 4), " ", "z", "z") == (4, 4)


def test_the_window_forecasts_an_attack_and_animates_a_kill(window):
    window.pygame.display.init()
    window.pygame.font.init()
    shown = window.Window(arranged(Set(GOBLIN, "pos", (5, 4)), Set(GOBLIN, "wounds", 2)))
    shown.chosen, shown.pointed = KNIGHT, (5, 4)
    shown.draw()
    assert shown.forecast(shown.plan(), GOBLIN) == "kills, 2 in 3" and shown.store.length == 0
    shown.store.edit(GOBLIN, "wounds", 5)
    pictures = {
        window.pygame.image.tobytes(shown.screen, "RGB")
        for event in shown.plan()
        for _ in window.drawing.frames(shown.screen, shown.store.dispatch(event))
    }
    assert GOBLIN not in shown.store.world and len(pictures) > 40


def test_a_missing_mod_is_one_line_and_makes_no_save(tmp_path):
    pytest.importorskip("pygame")
    command = [sys.executable, "-m", "examples.tactics", tmp_path / "t.db", "--mod", "nothing.toml"]
    done = subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, env=os.environ | {"SDL_VIDEODRIVER": "dummy"}
    )
    assert done.returncode == 1 and done.stderr.startswith("cannot read nothing.toml")
    assert list(tmp_path.iterdir()) == []
