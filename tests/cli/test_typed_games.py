"""The commands, on a game whose templates are classes."""

from pathlib import Path

import pytest

from gamestate import Define, Make, Rules, Store, Template, WorldBuilder, load, save
from gamestate.tools.loading.loader import Game
from tests.cli.running import run

pytestmark = pytest.mark.usefixtures("folder")

KINDS = """\
from gamestate import Template

class Well(Template):
    depth: int = {depth}
    {more}
"""
GAME = """\
import wellkinds
from gamestate import Event, Person, Rules, Say, WorldBuilder

class Sound(Event): ...

def new_world():
    builder = WorldBuilder(seed=1)
    builder.play_as(builder.make(Person(), at=builder.place("farm(well)", wellkinds.Well())))
    return builder.build()

rules = Rules()

@rules.on(Sound)
def sound(world, g, e):
    return [Say(repr(g.get(world.friend.at, wellkinds.Well)))]
"""


def play(source, *lines, **kinds):
    Path("wellkinds.py").write_text(KINDS.format(**kinds))
    Path("well.py").write_text(GAME)
    return run("play", *source, "--rules", "well.py", input="\n".join(lines).encode())


def test_a_games_version_and_classes_are_read_from_one_new_world():
    class Pump(Template): ...

    def start():
        builder = WorldBuilder(version=4)
        builder.template(Pump)
        builds.append(builder.build())
        return builds[-1]

    builds, game = [], Game(Rules(), start)
    assert (game.version(), game.templates(), len(builds)) == (4, [Pump], 1)


def test_a_class_that_neither_a_stored_nor_a_new_world_has_is_left_out():
    class Bucket(Template): ...

    def world(*templates, version=1):
        builder = WorldBuilder(version=version)
        for template in templates:
            builder.place("farm", template)
        return builder.build()

    game = Game(Rules(), lambda: world(version=2), names={"Bucket": Bucket})
    stored = world(version=2), world("bucket", version=2), world(Bucket(), version=2), world(version=1)
    assert [game.templates(each) for each in stored] == [[], [Bucket], [Bucket], [Bucket]]


@pytest.mark.parametrize("version", [1, 99])
def test_the_default_games_upgrades_and_classes_leave_another_games_world_alone(version, monkeypatch):
    monkeypatch.setattr("gamestate.dressup.upgrades", {1: lambda world: 1 // 0}, raising=False)
    builder = WorldBuilder(version=version)
    builder.make("item", at=builder.place("farm(well)", "room"), settings={"depth": 3})
    save(world := builder.build(), "well.gsave")
    for command in ("show well.gsave", "play well.db --from well.gsave", "play well.db", "map well.db"):
        assert run(*command.split()).err == ""
    with Store.open("well.db", Rules()) as store:
        assert store.world == world


def test_a_trace_replays_after_a_new_field_and_a_database_says_where_it_starts():
    play(["old.db"], "wait", "wait", "trace old.trace", depth=3, more="")
    play(["old.db"], "wait", depth=3, more="is_dry: bool = False")
    assert run("replay", "old.trace", "--rules", "well.py").out == "Replayed 2 steps, with no difference.\n"
    assert "starts after step 3" in run("replay", "old.db", "--rules", "well.py").out
    assert "starts after step 3" in run("trace", "old.db", "-o", "new.trace").out


@pytest.mark.parametrize("source", ["old.gsave", "old.db"])
def test_an_old_game_is_brought_up_to_the_classes(source):
    first = play([source] if source == "old.db" else [], "sound", "save old.gsave", depth=3, more="")
    assert (first.code, first.err) == (0, "") and "depth=3)" in first.out
    later = play([source], "sound", depth=5, more="is_dry: bool = False")
    assert (later.code, later.err) == (0, "") and "depth=5, is_dry=False)" in later.out
    assert load("old.gsave").setting("farm(well)", "depth") == 3


def test_a_renamed_class_that_no_new_world_has_is_noticed():
    Path("pond.py").write_text(
        "from gamestate import Rules, Template, WorldBuilder\n"
        "class Toad(Template): warts: int = 0\n"
        "rules, new_world = Rules(), lambda: WorldBuilder().build()\n"
    )
    builder = WorldBuilder()
    builder.play_as(builder.make("person", at=builder.place("pond", "room")))
    save(
        builder.build().apply(Define("frog", {"warts": 0}, {"warts": "int"}), Make("frog", "pond")), "a.gsave"
    )
    assert "rename_template('frog', 'toad')" in run("play", "a.gsave", "--rules", "pond.py").err


@pytest.mark.parametrize("name", ["format-1.gsave", "format-1.json", "format-2.gsave", "format-2.json"])
def test_an_old_files_row_that_play_may_have_changed_outlasts_the_new_worlds(name):
    path = str(Path(__file__).parents[1] / "saves/frozen" / name)
    stored = load(path)
    template = next(
        name for name, row in stored.templates.items() if row and name not in stored._table.schema.declared
    )
    builder = WorldBuilder(version=stored.version)
    builder.template(template, dict.fromkeys(stored.templates[template], "before play"))
    game = Game(Rules(), builder.build)
    save(game.upgrade(game.stored_in(path)), "again.gsave")
    assert game.upgrade(game.stored_in("again.gsave")).templates[template] == stored.templates[template]
