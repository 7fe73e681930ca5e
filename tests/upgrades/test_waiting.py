"""Steps on what exists only in waiting commands."""

import pytest

import gamestate as gs
from gamestate import GAME, Define, Emit, Make, Pull, Rules, Set, Symbol, Tick, Wait
from gamestate import upgrades as ready
from tests.house import CHEST, HALL, LAMP, house
from tests.upgrades.test_played_worlds import Echo
from tests.upgrades.test_steps import sound

BELL = HALL.child("bell", "big")


@pytest.mark.parametrize("fields", [None, {"note": "int", "size": "int"}])
@pytest.mark.parametrize(
    ("step", "template", "settings"),
    [
        (ready.rename_template("bell", "gong"), "gong", {"note": 2, "size": 3}),
        (ready.rename_setting("note", "pitch", template="bell"), "bell", {"pitch": 2, "size": 3}),
        (ready.rename_setting("size", "girth"), "bell", {"note": 2, "girth": 3}),
        (ready.add_default("bell", "loud", True), "bell", {"note": 2, "size": 3, "loud": True}),
        (ready.change_setting("bell", "note", str), "bell", {"note": "2", "size": 3}),
        (ready.change_setting("bell", "size", lambda size: gs.ABSENT), "bell", {"note": 2}),
    ],
)
def test_a_step_reaches_a_template_that_a_waiting_command_will_define(step, template, settings, fields):
    world = house().apply(
        Set(GAME, "next", Symbol("bell")),
        Wait(1),
        Define("bell", {"note": 1, "size": 1}, fields),
        Make("bell", HALL, {"note": 2}, id=BELL),
        Set(BELL, "size", 3),
    )
    after = sound(Rules().step(sound(step(world)), Tick(1)).after)
    assert (after[BELL].template, after[BELL].settings) == (template, settings)
    assert after.setting(GAME, "next") == Symbol(template)


def test_an_event_within_an_event_is_renamed_reshaped_and_readdressed():
    class Tug(gs.Event):
        thing: Symbol
        force: tuple[int, int]

    step = ready.compose(
        ready.rename_event("Pull", "Tug"),
        ready.reshape_event("Tug", lambda old: old | {"force": (1, 2)}),
        ready.rename_address(LAMP, "lantern"),
    )
    rules, heard = Rules(), []
    rules.on(Echo)(lambda world, g, e: [Emit(e.inner)])
    rules.on(Tug)(lambda world, g, e: heard.append(e) or [])
    rules.step(sound(step(house().apply(Wait(1), Emit(Echo(Echo(Pull(LAMP))))))), Tick(1))
    assert heard == [Tug("lantern", (1, 2))]


def test_a_waiting_swing_is_changed_with_its_setting():
    world = ready.change_setting("chest", "open", int)(house().apply(Wait(1), gs.Swing(CHEST, True)))
    assert gs.same(Rules().step(world, Tick(1)).after.setting(CHEST, "open"), 1)
