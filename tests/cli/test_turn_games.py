"""The commands, on a game of two players that counts turns and has two versions."""

from pathlib import Path

import pytest

from gamestate import Rules, Store, load, save
from gamestate.upgrades import rename_event
from tests.cli.running import play, run

GAME = """\
from gamestate import *

class EndTurn(Event): ...
class Dock(Notice): ...

rules = Rules()

@rules.on(EndTurn)
def end_turn(world, g, e):
    if g.actor != Symbol("ann") or world.clock:
        raise Refused("Not now.")
    return [Emit(Tick(1)), Wait(3), Say("Docked."), Emit(Dock())]

rules.after(Dock)(lambda world, g, e: None)

def new_world():
    builder = WorldBuilder(seed=1, version=len(upgrades) + 1)
    sea = builder.place("sea", "room")
    for name in ("ann", "bob"):
        builder.make("person", at=sea, id=name)
    return builder.build()
"""


@pytest.fixture(autouse=True)
def versions(folder):
    Path("one.py").write_text(GAME + "upgrades = {}")
    Path("two.py").write_text(GAME + "upgrades = {1: lambda world: world}")


def played(rules):
    lines = ["end turn", "save a.gsave", "trace a.trace"]
    assert play(lines, "a.db", "--rules", rules, "--as", "ann").err == ""


@pytest.mark.parametrize(("old", "new", "version"), [("one.py", "two.py", 1), ("two.py", "one.py", 2)])
def test_a_replay_needs_the_version_that_was_played(old, new, version):
    played(old)
    for source in ("a.db", "a.trace"):
        assert run("replay", source, "--rules", new).fails_with(f"played in version {version}")
        assert run("replay", source, "--rules", old).code == 0


def test_every_command_notices_a_newer_save():
    played("two.py")
    for command in ("show", "check", "map", "profile", "diff a.gsave"):
        for source in ("a.gsave", "a.db"):
            assert run(*command.split(), source, "--rules", "one.py").fails_with("newer than this one")


def test_another_games_events_ask_for_its_rules():
    played("one.py")
    save(world := rename_event("Dock", "NoClassHasThisName")(load("a.gsave")), "b.gsave")
    Store.open("b.db", Rules(), start=world).close()
    for command in ("play b.gsave", "play b.db", "play c.db --from b.gsave", "replay a.db"):
        assert run(*command.split()).fails_with("name its game with --rules")


def test_check_tries_no_event_where_no_person_is_played():
    play(["save a.gsave"], "--rules", "one.py")
    assert run("check", "a.gsave", "--rules", "one.py").out.endswith("no place was visited.\n")
