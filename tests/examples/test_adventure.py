import subprocess
import sys
from pathlib import Path

import pytest

from examples.adventure import game
from examples.adventure.terminal import HELP, answer, score
from gamestate import (
    GAME,
    Set,
    SettingError,
    Store,
    UpgradeError,
    WorldBuilder,
    load,
    loads,
    save,
)

ROOT = Path(__file__).parents[2]
# Played in version 1: the key is taken, and the player stands poisoned on the porch.
VERSION_1 = Path(__file__).with_name("adventure-version-1.gsave")
TO_THE_CHEST = ["down", "open chest"]
TO_THE_CROWN = ["use key on door", "north", "take crown"]
WALKTHROUGH = [*TO_THE_CHEST, "take key", "up", *TO_THE_CROWN]


class Player:
    def __init__(self, world):
        self.store = Store(world, game.rules)

    def __call__(self, *lines):
        return [answer(self.store, line, Path("unused")) for line in lines][-1]

    @property
    def you(self):
        return self.store.world.get(self.store.world.friend.id, game.You)


@pytest.fixture
def player():
    return Player(game.new_world(seed=1))


def upgraded():
    return load(VERSION_1, upgrades=game.upgrades, templates=game.TEMPLATES)


def run(path, *lines):
    command = [sys.executable, "-m", "examples.adventure", str(path)]
    return subprocess.run(command, input="\n".join(lines), text=True, capture_output=True, cwd=ROOT)


@pytest.mark.parametrize("seed", range(5))
def test_the_walkthrough_wins_whatever_the_dice(seed):
    player = Player(game.new_world(seed))
    player(*WALKTHROUGH[:-1])
    assert not game.won(player.store.world)
    player(WALKTHROUGH[-1])
    assert game.won(player.store.world)
    assert score(player.store.world) == 60


@pytest.mark.parametrize(
    ("lines", "reply"),
    [
        (["north"], "The door is locked."),
        (["down", "take key"], "You see no key here."),
        (["take door"], "You can't do that with the door."),
        ([*TO_THE_CHEST, "open chest"], "It is open already."),
        ([*TO_THE_CHEST, "use key on chest"], "You are not carrying the key."),
        ([*TO_THE_CHEST, "take key", "use key on chest"], "There is no lock there for it to turn."),
        (["east", "east", "take antidote", "use antidote on me"], "That would be a waste."),
        (
            [*TO_THE_CHEST, "take key", "up", *["use key on door"] * 2],
            "There is no lock there for it to turn.",
        ),
        (["east", "east", "take antidote", "use antidote on antidote"], "That would be a waste."),
        (["dance"], HELP),
        ([""], HELP),
    ],
)
def test_a_refusal_is_explained_and_takes_no_turn(player, lines, reply):
    player("look", *lines[:-1])
    before = player.store.world
    assert player(lines[-1]) == reply
    assert player.store.world is before


def test_one_undo_takes_back_a_whole_turn_and_the_dice_fall_the_same_again(player):
    player("down")
    before, said, after = player.store.world, player("open chest"), player.store.world
    assert player.you.health < 10 and after.all(game.Coin) and after.waiting
    player("undo")
    assert player.store.world == before
    assert (player("open chest"), player.store.world) == (said, after)


def test_poison_burns_each_turn_until_it_wears_off(player):
    player(*TO_THE_CHEST)
    health = [10, player.you.health]
    for _ in range(5):
        player("wait")
        health.append(player.you.health)
    assert len(set(health)) == 1 + game.POISON_TURNS
    assert health[-1] == health[game.POISON_TURNS] and not player.you.poisoned


def test_the_antidote_stops_the_poison_and_is_used_up(player):
    player("east", "east", "take antidote", "west", "west", *TO_THE_CHEST)
    health = player.you.health
    player("use antidote on me", "wait")
    assert player("inventory") == f"You carry: nothing. Health: {health}. Score: 0."


def test_the_dice_decide_the_loot_and_each_coin_scores_while_it_is_carried():
    scores = set()
    for seed in range(8):
        player = Player(game.new_world(seed))
        player(*TO_THE_CHEST, "take coin", "take coin")
        scores.add(score(player.store.world))
        assert player("drop coin", "drop coin", "inventory").endswith("Score: 0.")
    assert scores == {5, 10}


def test_the_butler_wanders_everywhere_but_through_the_locked_door(player):
    rooms = set()
    for _ in range(60):
        player("wait")
        world = player.store.world
        rooms.add(world.place_of(world.get(GAME, game.Game).wanderer).name)
    assert rooms == {"hall", "kitchen", "pantry", "cellar"}


def test_a_version_1_save_gets_the_house_of_version_2():
    old, fresh = loads(VERSION_1.read_bytes()), game.new_world()
    world = upgraded()
    assert (old.version, world.version, fresh.version) == (1, 2, 2)
    assert (world.check(), world.dangling()) == ([], [])
    # `Person` allows any setting, so a save keeps the defaults that it had for "person".
    assert dict(world.templates) == {**fresh.templates, "person": {"health": 10, "poisoned": False}}
    assert [(p.id, p.ways, p.settings) for p in world.places.values()] == [
        (p.id, p.ways, p.settings) for p in fresh.places.values()
    ]
    assert world.find("item(antidote)", within="house(pantry)") == old.find("item(potion)") != []


def test_a_version_1_save_plays_on_to_the_end():
    player = Player(upgraded())
    assert player("inventory") == "You carry: key. Health: 5. Score: 10."
    assert "The bite has healed." in player(TO_THE_CROWN[0])
    player(*TO_THE_CROWN[1:])
    assert game.won(player.store.world)


def test_the_program_holds_a_version_1_save_to_the_classes(tmp_path):
    (path := tmp_path / "old.gsave").write_bytes(VERSION_1.read_bytes())
    assert run(path, "save", *TO_THE_CROWN).stdout.endswith("The crown is yours. Score: 60.\n")
    world = load(path)
    with pytest.raises(SettingError, match="did you mean health"):
        world.apply(Set(world.friend.id, "helth", 1))


def test_a_version_1_database_is_upgraded_once(tmp_path):
    path = tmp_path / "games.db"
    Store.open(path, game.rules, start=load(VERSION_1)).close()
    for _ in range(2):
        with Store.open(path, game.rules, upgrades=game.upgrades, templates=game.TEMPLATES) as store:
            assert (store.world, store.position) == (upgraded(), 1)


@pytest.mark.parametrize("templates", [None, game.TEMPLATES])
def test_an_upgraded_database_still_reads_its_version_1_world(tmp_path, templates):
    Store.open(path := tmp_path / "games.db", game.rules, start=load(VERSION_1)).close()
    with Store.open(path, game.rules, upgrades=game.upgrades, templates=templates) as store:
        assert store.at(0) == load(VERSION_1)


def test_a_save_from_a_later_version_is_refused(tmp_path):
    save(WorldBuilder(version=3).build(), path := tmp_path / "later.gsave")
    with pytest.raises(UpgradeError, match="newer"):
        load(path, upgrades=game.upgrades)
    result = run(path)
    assert result.returncode == 1 and "newer" in result.stderr and "Traceback" not in result.stderr


def test_the_program_saves_and_carries_on(tmp_path):
    path = tmp_path / "adventure.gsave"
    assert run(path, *WALKTHROUGH[:4], " SAVE ").returncode == 0
    assert run(path, *WALKTHROUGH[4:]).stdout.endswith("The crown is yours. Score: 60.\n")
