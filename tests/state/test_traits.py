"""Every `Template` base counts, and two classes never share a template."""

import copy
import sys
from types import ModuleType

import pytest

import gamestate as gs
from gamestate import Person, Template, WorldBuilder, dumps, from_json, loads, to_json
from gamestate.tools import compare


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


def tally_in(module, file=None):
    scope = {"__name__": module, "__file__": file or f"{module}.py", "Template": Template}
    exec("class Tally(Template):\n    needed: int = 3", scope)
    return scope["Tally"]


def making(kind, how=lambda g, kind: g.make(kind(), at="office")):
    rules = gs.Rules()
    rules.on(Inspect)(lambda w, g, e: (how(g, kind) and []) or [])
    return rules


@pytest.mark.parametrize(
    "how",
    [
        lambda g, kind: g.make(kind(), at="office"),
        lambda g, kind: g.make(type("Big", (kind,), {})(), at="office"),
        lambda g, kind: g.do(gs.Make(kind(), "office")),
        lambda g, kind: g.do(gs.Wait(1), gs.MakePlace("shed", kind)),
    ],
)
@pytest.mark.parametrize("path", ["built", "loaded", "stored", "made"])
def test_two_classes_with_one_name_and_one_body_are_refused_unless_one_is_the_other_run_again(
    how, path, tmp_path
):
    def played(second):
        first = tally_in("rats")
        rules, world = making(second, how), world_with(Sealed)
        rules.on(gs.Pull)(lambda w, g, e: g.make(first(), at="office") and [])
        if path == "made":
            return rules.step(rules.step(world, gs.Pull("it")).after, Inspect("it"))
        b = WorldBuilder()
        b.make(first(), at=b.place("office", "room"), id="it")
        if path == "stored":
            with gs.Store.open(tmp_path / "game.db", rules, start=b.build(), synchronous=False) as store:
                return store.dispatch(Inspect("it"))
        return rules.step(
            loads(dumps(b.build()), templates=[first]) if path == "loaded" else b.build(), Inspect("it")
        )

    with pytest.raises(gs.RuleError, match=r"rats\.Tally and herbs\.Tally, are both the template tally"):
        played(tally_in("herbs"))
    for again in (tally_in("rats"), tally_in("__main__", "rats.py")):
        assert played(again).after.check() == []


def test_a_world_may_pass_to_another_version_of_its_rules():
    old, new, b = tally_in("old"), tally_in("new"), WorldBuilder()
    b.play_as(b.make(Person(), at=b.place("office", "room")))
    b.make(old(), at="office", id="it")
    assert compare(making(new), making(old), b.build(), budget=5).equal
    (b := WorldBuilder()).make(old(), at=b.place("office", "room"), id="it")
    assert making(new).step(gs.upgrade(b.build(), templates=[new]), Inspect("it"))


@pytest.mark.parametrize("games", [2, 3, 4])
def test_games_that_share_a_first_world_may_each_have_a_class_of_one_name(games):
    shared, kinds = world_with(Sealed), [tally_in(f"game{n}") for n in range(games)]
    for kind, world in [(kind, gs.upgrade(shared, templates=[kind])) for kind in kinds]:
        assert len(making(kind).step(world, Inspect("it")).after.all(kind)) == 1


@pytest.mark.parametrize("first", ["all", "get", "any"])
def test_a_record_whose_class_is_not_imported_is_one_object_of_all_its_bases(first):
    world = world_with(Sealed).apply(
        gs.Define("parcel", {"kg": 1}, {"kg": "int"}),
        gs.Define("parcel(lost)", {"day": 1}, {"day": "int"}, ("parcel", "sealed")),
        gs.Make("parcel(lost)", "office", id="lost"),
    )

    def weigh(g, kind):
        parcel = g.all(Parcel)[0] if first == "all" else g.get("lost", Parcel if first == "get" else Template)
        parcel.kg = 5
        assert g.all(Sealed)[1] is g.get("lost", Sealed) is parcel and isinstance(parcel, Sealed)
        parcel.code = 6
        g.make(copy.copy(parcel), at="office")

    after = making(None, weigh).step(world, Inspect("it")).after
    assert [after[id].settings for id in after.find("parcel(lost)")] == [{"code": 6, "day": 1, "kg": 5}] * 2


def test_a_class_may_be_imported_after_its_records_were_read_and_copied_as_their_bases():
    world = world_with(Sealed).apply(
        gs.Define("parcel", {"kg": 1}, {"kg": "int"}),
        gs.Define("parcel(late)", {}, {}, ("parcel", "sealed")),
        gs.Make("parcel(late)", "office", id="late"),
    )
    g = gs.Globals(world)
    g.make(copy.copy(g.get("late")), at="office")

    class Late(Parcel, Sealed): ...

    g = gs.Globals(g.world)
    g.make(Late(), at="office")
    assert len(g.all(Late)) == 3


@pytest.fixture
def keys(monkeypatch):
    def run(name):
        monkeypatch.setitem(sys.modules, name, sys.modules.get(name) or ModuleType(name))
        exec("import gamestate\nclass Fob(gamestate.Template):\n    code: int = 0", vars(sys.modules[name]))
        return sys.modules[name].Fob

    return run


def test_a_read_gives_the_class_that_its_world_was_built_or_loaded_with(keys):
    doors, piano = keys("doors"), keys("piano")
    built = world_with(doors)
    for world in (built, loads(dumps(built), templates=[doors]), gs.Rules().seen_by(built, "ann")):
        assert type(world.get("it")) is doors
        # One version's rules may read the other's world, as in `compare`.
        assert type(world.get("it", piano)) is type(world.all(piano)[0]) is piano
    reloaded = keys("doors")
    assert type(built.get("it")) is type(built.all(reloaded)[0]) is reloaded


def test_a_read_does_not_guess_between_the_classes_of_two_modules(keys):
    doors = keys("doors")
    world, piano = loads(dumps(world_with(doors))), keys("piano")
    with pytest.raises(gs.WorldError, match="Fob of piano or of doors"):
        world.get("it")
    assert type(world.get("it", doors)) is doors
    for kind in (doors, piano):
        assert type(gs.upgrade(world, templates=[kind]).get("it")) is kind


def test_two_worlds_of_one_save_may_each_have_their_own_class(keys):
    kinds = [keys("doors"), keys("piano")]
    worlds = [loads(dumps(world_with(kinds[0])), templates=[kind]) for kind in kinds]
    assert [type(world.get("it")) for world in worlds * 2] == kinds * 2


def test_each_version_of_a_game_reads_a_record_as_its_own_class(keys):
    read, source = [], "rule = lambda world, g, e: read.append(type(g.get(e.thing))) or []"
    kinds, rulebooks = [keys("doors"), keys("piano")], [gs.Rules(), gs.Rules()]
    for kind, rules in zip(kinds, rulebooks, strict=True):
        scope = vars(sys.modules[kind.__module__])
        scope["read"] = read
        exec(source, scope)
        rules.on(gs.Pull, name="pull")(scope["rule"])
    world = world_with(kinds[0])
    for rules in rulebooks * 2:
        rules.step(world, gs.Pull("it"))
    assert read == kinds * 2
    assert type(world_with(kinds[0]).get("it")) is kinds[0]
