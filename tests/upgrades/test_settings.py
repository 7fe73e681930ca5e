import pytest

from gamestate import (
    GAME,
    Define,
    Flip,
    Make,
    Rules,
    Set,
    SettingError,
    Swing,
    Tick,
    Unset,
    UpgradeError,
    Wait,
    upgrade,
)
from gamestate.upgrades import add_default, rename_setting
from tests.house import ADA, BO, CHEST, KEY, LAMP, YARD, house
from tests.upgrades.test_steps import sound


def played(name):
    later = YARD.child("lamp", "later")
    return house().apply(
        Define("lamp", {name: 1}),
        Set(LAMP, name, 2),
        Set(LAMP, "notes", {"fuel": "a key within a setting is data"}),
        Set(KEY, "fuel", 3),
        Wait(1),
        Unset(LAMP, name),
        Set(KEY, "fuel", 4),
        Make("lamp(red)", at=YARD, settings={name: 5}, id=later),
        Set(later, name, 6),
        Define("lamp(blue)", {name: 7}),
    )


def test_a_renamed_setting_equals_one_that_had_the_new_name_all_along():
    assert sound(rename_setting("fuel", "oil", template="lamp")(played("fuel"))) == played("oil")


def test_without_a_template_every_record_is_renamed():
    world = sound(rename_setting("fuel", "oil")(played("fuel").apply(Set(GAME, "fuel", 9))))
    world = Rules().step(world, Tick(1)).after
    assert [dict(world[id].settings) for id in (GAME, KEY)] == [{"oil": 9}, {"oil": 4}]


def test_a_setting_of_the_game_is_renamed_alone():
    world = rename_setting("fuel", "oil", template=GAME)(played("fuel").apply(Set(GAME, "fuel", 9)))
    assert world == played("fuel").apply(Set(GAME, "oil", 9))


def test_a_save_that_never_wrote_the_setting_is_left_as_it_is():
    assert rename_setting("visited", "seen")(house()) == house()


def test_a_waiting_swing_sets_the_new_name():
    world = rename_setting("open", "ajar", template="chest")(house().apply(Wait(1), Swing(CHEST, open=True)))
    assert Rules().step(sound(world), Tick(1)).after[CHEST].settings == {"ajar": True}


@pytest.mark.parametrize(
    ("commands", "step", "reason"),
    [
        ([Set(KEY, "a", 1), Set(KEY, "b", 1)], rename_setting("a", "b"), r"key\(1\)\) has both"),
        ([Set(LAMP, "lit", True)], rename_setting("on", "lit"), r"lamp\(1\)\) has both"),
        ([Set(LAMP, "lit", True)], rename_setting("lit", "on"), r"lamp\(1\)\) has both"),
        ([], rename_setting("on", "colour"), r"the template lamp\(red\) has both"),
        ([Wait(1), Set(LAMP, "lit", 1)], rename_setting("on", "lit"), "waits until 1 ms has both"),
        ([Wait(1), Make("key", YARD, {"a": 1, "b": 2})], rename_setting("a", "b"), "1 ms has both"),
        ([Wait(1), Flip(LAMP)], rename_setting("on", "lit"), "Flip knows only 'on'"),
        ([], rename_setting("open", "ajar"), r"door\(1\)\) is the door of a way"),
        ([], rename_setting("on", "lit", template="lamp(red)"), "has it from lamp"),
        ([], rename_setting("on", "lit", template="lamb"), "did you mean lamp"),
        ([], add_default("lamp", "on", 0), "it has one already, false"),
        ([], add_default("lamb", "fuel", 1), "did you mean lamp"),
    ],
)
def test_a_step_that_would_lose_a_value_or_its_meaning_is_refused(commands, step, reason):
    with pytest.raises(UpgradeError, match=reason):
        step(house().apply(*commands))


def test_a_default_shows_only_where_a_record_has_no_value_of_its_own():
    world = sound(add_default("person", "health", 10)(house().apply(Set(BO, "health", 3))))
    assert [world.setting(person, "health") for person in (ADA, BO)] == [10, 3]
    assert add_default("person", "health", 10)(world) == world


def test_a_default_joins_those_that_the_template_has():
    assert add_default("lamp", "fuel", 1)(house()).templates["lamp"] == {"fuel": 1, "on": False}


def test_a_default_of_the_game_never_replaces_the_players_own():
    step = add_default(GAME, "score", 0)
    assert sound(step(house())) == house().apply(Set(GAME, "score", 0))
    assert step(house().apply(Set(GAME, "score", 7))).setting(GAME, "score") == 7


def test_a_default_that_could_not_be_saved_is_refused_when_the_step_is_made():
    with pytest.raises(SettingError, match="'fuel'"):
        add_default("lamp", "fuel", object())


@pytest.mark.parametrize("value", [5, 5.0, 6])
def test_a_world_given_a_default_equals_one_that_had_it_all_along(value):
    def made(defaults):
        makes = (Make(kind, at=YARD, settings={"fuel": value}) for kind in ("oil", "oil(red)", "oil(blue)"))
        kinds = Define("oil", defaults), Define("oil(red)"), Define("oil(blue)", {"fuel": 7})
        return upgrade(house(), templates=kinds).apply(*makes)

    assert sound(add_default("oil", "fuel", 5)(made({}))) == made({"fuel": 5})
