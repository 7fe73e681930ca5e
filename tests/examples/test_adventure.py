import subprocess
import sys
from pathlib import Path

import pytest

from examples.adventure import game
from examples.adventure.terminal import HELP, answer
from gamestate import GAME, Store, UpgradeError, WorldBuilder, load, loads, save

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

    def has(self, name):
        return self.store.world.setting(self.store.world.friend.id, name)


@pytest.fixture
def player():
    return Player(game.new_world(seed=1))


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
    assert player.store.world.setting(GAME, "score") == 60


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
    assert player.has("health") < 10 and after.find("item(coin)") and after.waiting
    player("undo")
    assert player.store.world == before
    assert (player("open chest"), player.store.world) == (said, after)


def test_poison_burns_each_turn_until_it_wears_off(player):
    player(*TO_THE_CHEST)
    health = [10, player.has("health")]
    for _ in range(5):
        player("wait")
        health.append(player.has("health"))
    assert len(set(health)) == 1 + game.POISON_TURNS
    assert health[-1] == health[game.POISON_TURNS] and not player.has("poisoned")


def test_the_antidote_stops_the_poison_and_is_used_up(player):
    player("east", "east", "take antidote", "west", "west", *TO_THE_CHEST)
    health = player.has("health")
    player("use antidote on me", "wait")
    assert player("inventory") == f"You carry: nothing. Health: {health}. Score: 0."


def test_the_dice_decide_the_loot_and_each_coin_scores_while_it_is_carried():
    scores = set()
    for seed in range(8):
        player = Player(game.new_world(seed))
        player(*TO_THE_CHEST, "take coin", "take coin")
        scores.add(player.store.world.setting(GAME, "score"))
        assert player("drop coin", "drop coin", "inventory").endswith("Score: 0.")
    assert scores == {5, 10}


def test_the_butler_wanders_everywhere_but_through_the_locked_door(player):
    rooms = set()
    for _ in range(60):
        player("wait")
        world = player.store.world
        rooms.add(world.place_of(world.setting(GAME, "wanderer")).name)
    assert rooms == {"hall", "kitchen", "pantry", "cellar"}


def test_a_version_1_save_gets_the_house_of_version_2():
    old, fresh = loads(VERSION_1.read_bytes()), game.new_world()
    world = load(VERSION_1, upgrades=game.upgrades)
    assert (old.version, world.version, fresh.version) == (1, 2, 2)
    assert (world.check(), world.dangling(), world.templates) == ([], [], fresh.templates)
    assert [(p.id, p.ways, p.settings) for p in world.places.values()] == [
        (p.id, p.ways, p.settings) for p in fresh.places.values()
    ]
    assert world.find("item(antidote)", within="house(pantry)") == old.find("item(potion)") != []


def test_a_version_1_save_plays_on_to_the_end():
    player = Player(load(VERSION_1, upgrades=game.upgrades))
    assert player("inventory") == "You carry: key. Health: 5. Score: 10."
    assert "The bite has healed." in player(TO_THE_CROWN[0])
    player(*TO_THE_CROWN[1:])
    assert game.won(player.store.world)


def test_a_version_1_database_is_upgraded_once(tmp_path):
    path = tmp_path / "games.db"
    Store.open(path, game.rules, start=load(VERSION_1)).close()
    for _ in range(2):
        with Store.open(path, game.rules, upgrades=game.upgrades) as store:
            assert (store.world, store.position) == (load(VERSION_1, upgrades=game.upgrades), 1)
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
