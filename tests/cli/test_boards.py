"""`map`, `play` and `show` on games with grids, positions and declared fields."""

from pathlib import Path

import pytest

from examples.roguelike import game as roguelike
from examples.sokoban import game as sokoban
from gamestate import GAME, Grid, Set, SetWay, WorldBuilder, save
from gamestate.tools import solve
from tests.cli.running import play, run

pytestmark = pytest.mark.usefixtures("folder")
SOKOBAN, ROGUELIKE = (("--rules", f"examples.{name}.game") for name in ("sokoban", "roguelike"))


def drawn(world, *options):
    save(world, "board.gsave")
    result = run("map", "board.gsave", *options)
    assert (result.code, result.err) == (0, "")
    return result.out.splitlines()


def cave(settings, *things):
    b = WorldBuilder()
    b.place("cave", "floor", settings)
    made = [b.make(template, at="cave", settings={"pos": pos}) for template, pos in things]
    if made:
        b.play_as(made[0])
    return b.build()


@pytest.mark.parametrize("level", sokoban.LEVELS[:1] + sokoban.LEVELS[2:])
def test_sokoban_is_drawn_in_its_usual_notation(level):
    assert drawn(sokoban.new_world(level))[:-1] == level.strip().splitlines()


def test_places_are_drawn_by_their_ways_on_request_or_where_tiles_would_hide_a_wall():
    world = sokoban.new_world()
    assert "[ @x1y3  ]" in "".join(drawn(world, "--places"))
    assert "[ @x1y3  ]" in "".join(drawn(world.apply(SetWay(world.friend.at, "N", None))))


def test_the_roguelike_has_every_wall_and_thing_in_its_cell():
    world = roguelike.new_world(3)
    *rows, key = drawn(world)
    floor, glyphs = world.get("floor(1)", roguelike.Floor), dict(e.split()[::-1] for e in key.split("  "))
    assert [[glyph == "#" for glyph in column] for column in zip(*rows, strict=True)] == floor.walls.tolist()
    things = [*world.all(roguelike.Monster, at=floor.id), *world.all(roguelike.Item, at=floor.id)]
    spots = {thing.pos: roguelike.name(thing) for thing in things} | {floor.up: "you", floor.down: "down"}
    assert {(x, y): rows[y][x] for x, y in spots} == {cell: glyphs[name] for cell, name in spots.items()}
    assert len(set(glyphs.values())) == len(glyphs)


def test_a_large_grid_is_drawn_around_you_or_an_address():
    world = cave({"walls": Grid.full((3000, 3000), False)}, ("person", (2000, 10)), ("bat", (0, 2999)))
    assert drawn(world, "--size", 3) == [
        "...",
        ".@.",
        "...",
        "@ you",
        "This part is x 1999 to 2001, y 9 to 11.",
    ]
    assert drawn(world, "--size", 2, "--at", "cave(bat(1))")[:2] == ["..", "b."]


def test_any_grid_of_any_record_can_be_drawn():
    grids = {"tiles": Grid([[0], [7]]), "heat": Grid([[-1e308], [1e308]]), "none": Grid.full((0, 300), 0)}
    world = cave(grids).apply(Set(GAME, "board", Grid([[True], [False]])))
    assert [drawn(world, *options)[0] for options in ([], ["--grid", "heat"], ["--at", "game"])] == [
        ".7",
        ".#",
        "#.",
    ]
    assert not any(drawn(world, "--grid", "none")[:-1])
    assert run("map", "board.gsave", "--grid", "hot").fails_with("no grid 'hot'", "tiles, heat, none")


def test_sokoban_is_played_to_its_end_and_says_so():
    moves = [event.dir for event in solve(sokoban.new_world(), sokoban.rules, sokoban.won)]
    turns = play([*moves, "look", "undo"], *SOKOBAN).out.split("\n> ")
    assert ["You have won." in turn for turn in turns] == [False] * len(moves) + [True, True, False]
    assert "* crate on goal" in turns[-2] and "$ crate" in turns[-1]


def test_a_won_that_fails_is_told_and_stops_nothing():
    Path("broken.py").write_text(Path(sokoban.__file__).read_text() + "\ndef won(world): return 1 // 0\n")
    result = play(["n", "n"], "--rules", "broken.py")
    assert "ZeroDivisionError" in result.last_turn and "→ level(tile(x1y1))" in result.last_turn


@pytest.mark.parametrize("line", ["e", "go east", "walk e"])
def test_the_roguelike_is_walked_by_direction_and_drawn_again(line):
    world = roguelike.new_world(3)
    save(world, "rogue.gsave")
    x, y = world.get(world.friend.id, roguelike.Hero).pos
    turn = play([line], "rogue.gsave", *ROGUELIKE).last_turn
    assert [row for row in turn.splitlines() if len(row) == 80 and row[0] == "#"][y][x : x + 2] == "<@"
    assert turn.count(": pos ") == 1  # the board shows where the monsters went


def test_show_gives_declared_fields_with_their_types():
    save(roguelike.new_world(3), "rogue.gsave")
    out = " ".join(run("show", "rogue.gsave", "floor(1)(monster(1))").out.split())
    assert "pos: tuple[int, int] (" in out and "hp: int " in out and "heading: Literal['N'" in out


@pytest.mark.parametrize(
    "value",
    [
        list(range(9000)),
        set(range(9000)),
        dict.fromkeys(range(9000), "a"),
        [["a" * 9000] * 9] * 9,
        b"a" * 9000,
    ],
    ids=["list", "set", "dict", "nested", "bytes"],
)
def test_show_gives_the_start_and_the_length_of_a_large_value(value):
    save(cave({"large": value}), "large.gsave")
    out = run("show", "large.gsave", "cave").out
    assert len(out) < 600 and "… 9,000 " in out
    assert len(run("show", "large.gsave", "cave", "--all").out) > 9000


def test_play_tells_only_what_a_list_gains():
    world = roguelike.new_world(3)
    hero = world.get(world.friend.id, roguelike.Hero)
    sword = world.all(roguelike.Sword, at="floor(1)")[0]
    save(world.apply(Set(sword.id, "pos", hero.pos), Set(hero.id, "log", ["Earlier."] * 500)), "rogue.gsave")
    turn = play(["take sword"], "rogue.gsave", *ROGUELIKE).last_turn
    assert 'log gains ["You take the sword."]' in turn and "Earlier" not in turn
