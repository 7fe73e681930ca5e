import pytest

from gamestate import (
    GAME,
    Carried,
    Define,
    Make,
    MakePlace,
    Move,
    Retemplate,
    Rules,
    Set,
    Symbol,
    Tick,
    UpgradeError,
    Wait,
)
from gamestate.upgrades import rename_template
from tests.house import BO, CELLAR, HALL, KEY, LAMP, YARD, house
from tests.upgrades.test_steps import sound


@pytest.mark.parametrize("new", ["light", "item(light)", "lamp(oil)"])
def test_records_keep_their_ids_and_settings_under_the_new_template(new):
    before = house().apply(Make("lamp(red)", at=YARD), Define("lampshade"))
    world = sound(rename_template("lamp", new)(before))
    assert [world[lamp].template for lamp in before.find("lamp")] == [new, f"{new}(red)"]
    assert [world[id].settings for id in before] == [before[id].settings for id in before]
    assert "lampshade" in world.templates and "lamp" not in world.templates


def test_defaults_from_the_old_head_come_along_and_those_of_the_new_head_join_them():
    before = house().apply(Make("lamp(red)", at=YARD), Define("gem", {"on": 0, "worth": 5}))
    world = sound(rename_template("lamp(red)", "gem(ruby)")(before))
    assert world.templates["gem(ruby)"] == {"colour": "red", "on": False}
    assert world[YARD.child("lamp", 1)].settings == {"colour": "red", "on": False, "worth": 5}
    assert world[LAMP] == before[LAMP]


def test_waiting_commands_use_the_new_template():
    before = house().apply(
        Wait(1),
        Make("lamp. red", at=YARD),
        Retemplate(KEY, "lamp"),
        Define("lamp(blue)"),
        MakePlace("lighthouse", "lamp"),
    )
    step = Rules().step(sound(rename_template("lamp", "light")(before)), Tick(1))
    assert step.dropped == ()
    assert [command.template for command in step.commands] == ["light(red)", "light", "light(blue)", "light"]


def test_symbols_that_mean_the_template_follow_it_but_addresses_and_text_do_not():
    def naming(template):
        return [{"drops": Symbol(f"{template}(dark)")}, Symbol(template), Symbol("room(7)"), "room"]

    before = house().apply(
        Set(GAME, "now", naming("room")),
        Define("key", {"default": naming("room")}),
        Wait(1),
        Set(HALL, "later", naming("room")),
    )
    world = Rules().step(sound(rename_template("room", "area")(before)), Tick(1)).after
    for address, name in [(GAME, "now"), (KEY, "default"), (HALL, "later")]:
        assert list(world.setting(address, name)) == naming("area")
    assert world[CELLAR].template == "area(dark)"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("lamp", "door", "door exists already"),
        ("lamp(red)", "lamp", "lamp exists already"),
        ("key", "ghost", r"ghost\(pale\) exists already"),
        ("key", "bell", "bell exists already"),
        ("lamb", "light", "did you mean lamp"),
        ("person", "robot", "cannot be carried|must be a person"),
        ("person(guest)", "robot", "cannot be carried"),
        ("lamp", "game", "game's own"),
    ],
)
def test_a_rename_that_would_merge_templates_or_break_the_world_is_refused(old, new, reason):
    world = house().apply(
        Define("ghost(pale)"),
        Define("person(guest)"),
        Retemplate(BO, "person(guest)"),
        Move(KEY, Carried(BO)),
        Wait(1),
        Define("bell"),
    )
    with pytest.raises(UpgradeError, match=reason):
        rename_template(old, new)(world)


def test_a_setting_that_equals_a_default_of_the_new_head_stays_the_records_own():
    def made(template):
        make = Make(template, at=YARD, settings={"weight": 1}, id="anvil")
        return house().apply(Define("item", {"weight": 1}), Define(template), make)

    world = sound(rename_template("iron", "item(iron)")(made("iron")))
    assert world == made("item(iron)") and world.own_settings("anvil") == {"weight": 1}
