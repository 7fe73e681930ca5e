import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

pytest.importorskip("tcod", reason="the roguelike needs tcod")

import numpy
import tcod.path

from benchmarks.contenders import roguelike as peer
from benchmarks.suites import roguelike as suite
from benchmarks.timing import QUICK
from examples.roguelike import drawing, dungeon, game, window
from examples.roguelike.game import Descend, Floor, Hero, Item, Monster, Rest, Take, Troll, Use, Walk, Wraith
from gamestate import Carried, Make, Move, Refused, Set, Store, load, replay

ROOT = Path(__file__).parents[2]
# Saved at turn 145 by version 1, in which a troll's power was 6 and there was no wraith. Never rewrite it.
VERSION_1 = Path(__file__).with_name("roguelike-version-1.gsave")
# A process of its own, since SDL reads its environment only once.
TYPIST = """
import pathlib, sys
from tcod import event
from examples.roguelike.window import play
plain = {'scancode': event.Scancode.UNKNOWN, 'mod': event.Modifier.NONE}
keys = (event.KeyDown(sym=event.KeySym[name], **plain) for name in sys.argv[2:])
event.wait = lambda: [next(keys)]
play(pathlib.Path(sys.argv[1]), 1)
"""


def hero(world):
    return world.get(world.friend.id, Hero)


def floor(world):
    return world.get(world.friend.at, Floor)


def after(world, *events):
    for event in events:
        world = game.rules.step(world, event).after
    return world


def with_hero(world, **fields):
    return world.apply(*(Set(world.friend.id, name, value) for name, value in fields.items()))


def beside_a(monster, world):
    return world.apply(Make(monster(pos=dungeon.ahead(hero(world).pos, "E")), world.friend.at))


def carrying(world, item):
    return world.apply(Move(item.id, Carried(world.friend.id)))


def shown(screen, keys=""):
    for key in keys.split():
        screen.press(key)
    screen.draw(console := drawing.new_console())
    return "\n".join("".join(map(chr, row)) for row in console.ch.T)


def python(*arguments, **options):
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy"}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, text=True, capture_output=True, cwd=ROOT, env=environment, timeout=60, **options
    )


@pytest.fixture
def empty():
    return game.new_world(1, monsters=0)


@pytest.mark.parametrize("seed", range(20))
def test_a_floor_is_walled_in_and_connected_and_has_room_for_a_crowd(seed):
    walls, up, _, spots = dungeon.dig(Random(seed))
    assert walls.shape == (80, 43) and walls[[0, -1]].all() and walls[:, [0, -1]].all()
    distance = tcod.path.maxarray(walls.shape)
    distance[up] = 0
    tcod.path.dijkstra2d(distance, ~walls, 1, 1, out=distance)
    assert distance[~walls].max() < walls.size and len(spots) > 400


def test_a_seed_gives_one_dungeon_of_five_floors():
    assert game.new_world(3) == game.new_world(3) != game.new_world(4)
    assert [floor.depth for floor in game.new_world(3).all(Floor)] == [1, 2, 3, 4, 5]


def test_every_monster_on_the_floor_acts_each_turn():
    world = game.new_world(1, monsters=30)
    for was, now in zip(world.all(Monster), after(world, Rest()).all(Monster), strict=True):
        assert (was != now) == (world.place_of(was.id) == world.friend.at)


def test_what_was_in_view_is_remembered(empty):
    first = after(empty, Rest())
    moved = after(with_hero(first, pos=floor(first).down), Rest())
    assert floor(moved).seen[hero(first).pos] and not floor(first).seen[hero(moved).pos]
    assert numpy.asarray(floor(moved).seen).sum() > numpy.asarray(floor(first).seen).sum()


def test_a_fight_is_logged_and_said_and_ends_in_a_kill(empty):
    store, said = Store(beside_a(game.Orc, empty), game.rules), []
    while store.world.all(Monster):
        said += store.dispatch(Walk("E")).said
    assert hero(store.world).log[1:] == said and said[-1].startswith("You kill the orc")
    assert hero(store.world).hp < 40 and hero(store.world).pos == hero(empty).pos


def test_a_potion_is_taken_and_drunk_once(empty):
    potion = empty.all(game.Potion, at=empty.friend.at)[0]
    world = after(with_hero(empty, pos=potion.pos, hp=5), Take(potion.id), Use(potion.id))
    assert hero(world).hp == 15 and potion.id not in world


def test_one_shield_is_worn_at_a_time_and_stops_blows(empty):
    weak, *_, strong = empty.all(game.Shield)
    world = after(carrying(carrying(empty, weak), strong), Use(weak.id), Use(strong.id))
    assert [item.id for item in world.all(Item, worn=True)] == [strong.id]
    assert hero(after(beside_a(game.Orc, world), *[Rest()] * 10)).hp == 40


def test_what_cannot_be_done_is_refused(empty):
    item = empty.all(Item, at=empty.friend.at)[0]
    for world, event, reason in [
        (empty, Take(item.id), "not at your feet"),
        (empty, Use(item.id), "do not have"),
        (empty, Descend(), "No stairs"),
        (with_hero(empty, hp=0), Rest(), "over"),
        (carrying(empty, empty.all(game.Amulet)[0]), Rest(), "over"),
    ]:
        with pytest.raises(Refused, match=reason):
            after(world, event)
    with pytest.raises(Refused, match="wall"):
        after(empty, *[Walk("NW")] * 20)


def test_a_whole_game_is_won_replayed_and_undone():
    store, _ = suite.start(2, 12)
    start = store.world
    for event in suite.script(2, 12, 3000)[1]:
        store.dispatch(event)
    assert game.won(store.world) and store.world.check() == []
    replay(store.trace(), game.rules)
    while store.can_undo:
        store.undo()
    assert store.world == start


def test_a_version_1_save_follows_version_2_with_no_upgrade_step():
    old, new = load(VERSION_1), game.load_slot(VERSION_1)
    assert "monster(wraith)" not in old.templates and "monster(wraith)" in new.templates
    assert {troll.power for troll in old.all(Troll)} == {6}
    assert {troll.power for troll in new.all(Troll)} == {8}
    played = after(new, Walk("E"), *[Rest()] * 4)
    assert len(played.all(Wraith)) == 1 and hero(played).turns == 150 and played.check() == []


@pytest.mark.parametrize(("seed", "monsters"), [(1, 12), (2, 30), (3, 300)])
def test_the_peer_plays_the_same_game_and_undoes_it_alike(seed, monsters):
    store, session = suite.start(seed, monsters)
    for move, event in zip(*suite.script(seed, monsters, 400), strict=True):
        session.play(*move)
        store.dispatch(event)
    session.play(peer.rest)
    store.dispatch(Rest())
    for _ in range(5):
        assert suite.state_of_world(store.world) == suite.state_of_peer(session.game)
        store.undo()
        session.undo()


def test_the_peer_has_save_slots_too(tmp_path):
    peer.save_slot(state := peer.new_game(1), slot := tmp_path / "slot")
    assert peer.peek_slot(slot) == {"depth": 1, "hp": 40, "turns": 0}
    assert suite.state_of_peer(peer.load_slot(slot)) == suite.state_of_peer(state)


def test_the_game_is_no_longer_than_its_peer():
    ours, theirs = (
        sum(bool(line.strip()) for line in Path(module.__file__).read_text(encoding="utf-8").splitlines())
        for module in (game, peer)
    )
    assert ours <= theirs


def test_the_benchmark_gives_a_row_for_each_crowd_and_peer():
    assert [result.target for result in suite.run(QUICK)] == [0.6, None, 0.35, None]


def test_keys_walk_undo_and_redo(tmp_path):
    screen = window.Screen(tmp_path, 1)
    assert "turn 2" in (walked := shown(screen, "left .")) and "@" in walked
    assert "turn 0" in shown(screen, "z z") and "nothing to undo" in shown(screen, "z")
    assert shown(screen, "y y") == walked
    assert "There is nothing here." in shown(screen, "g")


def test_a_monster_is_drawn_only_in_view(tmp_path, empty):
    screen = window.Screen(tmp_path, 1)
    for world, count in [
        (empty.apply(Make(Troll(pos=floor(empty).down), empty.friend.at)), 0),
        (beside_a(Troll, empty), 1),
    ]:
        screen.store = Store(world, game.rules)
        assert "".join(shown(screen).splitlines()[: dungeon.HEIGHT]).count("T") == count


def test_the_inventory_menu_readies_a_sword(tmp_path, empty):
    screen = window.Screen(tmp_path, 1)
    screen.store = Store(with_hero(empty, pos=empty.all(game.Sword)[0].pos), game.rules)
    assert "a) sword +1" in shown(screen, "g i")
    assert "a) sword +1 (in hand)" in shown(screen, "a i")


def test_the_load_menu_describes_each_slot_and_loads_one(tmp_path):
    screen = window.Screen(saves := tmp_path / "saves", 1)
    shown(screen, ". . s b")
    (saves / "slot3.gsave").write_bytes(b"damaged")
    menu = shown(later := window.Screen(saves, 2))
    assert all(line in menu for line in ("a) Empty", "b) Floor 1, 40 HP, turn 2", "c) Unreadable"))
    assert "That slot is empty." in shown(later, "a")
    shown(later, "l c")
    assert "slot3.gsave" in later.notice
    shown(later, "l b")
    assert later.store.world == screen.store.world


def test_the_window_takes_keys_and_closes(tmp_path):
    played = python("-c", TYPIST, tmp_path, "LEFT", "KP_6", "PAGEUP", "S", "A", "Q", "A")
    assert played.returncode == 0, played.stderr
    assert window.describe(tmp_path / "slot1.gsave") == "Floor 1, 40 HP, turn 3"


def test_the_command_line_plays_the_same_rules():
    played = python(
        "-m", "gamestate", "play", "--rules", "examples/roguelike/game.py", input="rest\ndescend\n"
    )
    assert played.returncode == 0, played.stderr
    assert "No stairs lead down from here." in played.stdout + played.stderr
