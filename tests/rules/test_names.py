"""A template that `visible` names wrongly is an error, since its records would be shown."""

import pytest

import gamestate as gs
from gamestate import Event, Make, Rules, Say, Symbol, Template, WorldError


class Sealed(Template): ...


class Covenant(Sealed):
    reward: int = 9


class Whisper(Event):
    to: str


def new_world(*templates):
    builder = gs.WorldBuilder()
    sea = builder.place("sea", "room")
    for template in templates:
        builder.template(template)
    for id, what in {"ann": "person", "bob": "person", "a": Covenant(), "b": "card(red)"}.items():
        builder.make(what, at=sea, id=id)
    return builder.build()


def hiding(*templates):
    rules = Rules()
    rules.on(Whisper)(lambda world, g, e: [Say("Psst.", to=e.to)])
    for template in templates:
        rules.visible(template)(lambda world, viewer, id: False)
    return rules


@pytest.mark.parametrize(
    "name", ["covenant", "Covenant", "covenent", "seeled(covenant)", "sealed(covnant)", "red", "crad(red)"]
)
def test_visible_refuses_a_name_that_plainly_means_another(name):
    for use in (hiding(name).check, lambda world: hiding(name).seen_by(world, "ann")):
        with pytest.raises(WorldError, match=r"did you mean (sealed\(covenant\)|card\(red\))"):
            use(new_world())
    assert "a" in hiding(name).seen_by(new_world(name), "ann")


@pytest.mark.parametrize("name", ["letter", "cart", "card(blue)", "lamp(red)"])
def test_visible_takes_a_template_that_comes_later(name):
    rules, world = hiding(name), new_world()
    assert "a" in rules.seen_by(world, "ann")
    assert "new" not in rules.seen_by(world.apply(gs.Define(name), Make(name, "sea", id="new")), "ann")


def test_rules_run_on_a_view_that_lacks_a_hidden_template():
    rules = hiding("rooms")
    view = rules.seen_by(new_world("rooms").apply(Make("rooms", "sea")), "ann")
    assert rules.step(view, Whisper("ann")).said == ["Psst."]


def test_a_step_with_no_actor_says_how_to_name_one():
    with pytest.raises(WorldError, match=r"actor=.*play_as"):
        _ = gs.Globals(new_world()).actor
    assert gs.Globals(new_world(), actor="ann").actor == Symbol("ann")
