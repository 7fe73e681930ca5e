from gamestate import Go, MakePlace, Rules, SetWay, Swing, Wait, WorldBuilder, dressup
from gamestate.tools import survey
from tests.tools.games import corridor, counting, flipping, on_pull, room, things, with_keys

BARRED = corridor(3, things("lever", 1, on=False), door=2)


def test_a_place_behind_a_door_that_nothing_opens_is_unreached():
    found = survey(BARRED, flipping())
    assert (found.reached, found.unreached, found.complete) == (2, [room(3)], True)


def test_a_door_that_opens_after_a_wait_is_walked_through():
    found = survey(BARRED, on_pull(lambda world, g, e: [Wait(500), Swing(room(2).child("door", 1), True)]))
    assert (found.unreached, found.complete) == ([], True)


def test_a_place_that_only_a_rule_leads_to_is_reached():
    assert survey(BARRED, on_pull(lambda world, g, e: [Go(room(3))])).unreached == []


def test_a_search_that_gave_up_is_not_complete():
    found = survey(BARRED, counting(), budget=50)
    assert (found.unreached, found.complete) == ([room(3)], False)


def test_a_failing_rule_is_listed_and_leaves_the_answer_open():
    found = survey(BARRED, on_pull(lambda world, g, e: 1 / 0))
    assert len(found.failures) == 1 and "ZeroDivisionError" in found.failures[0]
    assert not found.complete


def test_ways_that_lead_nowhere_are_listed_even_where_no_walk_goes():
    world = BARRED.apply(SetWay(room(3), "up", room(9)), SetWay(room(1), "in", room(1).child("lever", 1)))
    assert [(place, way.dir) for place, way in survey(world, Rules()).nowhere] == [
        (room(1), "in"),
        (room(3), "up"),
    ]


def test_a_place_that_only_groups_others_is_not_listed_but_an_island_is():
    world = corridor(2).apply(MakePlace("house", "room"), MakePlace(room(7), "room"))
    assert survey(world, Rules()).unreached == [room(7)]


def test_with_no_friend_nothing_is_reached():
    builder = WorldBuilder()
    builder.place(room(1), "room")
    assert survey(builder.build(), Rules()).unreached == [room(1)]


def test_keys_are_carried_to_their_door_past_a_million_positions():
    def furnish(builder):
        things("lever", *range(1, 11), *range(1, 11), on=False)(builder)
        things("key", 2, 7, 9)(builder)

    found = survey(corridor(12, furnish, door=10), with_keys(3))
    assert (found.unreached, found.complete) == ([], True)


def test_every_grid_place_of_the_default_world_is_reached():
    found = survey(dressup.default_world(), dressup.rules, budget=300)
    assert found.reached == 60
    assert {place.kind for place in found.unreached} == {"elsewhere"}
    assert [(place.name, way.dir) for place, way in found.nowhere] == [("B6", "S")]


def test_a_grid_costs_one_step_a_square():
    calls = []
    right = next(rule.on_event for rule in dressup.rules if rule.name == "world")
    rules = dressup.rules.replace("world", lambda *args: calls.append(1) or right(*args))
    found = survey(dressup.grid_world(20, 20), rules)
    assert (found.reached, found.complete, len(calls)) == (400, True, 399)


def test_a_walled_off_square_is_found():
    corner = "world(start)(square(A1))"
    world = dressup.grid_world(12, 12).apply(*(SetWay(corner, way, None) for way in ("E", "SE", "S")))
    found = survey(world, dressup.rules)
    assert (list(map(str, found.unreached)), found.complete) == ([corner], True)
