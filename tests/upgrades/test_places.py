import pytest

from gamestate import (
    GAME,
    Define,
    Door,
    Emit,
    GameStateError,
    Go,
    Leave,
    Make,
    MakePlace,
    Remove,
    Rules,
    Say,
    Set,
    SetWay,
    Symbol,
    Tick,
    UpgradeError,
    Wait,
    Way,
    WorldBuilder,
    WorldError,
)
from gamestate.upgrades import remove_place, split_place
from tests.house import ADA, BO, CELLAR, CHEST, DOOR, HALL, KEY, LAMP, YARD, house
from tests.upgrades.test_steps import sound

STAIRS = Symbol("house(stairs)")


def test_a_split_hands_over_things_ways_and_the_ways_back():
    step = split_place(HALL, STAIRS, things=[CHEST, "door", "piano"], ways=["down"], link=("E", "W"))
    world = sound(step(house().apply(Set(HALL, "floor", "oak"))))
    assert (world.contents(HALL), world.contents(STAIRS)) == ([LAMP, ADA], [CHEST, DOOR])
    assert world.place_of(KEY) == STAIRS
    assert list(world[HALL].ways) == [Way("N", YARD), Way("E", STAIRS)]
    assert list(world[STAIRS].ways) == [Way("W", HALL), Way("down", CELLAR, Door(DOOR))]
    assert list(world[CELLAR].ways) == [Way("up", STAIRS, Door(DOOR))]
    assert world.way(YARD, "S").to == HALL
    assert (world[STAIRS].template, world[STAIRS].settings) == ("room", {"floor": "oak"})


def test_a_split_takes_another_template_and_settings():
    world = sound(split_place(HALL, STAIRS, template="stairs", settings={"steps": 9})(house()))
    assert (world[STAIRS].template, world[STAIRS].settings) == ("stairs", {"steps": 9})


def test_a_neighbour_that_both_halves_lead_to_still_leads_to_the_old_one():
    world = split_place(HALL, STAIRS, ways=["W"])(house().apply(SetWay(HALL, "W", YARD)))
    assert (world.way(STAIRS, "W").to, world.way(YARD, "S").to) == (YARD, HALL)


def test_waiting_commands_follow_a_way_that_was_handed_over():
    def waiting(place):
        return [
            Wait(1),
            Emit(Leave(place, "N")),
            SetWay(place, "N", None),
            SetWay(YARD, "W", place),
            Go(HALL),
        ]

    step = split_place(HALL, STAIRS, ways=["N"])
    assert sound(step(house().apply(*waiting(HALL)))) == step(house()).apply(*waiting(STAIRS))


def test_a_removed_place_leaves_all_that_was_there_to_another():
    nook = HALL.child("nook")
    before = house().apply(MakePlace(nook, "room"), Make("key", at=nook), SetWay(YARD, "E", nook))
    world = sound(remove_place(HALL, into=YARD)(before))
    assert list(world.places) == [CELLAR, YARD]
    assert world.contents(YARD) == [BO, LAMP, CHEST, DOOR, ADA, nook.child("key", 1)]
    assert world.dangling() == house().dangling()
    assert (world.friend.at, list(world[CELLAR].ways)) == (YARD, [])
    with pytest.raises(WorldError, match="no id is used twice"):
        world.apply(MakePlace(HALL, "room"))


def test_what_named_a_removed_place_names_the_other():
    before = house().apply(
        Set(GAME, "homes", [{"of": YARD}, BO]),
        Define("key", {"fits": YARD}),
        Wait(1),
        Set(YARD, "wet", True),
        SetWay(YARD, "E", HALL),
        Emit(Leave(YARD, "S")),
        SetWay(HALL, "W", YARD),
        Go(YARD),
        Make("key", at=YARD),
    )
    step = Rules().step(sound(remove_place(YARD, into=CELLAR)(before)), Tick(1))
    assert step.commands == [SetWay(HALL, "W", None), Go(CELLAR), Make("key", at=CELLAR)]
    assert list(step.after.setting(GAME, "homes")) == [{"of": CELLAR}, BO]
    assert step.after.setting(KEY, "fits") == CELLAR


def test_lists_keep_their_turns_when_one_is_emptied():
    before = house().apply(Wait(1), Set(YARD, "wet", True)).apply(Wait(1), Say("first"))
    world = sound(remove_place(YARD, into=HALL)(before)).apply(Wait(1), Say("second"))
    assert Rules().step(world, Tick(1)).said == ["first", "second"]


def test_a_place_that_play_has_removed_already_needs_no_removing():
    world = house().apply(Remove(CELLAR))
    assert remove_place(CELLAR, into=HALL)(world) == world


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (split_place(HALL, YARD), "exists already"),
        (split_place(LAMP, STAIRS), "is not a place"),
        (split_place("house(hal)", STAIRS), "did you mean"),
        (split_place(HALL, STAIRS, link=("N", "S")), r"house\(hall\) has a way N already"),
        (split_place(HALL, STAIRS, ways=["N"], link=("S", "N")), r"house\(stairs\) has a way N already"),
        (remove_place(HALL, into=HALL), "would be removed too"),
        (remove_place(HALL, into=LAMP), "is not a place"),
        (remove_place(LAMP, into=HALL), "is not a place"),
        (remove_place("house(hal)", into=YARD), "did you mean"),
    ],
)
def test_a_step_that_would_overwrite_or_strand_something_is_refused(step, reason):
    with pytest.raises(UpgradeError, match=reason):
        step(house())


@pytest.mark.parametrize("options", [{"things": "lamp"}, {"ways": "down"}, {"link": "NS"}, {"link": ["N"]}])
def test_one_text_is_not_read_as_a_list_of_its_letters(options):
    with pytest.raises(UpgradeError, match="cannot split"):
        split_place(HALL, STAIRS, **options)


@pytest.mark.parametrize("option", ["things", "ways", "link", "settings"])
@pytest.mark.parametrize("value", [3, "ab"])
def test_an_option_of_the_wrong_type_gets_one_of_our_errors(option, value):
    with pytest.raises(GameStateError):
        split_place(HALL, "house(nook)", **{option: value})


def test_a_step_takes_only_a_world():
    with pytest.raises(UpgradeError, match="takes a World, not a str"):
        split_place(HALL, "house(nook)")("old.gsave")


@pytest.mark.parametrize(
    ("options", "on"), [({"settings": {"on": False}}, False), ({"template": "room(lit)"}, True)]
)
def test_a_split_keeps_a_setting_that_equals_the_new_places_default(options, on):
    builder = WorldBuilder(seed=1)
    builder.template("room", {"on": False})
    builder.template("room(lit)", {"on": True})
    builder.place("house(hall)", "room", {"on": True})
    world = split_place("house(hall)", "house(den)", **options)(builder.build())
    assert world.own_settings("house(den)") == {"on": on}
