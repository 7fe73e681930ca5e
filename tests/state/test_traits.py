"""Every `Template` base counts, and two classes never share a template."""

import pytest

import gamestate as gs
from gamestate import Person, Template, WorldBuilder, dumps, from_json, loads, to_json


class Parcel(Template):
    kg: int = 1


class Sealed(Template):
    code: int = 0


class Dispatch(Parcel, Sealed): ...


class Telegram(Dispatch, template="wire"): ...


class Courier(Sealed, Person): ...


class Inspect(gs.Event):
    thing: gs.Symbol


def world_with(kind):
    b = WorldBuilder(seed=1)
    b.play_as(b.make(Person(), at=b.place("office", "room"), id="ann"))
    b.make(kind(code=42), at="office", id="it")
    return b.build()


@pytest.fixture(params=[Dispatch, Telegram])
def kind(request):
    return request.param


@pytest.fixture(params=[lambda w: w, lambda w: loads(dumps(w)), lambda w: from_json(to_json(w))])
def world(request, kind):
    return request.param(world_with(kind))


@pytest.mark.parametrize("base", [Parcel, Sealed])
def test_queries_find_a_record_by_each_base_with_or_without_its_class(world, kind, base):
    it = gs.Symbol("it")
    assert [type(found) for found in (*world.all(base), world.get(it, base))] == [kind, kind]
    for template in (base, base.__name__.lower()):
        assert world.is_a(it, template) and not world.is_a("ann", template)
        assert world.find(template) == [it]
    assert world.all(base, at="office") == world.all(base, within="office") == [world.get(it, base)]
    assert (len(world.all(Sealed, code=42)), world.all(Sealed, code=0), world.check()) == (1, [], [])


def test_a_rule_for_a_later_base_answers(world):
    rules = gs.Rules()
    rules.on(Inspect, Sealed)(lambda w, g, e: [gs.Say("sealed")])
    assert rules.step(world, Inspect("it")).said == ["sealed"]
    assert list(rules.available(world)) == [Inspect("it")]


@pytest.mark.parametrize(("hiding", "showing"), [(Sealed, Parcel), (Parcel, Sealed)])
def test_any_base_can_hide_a_record(world, hiding, showing):
    rules = gs.Rules()
    rules.visible(hiding)(lambda w, viewer, id: False)
    rules.visible(showing)(lambda w, viewer, id: True)
    assert rules.seen_by(world, "ann").all(Dispatch) == []


def test_the_first_base_comes_first(world):
    rules = gs.Rules()
    rules.on(Inspect, Sealed, name="sealed")(lambda w, g, e: [])
    rules.on(Inspect, Parcel, name="parcel")(lambda w, g, e: [])
    assert rules.step(world, Inspect("it")).rule == "parcel"


def test_a_default_of_a_later_base_is_inherited(world):
    assert world.apply(gs.Unset("it", "code"), gs.Define(Sealed, {"code": 7})).setting("it", "code") == 7


def test_a_person_by_a_later_base_can_be_played_and_carry():
    world = world_with(Courier).apply(gs.PlayAs("it"), gs.Make("sealed", gs.Carried("it")))
    assert loads(dumps(world)).check() == []


def test_a_class_that_a_rule_declares_has_its_bases():
    rules = gs.Rules()
    rules.on(Inspect)(lambda w, g, e: g.make(Telegram(), at="office") and [])
    assert len(rules.step(world_with(Sealed), Inspect("it")).after.all(Sealed)) == 2


class Rats:
    class Quota(Template):
        needed: int = 3


class Herbs:
    class Quota(Template):
        needed: int = 50


def test_two_classes_of_one_name_are_refused_by_every_path():
    b, rules, clash = WorldBuilder(), gs.Rules(), "both the template quota"
    b.make(Rats.Quota(), at=b.place("office", "room"), id="it")
    world = b.build()
    with pytest.raises(gs.WorldError, match=clash):
        b.make(Herbs.Quota(), at="office")
    with pytest.raises(gs.UpgradeError, match=clash):
        loads(dumps(world), templates=[Rats.Quota, Herbs.Quota])
    rules.on(Inspect)(lambda w, g, e: g.make(Herbs.Quota(), at="office") and [])
    with pytest.raises((gs.WorldError, gs.RuleError), match=clash):
        rules.step(world, Inspect("it"))


@pytest.mark.parametrize("waits", [[], [gs.Wait(5)]], ids=["now", "later"])
@pytest.mark.parametrize(
    "command",
    [
        lambda kind: gs.Make(kind(), "office"),
        lambda kind: gs.Make(kind, "office"),
        lambda kind: gs.MakePlace("shed", kind()),
    ],
)
def test_a_command_cannot_name_a_template_by_another_class_of_that_name(command, waits):
    b = WorldBuilder()
    b.make(Rats.Quota(), at=b.place("office", "room"), id="it")
    b.build().apply(*waits, command(Rats.Quota))
    with pytest.raises(gs.WorldError, match="both the template quota"):
        b.build().apply(*waits, command(Herbs.Quota))
