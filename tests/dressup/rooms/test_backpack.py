import pytest

from gamestate import Carried, Go, Leave, Refused
from gamestate.dressup import OpenChest, PickUp, PutDown, PutOn, rules
from migrations.dressup import export_save, import_save

from ..dungeons import imported_dungeon, room
from ..walking import play, square, standing_in

ROCK, CHEST = square("A6").child("rock", 1), square("A4").child("chest", 1)


def test_a_thing_keeps_its_address_while_it_is_carried_to_another_square():
    carrying = play(standing_in(square("A6")), PickUp(ROCK), "E")
    assert carrying.instances[ROCK].where == Carried(carrying.friend.id)
    assert play(carrying, PutDown(ROCK)).place_of(ROCK) == square("B6")


def test_picking_up_and_putting_down_again_leads_to_no_new_position():
    world = standing_in(square("A6"))
    assert play(world, PickUp(ROCK), PutDown(ROCK)).key() == world.key()


def test_each_thing_in_reach_adds_at_most_one_event():
    world = play(standing_in(square("B6")), PickUp(square("B6").child("rock", 2)))
    events = [event for event in rules.available(world) if not isinstance(event, Leave)]
    assert sorted(type(event).__name__ for event in events) == ["PickUp", "PickUp", "PickUp", "PutDown"]


def test_a_chest_gives_gold_once():
    opened = play(standing_in(square("A4")), OpenChest(CHEST))
    assert export_save(opened, ids=False)["state"]["backpack"] == [{"id": "gold", "got": 0, "from": "chest"}]
    with pytest.raises(Refused, match="open already"):
        play(opened, OpenChest(CHEST))


def test_what_is_put_down_does_not_land_on_a_plate():
    rock, plate = room("C1").child("rock", 1), room("C1").child("plate", 1)
    world = play(imported_dungeon().apply(Go(room("C1"))), PickUp(rock))
    held = play(world, PutOn(plate, rock))
    assert held.setting(plate, "lit")
    assert not play(held, PickUp(rock), PutDown(rock)).setting(plate, "lit")


def test_the_gems_of_a_real_backpack_are_carried_and_can_be_put_down(shared):
    world = import_save(shared / "faults/backpack.json").world
    [gems] = world.contents(world.friend.id)
    state = export_save(play(world, PutDown(gems)))["state"]
    assert (state["backpack"], state["background"]["things"][-1]["id"]) == ([], "gems")
