import importlib
import os
import py_compile
import sys
from pathlib import Path

import pytest

from gamestate import Pull, RuleError, Store, dressup
from gamestate.tools import LoadError, Reloader, compare, load_game, sources
from tests.tools.games import corridor, room, things

pytestmark = pytest.mark.usefixtures("folder")

WORLD = corridor(1, things("lever", 1))
LEVER = room(1).child("lever", 1)
GAME = """\
from __future__ import annotations
from dataclasses import dataclass
from gamestate import Event, Pull, Rules, Say, Symbol, WorldBuilder

class Ring(Event):
    bell: Symbol

@dataclass
class View:
    word: str

rules = Rules()

@rules.on(Pull, view=lambda world, e: View(WORD))
@rules.on(Ring, "lever", view=lambda world, e: View(WORD))
def speak(s, g, e):
    return [Say(s.word)]

{}
"""
LAST_LINE = GAME.count("\n")


def write(name, text):
    """Save a file with the same time stamp as every other, as two saves within one second may have."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    os.utime(name, (10**9, 10**9))


def saying(word):
    return GAME.format(f"WORD = {word!r}")


def said(game):
    return game.rules.step(WORLD, Pull(LEVER)).said[0]


@pytest.mark.parametrize(
    "spec", ["bells.py", "bells.py:rules", "bells", "bells:rules", " ./bells.py: rules "]
)
def test_a_game_loads_by_file_or_by_module(spec):
    write("bells.py", saying("one"))
    game = load_game(spec)
    assert (said(game), game.start, game.upgrades) == ("one", None, None)


def test_another_name_a_new_world_and_upgrades_are_picked_up():
    write(
        "bells.py",
        saying("one") + "quiet = Rules()\nupgrades = {1: id}\nnew_world = WorldBuilder(seed=5).build",
    )
    game = load_game("bells.py:quiet")
    assert (list(game.rules), game.start().seed, game.upgrades) == ([], 5, {1: id})


def test_a_new_world_that_fails_is_a_rule_error():
    write("bells.py", saying("one") + "def new_world(): 1 / 0")
    with pytest.raises(RuleError, match="new_world failed: ZeroDivisionError"):
        load_game("bells.py").start()


@pytest.mark.parametrize("name", ["random.py", "my game.v2.py", "Zoë/BELLS.PY", "test/__init__.py"])
def test_a_file_may_have_any_name(name):
    write(name, "import random; random.Random()\n" + saying("one").partition("\n")[2])
    assert said(load_game(Path(name))) == "one"


@pytest.mark.parametrize(
    "text", ["\ufeff" + saying("é"), saying("é").replace("\n", "\r\n")], ids=["mark", "crlf"]
)
def test_a_file_as_windows_saves_it_loads(text):
    write("bells.py", text)
    assert said(load_game("bells.py")) == "é"


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("missing.py", "no such file"),
        ("", "no such file"),
        ("missing", "No module named 'missing'"),
        ("bells.py:rule", "did you mean rules"),
        ("bells.py:WORD", "is a str, not Rules"),
        ("empty.py", "does not define Rules named 'rules'"),
        ("binary.py", "binary.py"),
        ("notes.txt", "notes.txt"),
    ],
)
def test_a_bad_spec_names_its_cause(spec, cause):
    for name, text in {
        "bells.py": saying("one"),
        "empty.py": "",
        "binary.py": b"\0\xff",
        "notes.txt": "?",
    }.items():
        write(name, text)
    with pytest.raises(LoadError, match=cause):
        load_game(spec)


@pytest.mark.parametrize("spec", ["bells.py", "bells"])
def test_a_save_of_the_same_size_and_time_is_seen_despite_bytecode(spec):
    write("bells.py", saying("one"))
    py_compile.compile("bells.py")
    reloader = Reloader(spec)
    assert reloader.poll() is None
    for word in ("two", "six"):
        write("bells.py", saying(word))
        assert reloader.poll() == f"Reloaded {spec}."
        assert (said(reloader.game), reloader.poll()) == (word, None)


@pytest.mark.parametrize(
    "bad", ["def broken(:", "1 / 0", "import missing", "raise SystemExit", "rules.on(3)", "  indented = 1"]
)
def test_a_failed_load_names_its_line_once_and_keeps_the_last_good_rules(bad):
    write("bells.py", saying("one"))
    reloader = Reloader("bells.py")
    write("bells.py", GAME.format(bad))
    assert f"bells.py, line {LAST_LINE}: " in reloader.poll()
    assert (said(reloader.game), reloader.poll()) == ("one", None)
    assert isinstance(reloader.error, LoadError)
    write("bells.py", saying("two"))
    assert reloader.poll().startswith("Reloaded")
    assert (said(reloader.game), reloader.error) == ("two", None)


def test_a_file_that_is_gone_for_a_moment_is_picked_up_again():
    write("bells.py", saying("one"))
    reloader = Reloader("bells.py")
    os.remove("bells.py")
    assert "no such file" in reloader.poll()
    write("bells.py", saying("two"))
    reloader.poll()
    assert said(reloader.game) == "two"


@pytest.mark.parametrize(
    ("spec", "line"),
    [("town/bells.py", "from words"), ("town/bells.py", "from .words"), ("town.bells", "from town.words")],
)
def test_the_files_that_a_game_imports_are_watched_too(spec, line):
    if line != "from words":
        write("town/__init__.py", "")
    write("town/bells.py", GAME.format(f"{line} import WORD"))
    write("town/words.py", "WORD = 'one'")
    py_compile.compile("town/words.py")
    reloader = Reloader(spec)
    write("town/words.py", "\nWORD = ")
    assert "words.py, line 2" in reloader.poll()
    write("town/words.py", "WORD = 'two'")
    reloader.poll()
    assert said(reloader.game) == "two"


def test_two_games_with_files_of_the_same_names_stay_apart():
    for name in ("one", "two"):
        write(f"{name}/bells.py", GAME.format("from words import WORD"))
        write(f"{name}/words.py", f"WORD = {name!r}")
    games = [load_game(f"{name}/bells.py") for name in ("one", "two")]
    assert list(map(said, games)) == ["one", "two"]


def test_a_module_that_the_program_imported_is_watched_but_not_replaced():
    write("bells.py", saying("one"))
    sys.path.insert(0, os.getcwd())
    theirs = importlib.import_module("bells")
    reloader = Reloader("bells")
    write("bells.py", saying("two"))
    reloader.poll()
    assert reloader.game.rules.step(WORLD, theirs.Ring(LEVER)).said == ["two"]
    assert sys.modules["bells"] is theirs


def test_play_goes_on_with_the_events_of_an_earlier_load():
    write("bells.py", saying("one"))
    reloader = Reloader("bells.py")
    first, store = reloader.game, Store(WORLD, reloader.game.rules)
    ring = first.names["Ring"](LEVER)
    store.dispatch(ring)
    write("bells.py", saying("two"))
    reloader.poll()
    store.rules = reloader.game.rules
    assert store.dispatch(ring).said == ["two"]
    assert [str(store.entry(step).event) for step in (1, 2)] == [str(ring)] * 2
    assert compare(load_game("bells.py").rules, reloader.game.rules, WORLD).equal


def test_rules_added_to_those_of_a_library_are_replaced_by_the_next_save():
    text = "from gamestate import *\nfrom gamestate.dressup import rules\nclass Ring(Event): pass\n"
    text += "rules.on(Ring)(lambda *_: [])\nrules.on(Pull)(lambda *_: [Say({!r})])"
    before = list(dressup.rules)
    write("more.py", text.format("one"))
    reloader = Reloader("more.py")
    write("more.py", text.format("bad") + "\n1 / 0")
    reloader.poll()
    write("more.py", text.format("two"))
    reloader.poll()
    world = corridor(1, things("bell", 1))
    assert reloader.game.rules.step(world, Pull(room(1).child("bell", 1))).said == ["two"]
    assert list(dressup.rules) == before


def test_the_source_follows_a_reload():
    write("bells.py", saying("one"))
    reloader = Reloader("bells.py")
    assert "Say(s.word)" in sources(reloader.game.rules)["speak"].text
    write("bells.py", saying("one").replace("Say(s.word)", "Say('same')"))
    reloader.poll()
    assert "Say('same')" in sources(reloader.game.rules)["speak"].text


@pytest.mark.parametrize("spec", ["town", "town/", "town/__init__.py"])
def test_a_deleted_file_is_called_deleted_though_its_folder_can_still_be_imported(spec):
    write("town/__init__.py", saying("one"))
    reloader = Reloader(spec)
    os.remove("town/__init__.py")
    assert "__init__.py: there is no such file" in reloader.poll()
