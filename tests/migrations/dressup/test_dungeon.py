"""From the cemetery through all three gates to the treasure, and out at the castle."""

from gamestate import Leave, Make, save
from gamestate.cli import main
from gamestate.dressup import OpenChest, PickUp, PutOn, StepOn, rules
from gamestate.tools import solve, survey
from migrations.dressup import import_save
from tests.dressup.dungeons import imported_dungeon, room
from tests.dressup.walking import play

from .trips import exported, square


def do(world, *moves):
    """Each move is some ways, or the class of the one such event that is available."""
    for move in moves:
        for each in move.split() if isinstance(move, str) else [move]:
            events = rules.available(world)
            if isinstance(each, str):
                event = Leave(world.friend.at, each.replace("_", " "))
                assert event in events
            else:
                event = next(event for event in events if isinstance(event, each))
            world = play(world, event)
    return world


def test_solve_finds_the_way_through_a_small_dungeon():
    world = imported_dungeon()
    events = solve(world, rules, lambda world: world.friend.at == square("C1"))
    assert [type(event) for event in events if not isinstance(event, Leave)] == [
        *(StepOn, PickUp, PutOn, OpenChest, PutOn, StepOn)
    ]
    state = exported(do(play(world, *events[:-1]), OpenChest, "passage_1"))
    assert (state["background"]["kind"], [entry["id"] for entry in state["backpack"]]) == (
        "castle",
        ["crown"],
    )
    assert [cell["crossE"] for cell in state["worldsAway"]["w2"]["cells"].values()] == [True] * 4 + [False]


def test_the_real_dungeon_is_played_to_its_end(shared):
    world = import_save(shared / "data/saves/v0.0.490-dungeon.json").world
    castle = do(world, "out E")
    assert Leave(castle.friend.at, "passage 1") not in rules.available(castle)

    world = do(world, "out SW S passage_1 E E E N E S E N", StepOn, "N W N N W N E N N", PickUp, PutOn)
    world = do(world, "E S E S S W N", OpenChest, "S S E S", PutOn, "S S E N N N N N N N")
    assert world.friend.at == room("H1")
    world = do(world, *[OpenChest] * 4, StepOn, "passage_1")
    state = exported(world)["state"]
    assert (world.friend.at, state["world"]["at"]) == (square("E4"), "4,3")
    assert [entry["id"] for entry in state["backpack"]] == ["crown", "gold", "egg", "gems"]
    assert do(import_save(exported(world)).world, "passage_1").friend.at == room("H1")


def test_a_survey_reaches_every_square_of_the_real_dungeon(shared):
    world = import_save(shared / "data/saves/v0.0.490-dungeon.json").world
    assert {place.kind for place in survey(world, rules, budget=1000).unreached} == {"elsewhere"}


def test_solve_finds_some_way_past_more_loose_things_than_a_shortest_search_can_try(tmp_path, capsys):
    rocks = [Make("rock", square("A1"), {"seed": seed}) for seed in range(12)]
    save(imported_dungeon().apply(*rocks), path := tmp_path / "rocks.gsave")
    command = ["solve", str(path), "--reach", str(room("E1")), "--budget", "200"]
    assert (main(command), main([*command, "--any"])) == (3, 0)
    assert "OpenChest" in capsys.readouterr().out
