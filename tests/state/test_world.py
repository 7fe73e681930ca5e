import copy
import gc
import pickle
import sys
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gamestate as gs
from gamestate import (
    GAME,
    Carried,
    Door,
    Make,
    Move,
    Placed,
    Remove,
    Set,
    Symbol,
    WorldBuilder,
    WorldError,
    diff,
    patch,
)
from gamestate.state.editing.draft import Draft
from tests.house import ADA, BO, CELLAR, CHEST, DOOR, HALL, KEY, LAMP, YARD, house

WORLD = house()


def crowded(count):
    return WORLD.apply(*[Make("lamp", YARD)] * count)


def test_moving_keeps_an_id_and_rewrites_no_place():
    world = WORLD.apply(gs.Go(YARD))
    assert (world.friend.id, world.friend.at) == (ADA, YARD)
    assert [str(change) for change in diff(WORLD, world)] == [f"{ADA}: where {HALL} → {YARD}"]
    assert world[HALL] == WORLD[HALL]


@pytest.mark.parametrize("count", [1, 4, 5, 30])
def test_no_id_is_minted_twice_across_removals_and_saves(count):
    world = gs.loads(gs.dumps(crowded(count).apply(Remove(YARD.child("lamp", count)))))
    assert world.apply(Make("lamp(red)", YARD)).contents(YARD)[-1] == YARD.child("lamp", count + 1)


def test_a_removed_name_is_never_rebound():
    world = gs.loads(gs.dumps(WORLD.apply(Set(LAMP, "owner", [BO]), Remove(BO))))
    with pytest.raises(WorldError, match="removed"):
        world.apply(Make("person", YARD, id=BO))
    assert f"{LAMP}: owner names {BO}, where nothing is" in world.dangling()


@given(
    st.lists(
        st.tuples(st.sampled_from(["named", "next", "remove", "reload"]), st.integers(1, 7)), max_size=25
    )
)
def test_an_id_can_be_made_exactly_if_it_never_was(actions):
    world, made = WORLD, set()
    for action, number in actions:
        id = YARD.child("lamp", number)
        if action == "reload":
            world, saved = gs.from_json(gs.to_json(world)), world
            assert world == saved
        elif action == "remove":
            world = world.apply(*[Remove(id)] * (id in world))
        elif action == "next":
            made.add(max(made, default=0) + 1)
            world = world.apply(Make("lamp", YARD))
            assert world.contents(YARD)[-1].name == max(made)
        elif number in made:
            with pytest.raises(WorldError):
                world.apply(Make("lamp", YARD, id=id))
        else:
            world = world.apply(Make("lamp", YARD, id=id))
            made.add(number)
        assert world.check() == []


def test_nothing_new_is_made_under_a_removed_id():
    world = WORLD.apply(Remove(KEY))
    with pytest.raises(gs.WorldError, match="removed"):
        world.apply(gs.Make("lamp", HALL, id=KEY.child("lamp", 1)))


def test_making_and_removing_for_ever_leaves_nothing_behind():
    world = crowded(1)
    for number in range(2, 500):
        world = world.apply(Make("lamp", YARD), Remove(YARD.child("lamp", number)))
    assert len(gs.dumps(world)) < len(gs.dumps(crowded(1))) + 50 and len(world._table.layer.changed) < 10


def test_places_and_instances_share_a_counter():
    world = WORLD.apply(gs.MakePlace(YARD.child("lamp", 7), "room"), Make("lamp", YARD))
    assert world.contents(YARD)[-1] == YARD.child("lamp", 8)


def test_worlds_that_no_read_can_tell_apart_are_equal():
    there_and_back = WORLD.apply(gs.Go(YARD), gs.Go(HALL))
    assert there_and_back == WORLD and gs.dumps(there_and_back) == gs.dumps(WORLD)
    assert hash(there_and_back) == hash(WORLD)


def test_key_ignores_bookkeeping_and_arrival_order_but_equality_does_not():
    for commands in (
        [Move(LAMP, Placed(HALL))],
        [gs.Wait(5), gs.Say("")],
        [Make("key", YARD), Remove(YARD.child("key", 1))],
    ):
        assert WORLD.apply(*commands).key() == WORLD.key() and WORLD.apply(*commands) != WORLD
    assert house(seed=2).key() == WORLD.key() and house(seed=2) != WORLD
    assert WORLD.apply(gs.Flip(LAMP), gs.Flip(LAMP)).key() == WORLD.key() != WORLD.apply(gs.Flip(LAMP)).key()


def test_unseeded_builders_differ():
    assert WorldBuilder().build() != WorldBuilder().build()


@pytest.mark.parametrize("count", [3, 400])
def test_find_within_goes_by_where_things_are_now(count):
    world = crowded(count).apply(Move(YARD.child("lamp", 2), Placed(CHEST)), Move(LAMP, Carried(BO)))
    assert world.find("lamp", within=HALL) == world.find("lamp", within=CHEST) == [YARD.child("lamp", 2)]
    assert len(world.find("lamp", within=YARD)) == count


@pytest.mark.parametrize(
    "wrong", ["house(hal)(lamp(1))", "house(Hall)(lamp(1))", "house(hall)(lamp(2))", "House(hall)(lamp(1))"]
)
def test_an_unknown_address_suggests_near_ones(wrong):
    with pytest.raises(gs.UnknownAddress) as raised:
        crowded(2000)[wrong]
    assert f"did you mean {LAMP}" in str(raised.value)


def test_the_mappings_take_symbols_or_text_and_keep_to_their_kind():
    assert WORLD.places[str(HALL)] == WORLD[HALL] and WORLD.places.get(LAMP) is None
    assert LAMP in WORLD.instances and GAME not in WORLD.places and 3 not in WORLD
    with pytest.raises(KeyError, match="not an instance"):
        WORLD.instances[HALL]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (Make("lampp", HALL), "not defined; did you mean lamp"),
        (Make("lamp", GAME), "not a place or an instance"),
        (Move(CHEST, Placed(KEY)), "inside itself"),
        (Move(HALL, Placed(YARD)), "places do not move"),
        (Remove(CHEST), "not empty"),
        (Remove(GAME), "game's own settings"),
        (gs.PlayAs(LAMP), "must be a person"),
        (gs.Emit(gs.Pull(LAMP)), "needs rules"),
        (gs.Wait(-1), "from 0 up"),
        ("flip", "not a command"),
    ],
)
def test_a_command_that_cannot_apply_says_why_and_changes_nothing(command, words):
    with pytest.raises(WorldError, match=words):
        WORLD.apply(gs.Flip(LAMP), command)
    assert house() == WORLD


def test_a_copy_of_a_builder_goes_its_own_way():
    def start(seed):
        builder = WorldBuilder(seed=seed, version=3)
        builder.way(builder.place("hall", "room"), "N", "yard")
        return builder

    def finish(builder):
        builder.template("room", {"size": 2})
        builder.way("hall", "S", "cellar", via=Door(builder.make("door", at="hall")))
        return builder.build()

    first = start(1)
    assert finish(first.copy(seed=2)) == finish(start(2))
    assert first.build() == start(1).build()


def test_a_builder_may_go_on_after_an_error_or_a_build():
    builder = WorldBuilder(seed=1)
    hall = builder.place(HALL, "room")
    builder.way(hall, "N", YARD, via=gs.Door(DOOR))
    with pytest.raises(gs.UnknownAddress, match="door"):
        builder.build()
    builder.make("door", at=hall)
    for bad in (
        lambda: builder.way(hall, "W", YARD, back="E"),
        lambda: builder.way(hall, 3, hall),
        lambda: builder.play_as(DOOR),
    ):
        with pytest.raises(gs.GameStateError):
            bad()
    first = builder.build()
    builder.way(hall, "E", hall)
    builder.set(GAME, "score", 1)
    assert list(first[HALL].ways) == [gs.Way("N", YARD, gs.Door(DOOR))] and first[GAME].settings == {}
    assert list(builder.build()[HALL].ways)[1:] == [gs.Way("E", HALL)] and not first.has_friend


def test_check_names_what_a_raw_write_broke():
    draft = Draft.of(WORLD._table)
    draft.put(str(CHEST), None)
    draft.move(draft.row(str(LAMP)), "placed", str(LAMP))
    faults = "\n".join(gs.World(draft.commit()).check())
    assert (
        f"{KEY} is in {CHEST}, which does not exist" in faults and f"{LAMP} would be inside itself" in faults
    )


@pytest.mark.parametrize(
    "other", [gs.Flip(LAMP), Remove(LAMP), Remove(CELLAR), Make("key", DOOR), Set(LAMP, "on", 0)]
)
def test_a_patch_that_does_not_fit_is_refused_whole(other):
    changes = diff(WORLD, WORLD.apply(gs.Flip(LAMP), Move(KEY, Placed(CELLAR)), Remove(DOOR)))
    with pytest.raises(gs.PatchError, match=r"house\("):
        patch(WORLD.apply(other), changes)


def test_a_diff_is_right_between_versions_too_far_apart_to_remember_the_way():
    start = world = crowded(40)
    for turn in range(1200):
        lamp = YARD.child("lamp", turn % 20 + 1)
        world = world.apply(Set(lamp, "n", turn), Move(lamp, Placed(HALL if turn % 3 else CELLAR)))
        world._table.flush()
    assert len([change for change in diff(start, world) if change.part != "order"]) == 40
    assert patch(world, diff(world, start)) == start
    assert world._table.layer.change_log.keys_to(start._table.layer.change_log) is None


def test_a_diff_of_nearby_versions_reads_only_what_changed(monkeypatch):
    start = crowded(3000).apply(*(Set(YARD.child("lamp", n), "n", n) for n in range(1, 2000)))
    world = start
    for n in range(1, 30):
        world = world.apply(gs.Flip(YARD.child("lamp", n)))
    reads, get = [], type(world._table).get
    monkeypatch.setattr(type(world._table), "get", lambda table, key: reads.append(key) or get(table, key))
    assert len(diff(start, world)) == 29 and len(reads) < 200


def test_a_later_world_does_not_keep_an_earlier_one_alive():
    def changed(world, place):
        world = world.apply(Set(LAMP, "x", [place]), Move(LAMP, Placed(place)))
        world._table.flush()
        return world

    world = changed(WORLD, YARD)
    earlier, value = weakref.ref(world._table.layer), world.setting(LAMP, "x")
    for place in (CELLAR, HALL):
        world = changed(world, place)
    gc.collect()
    unheld = copy.copy(value)
    assert earlier() is None and sys.getrefcount(value) == sys.getrefcount(unheld)


def test_a_world_can_be_pickled_and_copied():
    world = WORLD.apply(Set(LAMP, "x", {"a": [Symbol("b")]}), Remove(KEY))
    assert pickle.loads(pickle.dumps(world)) == copy.deepcopy(world) == copy.copy(world) == world


def test_a_place_with_lazy_ways_and_owns_is_a_plain_value():
    place = WORLD.places[HALL]
    assert place.ways == [WORLD.way(HALL, "N"), WORLD.way(HALL, "down")] and place.owns == (LAMP, CHEST, DOOR)
    for twin in (pickle.loads(pickle.dumps(place)), copy.deepcopy(place), house()[HALL]):
        assert (twin, hash(twin), repr(twin)) == (place, hash(place), repr(place))


def test_a_series_that_has_run_out_is_refused_before_it_spoils_a_save():
    world = WORLD.apply(Make("lamp", YARD, id=YARD.child("lamp", 10**18 - 1)))
    with pytest.raises(WorldError, match="18 digits"):
        world.apply(Make("lamp", YARD))


@pytest.mark.parametrize(("made", "there"), [(1, 2), (2, 4), (3, 4), (5, 5), (40, 40)])
def test_a_patch_from_another_branch_leaves_no_id_past_its_counter(made, there):
    changes = diff(crowded(made), WORLD)[-1:]  # the last removal, or the counter's where there is one
    with pytest.raises(gs.PatchError, match="past its counter"):
        patch(crowded(there), changes)


def test_a_patch_cannot_move_the_clock_past_waiting_commands():
    changes = diff(WORLD, gs.Rules().step(WORLD, gs.Tick(9)).after)
    with pytest.raises(gs.PatchError, match="waiting"):
        patch(WORLD.apply(gs.Wait(5), gs.Flip(LAMP)), changes)


@pytest.mark.parametrize("new", ["a(", object(), [HALL]], ids=["text", "object", "list"])
@pytest.mark.parametrize(
    ("address", "part", "name", "old"),
    [
        (str(LAMP), "where", "", Placed(HALL)),
        (HALL, "way", "E", gs.ABSENT),
        (HALL, "template", "", "room"),
        (HALL, "order", "", WORLD.contents(HALL)),
        ("house(attic)", "record", "", gs.ABSENT),
        (GAME, "world", "clock", 0),
    ],
)
def test_a_change_that_is_malformed_is_refused(address, part, name, old, new):
    with pytest.raises(gs.PatchError):
        patch(WORLD, [gs.Change(address, part, name, old, new)])


@pytest.mark.parametrize(
    "way",
    [("a", "N", "c"), ("c", "N", "b", "S"), ("a", "N", "b", None, gs.Shut("c"))],
    ids=["to", "back", "via"],
)
def test_a_builder_refuses_another_way_with_the_same_label(way):
    builder = gs.WorldBuilder()
    for place in "abc":
        builder.place(place, "room")
    builder.way("a", "N", "b", back="S")
    builder.way("b", "S", "a", back="N")
    before = builder.build()
    with pytest.raises(gs.WorldError, match="already"):
        builder.way(*way)
    assert builder.build() == before


def test_a_builder_and_its_copy_do_not_see_each_others_writes():
    builder = gs.WorldBuilder()
    room = builder.place("hall", "room")
    builder.set(room, "size", 1)
    first, second = builder.copy(), builder.copy()
    builder.set(room, "size", 2)
    second.set(room, "size", 3)
    builder.set(builder.make("lamp", at=room), "size", 4)
    assert [each.build().setting(room, "size") for each in (first, builder, second)] == [1, 2, 3]
