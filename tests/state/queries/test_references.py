"""A `Ref` always names a record of its class, and a removal clears, cascades or is refused."""

import json
import sys
from dataclasses import dataclass
from random import Random
from types import ModuleType
from typing import Annotated, Any

import msgspec
import pytest

import gamestate as gs
from gamestate import Cascade, Define, Emit, Event, Ref, Remove, Rules, Set, Symbol, Template, Tick, Wait
from gamestate.tools import find_leak
from gamestate.upgrades import remove_place, rename_address, rename_template
from tests.state.test_costs import lines


class Camp(Template): ...


class Burnable(Template): ...


class Soldier(Template):
    foe: "Ref[Soldier] | None" = None
    friends: "list[Ref[Soldier]]" = []
    note: Symbol | None = None


class Archer(Soldier, Burnable): ...


class Duty(Template):
    soldier: Cascade[Soldier]


class Oath(Template):
    to: Ref[Soldier]


class Fire(Template):
    on: Ref[Burnable | Camp]
    by: Ref[Any] | None = None


@dataclass
class Plan:
    steps: list[Ref[Soldier]]


class Duel(Event):
    one: Ref[Soldier]
    other: Ref[Soldier]


class Rest(Event):
    who: Ref[Archer]
    at: Ref[Camp]


class Order(Event):
    plan: Plan


class Act(Event): ...


ANN, BOB, CAMP = map(Symbol, ("ann", "bob", "camp"))


def builder():
    b = gs.WorldBuilder(seed=1)
    b.place(CAMP, Camp())
    b.make(Soldier(foe=BOB, friends=[BOB], note=BOB), at=CAMP, id=ANN)
    b.make(Archer(foe=ANN), at=CAMP, id=BOB)
    return b


def world_with(*records):
    b = builder()
    for record in records:
        b.make(record, at=CAMP)
    return b.build()


def acting(rule):
    rules = Rules()
    rules.on(Act)(lambda world, g, e: rule(g) or [])
    return rules


def test_get_needs_no_class():
    world = gs.loads(gs.dumps(world_with()))
    for source in (world, gs.Globals(world)):
        assert type(source.get(source.get(ANN).foe)) is Archer
    assert isinstance(world.get(ANN).id, Ref) and Ref[Soldier]("ann") == ANN


def test_get_takes_no_class_of_another_game(monkeypatch):
    b = builder()
    b.template("soldier(scout)", {})
    scout = b.make(Soldier(), at=CAMP, template="soldier(scout)")
    monkeypatch.setitem(sys.modules, "other", other := ModuleType("other"))
    source = "from gamestate import *\nclass Camp(Template): ...\nclass Scout(Template, template='soldier(scout)'): ..."
    exec(source, vars(other))
    assert (type(b.build().get(CAMP)), type(b.build().get(scout))) == (Camp, Soldier)


@pytest.mark.parametrize(("target", "cause"), [("camp", "camp is a camp"), ("bobb", "did you mean .?bob")])
def test_a_wrong_or_missing_target_is_named_by_every_path(target, cause):
    world, wrong = world_with(), Symbol(target)
    data = json.loads(gs.to_json(world))
    text = json.dumps(data).replace('"foe": {"$symbol": "bob"}', f'"foe": {{"$symbol": "{target}"}}')
    b = builder()
    b.set(ANN, "foe", wrong)
    for error, attempt in [
        (gs.SettingError, b.build),
        (gs.SettingError, lambda: world.apply(Set(ANN, "foe", wrong))),
        (gs.SettingError, lambda: acting(lambda g: setattr(g.get(ANN), "foe", wrong)).step(world, Act())),
        (gs.RuleError, lambda: acting(lambda g: g.get(ANN).friends.append(wrong)).step(world, Act())),
        (gs.SettingError, lambda: world.apply(gs.Make(Soldier(foe=wrong), at=CAMP, id="ann2"))),
        (gs.PatchError, lambda: gs.patch(world, [gs.Change(ANN, "setting", "foe", BOB, wrong)])),
        (gs.SaveError, lambda: gs.from_json(text)),
    ]:
        with pytest.raises(error, match=f"ann2?: the setting '(foe|friends)' must name a soldier.*{cause}"):
            attempt()


def test_a_target_cannot_be_changed_or_patched_from_under_its_references():
    world = world_with(Fire(on=BOB, by=ANN), Fire(on=CAMP))
    with pytest.raises(gs.SettingError, match=r"fire\(1\).*'on' must name a burnable or camp"):
        world.apply(gs.Retemplate(BOB, Soldier))
    removal = [c for c in gs.diff(world, world.apply(Remove(ANN))) if c.address == ANN or c.is_bookkeeping]
    with pytest.raises(gs.PatchError, match="nothing has the address ann"):
        gs.patch(world, removal)


def test_a_rule_sees_its_objects_cleared_and_cannot_put_the_reference_back():
    def rule(g):
        ann = g.get(ANN)
        foe = ann.foe
        g.do(Remove(BOB))
        assert (ann.foe, ann.friends, ann.note) == (None, [], BOB)
        ann.foe = foe

    with pytest.raises(gs.SettingError, match="nothing has the address bob"):
        acting(rule).step(world_with(), Act())


def test_a_reference_that_is_needed_refuses_the_removal():
    class Pair(Template):
        members: Annotated[list[Ref[Soldier]], msgspec.Meta(min_length=2)]

    with pytest.raises(gs.WorldError, match=r"'to' of camp\(oath\(1\)\) refers to it"):
        world_with(Oath(to=BOB)).apply(Remove(BOB))
    with pytest.raises(gs.WorldError, match=r"'members' of camp\(pair\(1\)\)"):
        world_with(Pair(members=[ANN, BOB])).apply(Remove(BOB))


def test_contents_go_with_inner_places_but_never_the_friend_or_the_game():
    class Campaign(Template, template="game"):
        hero: Cascade[Soldier]

    b = builder()
    b.make("chest", at=b.place("camp(tent(1))", "room"))
    b.make(Duty(soldier=ANN), at=b.place("town", "room"))
    with pytest.raises(gs.WorldError, match="not empty"):
        b.build().apply(Remove(CAMP))
    assert list(b.build().apply(Remove(CAMP, contents=True))) == [Symbol("town")]
    played = b.copy()
    played.play_as(played.make("person", at="camp(tent(1))"))
    b.place(gs.GAME, Campaign(hero=ANN))
    for each, cause in ((played, "friend"), (b, "game's own")):
        with pytest.raises(gs.WorldError, match=cause):
            each.build().apply(Remove(CAMP, contents=True))


@pytest.mark.parametrize("second", ["bob", "duty", "hat"])
def test_removing_what_went_with_another_says_so(second):
    b = builder()
    b.make(Duty(soldier=BOB), at=CAMP, id="duty")
    b.make("hat", at=BOB, id="hat")
    with pytest.raises(gs.UnknownAddress, match=f"{second} has been removed already"):
        b.build().apply(Remove(BOB, contents=True), Remove(second))


def test_a_long_chain_of_cascades_is_removed():
    class Link(Template):
        after: Cascade["Link"]

    b = builder()
    for number in range(2000):
        b.make(Link(after=Symbol(f"link({(number + 1) % 2000})")), at=CAMP, id=f"link({number})")
    assert b.build().apply(Remove("link(7)")).all(Link) == []


def test_removal_finds_every_reference_in_any_version_of_a_world_of_many_chunks():
    b, dice = builder(), Random(1)
    ids = [b.make(Soldier(), at=CAMP, id=f"s({n})") for n in range(0, 1400, 2)]
    for id in ids:
        b.set(id, "friends", dice.sample(ids, 2))
    worlds, odd = [b.build()], dice.sample(range(1, 1400, 2), 700)
    for _ in range(30):
        world = dice.choice(worlds[-4:])
        alive = world.find(Soldier)
        world = world.apply(
            *(gs.Make(Soldier(foe=dice.choice(alive)), at=CAMP, id=f"s({odd.pop()})") for _ in range(9))
        )
        writes = [Set(id, "friends", dice.sample(alive, 3)) for id in dice.sample(alive, 9)]
        worlds.append(world.apply(*writes, *map(Remove, dice.sample(alive, 12))))
        assert [line for line in worlds[-1].dangling() if " note " not in line] == []


def test_a_removal_costs_what_refers_to_the_record():
    def cost(size):
        b, last = builder(), ANN
        ids = [last := b.make(Soldier(foe=last, friends=[ANN]), at=CAMP) for _ in range(size)]
        worlds = [b.build().apply(Remove(ids[0]))]
        return lines(lambda: [worlds.append(worlds[-1].apply(Remove(id))) for id in ids[1 :: size // 20]])

    assert cost(5000) < 1.5 * cost(100)


def test_remove_keeps_its_short_form_and_may_wait_with_contents():
    assert gs.message_to_json(Remove(ANN)) == {"type": "Remove", "id": "ann"}
    whole = Remove(CAMP, contents=True)
    assert gs.command_from_json(gs.message_to_json(whole)) == whole
    waiting = gs.loads(gs.dumps(world_with().apply(Wait(1), whole)))
    assert list(Rules().step(waiting, Tick(1)).after) == []


def test_a_waiting_list_that_would_refer_to_what_is_gone_is_dropped():
    world = world_with().apply(Wait(1), Set(ANN, "foe", BOB)).apply(Remove(BOB))
    step = Rules().step(world, Tick(1))
    assert "bob is gone" in step.dropped[0] and step.after.get(ANN).foe is None


def test_a_row_gives_text_for_an_address_and_is_named_if_that_is_wrong():
    b, row = builder(), {"foe": "bob", "friends": ["ann", "bob"], "note": "some(where)"}
    b.template("soldier(scout)", row)
    scout, world = b.make(Soldier(), at=CAMP, template="soldier(scout)"), b.build()
    assert world.get(scout) == Soldier(foe=BOB, friends=[ANN, BOB], note=Symbol("some(where)"))
    with pytest.raises(gs.UpgradeError, match=r"the row soldier\(scout\): the setting 'foe'"):
        gs.loads(gs.dumps(world), templates=[Define("soldier(scout)", {"foe": "nobody"})])
    b.template("soldier(spy)", {"friends": ["camp"]})
    with pytest.raises(gs.SettingError, match=r"the row soldier\(spy\): the setting 'friends'"):
        b.build()

    after = world.apply(Remove(BOB), gs.Make("soldier(scout)", at=CAMP, id="new"))
    assert [(after.get(id).foe, after.get(id).friends) for id in (scout, "new")] == [(None, [ANN])] * 2
    assert gs.loads(gs.dumps(after), templates=[Archer, Define("soldier(scout)", row)]) == after


def test_a_record_cascades_from_its_default():
    b = builder()
    b.template("duty(guard)", {"soldier": "bob"})
    b.template(Duty)
    b.make("duty(guard)", at=CAMP)
    after = b.build().apply(Remove(BOB))
    assert after.all(Duty) == [] and after.check() == []
    with pytest.raises(gs.SettingError, match="soldier"):
        after.apply(gs.Make("duty(guard)", at=CAMP))


@pytest.mark.parametrize("hint", [Ref[int], Ref[Soldier] | Any, list[Ref[Soldier]] | list[Ref[Camp]]])
def test_a_type_whose_references_could_not_be_followed_is_refused(hint):
    with pytest.raises(gs.SettingError, match="Odd"):
        gs.WorldBuilder().template(type("Odd", (Template,), {"__annotations__": {"field": hint}}))


@pytest.mark.parametrize("has_friend", [False, True])
def test_an_event_takes_and_is_offered_only_what_fits(has_friend):
    b, rules = builder(), Rules()
    if has_friend:
        b.play_as(b.make("person", at=CAMP))
    for event in (Duel, Rest, Order):
        rules.on(event)(lambda world, g, e: [])
    duels = {Duel(one, other) for one in (ANN, BOB) for other in (ANN, BOB)}
    assert set(rules.candidates(b.build())) == duels | {Rest(BOB, CAMP)}
    for wrong in (Duel(ANN, CAMP), Order(Plan([ANN, CAMP]))):
        wrong = rules.read_event(gs.message_to_json(wrong))
        with pytest.raises(gs.Refused, match="camp is not a soldier"):
            rules.step(b.build(), wrong)
        with pytest.raises(gs.Refused):
            gs.Globals(b.build(), rules=rules).do(Emit(wrong))


def post(hint):
    return type("Post", (Template,), {"__annotations__": {"held": hint}})


@pytest.mark.parametrize("held", ["bob", "camp", "nobody"])
def test_a_symbol_becomes_a_ref_with_no_step_if_every_value_fits(held):
    data = gs.dumps(world_with(post(list[Symbol])(held=[Symbol(held)])))
    classes = [Camp, Archer, post(list[Ref[Soldier]])]
    if held == "bob":
        assert gs.loads(data, templates=classes).apply(Remove(BOB)).setting("camp(post(1))", "held") == []
    else:
        with pytest.raises(gs.UpgradeError, match=r"post\(1\).*'held'.*change_setting"):
            gs.loads(data, templates=classes)


def test_references_follow_renames():
    world = world_with(Duty(soldier=BOB), post(dict[str, Plan])(held={"a": Plan([BOB])}))
    world = rename_address("bob", "rob")(rename_template("soldier", "fighter")(world))
    after = world.apply(Remove("rob"))
    assert world.check() == [] and after.find("duty") == []
    assert after.setting("camp(post(1))", "held") == {"a": {"steps": []}}


def test_an_upgrade_step_cannot_break_a_reference():
    b = builder()
    b.make(Fire(on=CAMP), at=b.place("town", "room"))
    with pytest.raises(gs.UpgradeError, match="'on' must name"):
        remove_place(CAMP, into="town")(b.build())


def secret_game(hidden, is_in_row=False):
    b, rules = builder(), Rules()
    b.play_as(b.make("person", at=CAMP, id="me"))
    b.make(hidden, at=CAMP, id="secret")
    b.make(Soldier(), at=b.place("cellar", "cellar"), id="spy")
    if is_in_row:
        b.template("soldier(scout)", {"foe": "spy", "friends": ["ann", "spy"]})
        b.make(Soldier(), at=CAMP, id="scout", template="soldier(scout)")
    else:
        b.make(Soldier(foe=Symbol("spy"), friends=[ANN, Symbol("spy")]), at=CAMP, id="scout")
    rules.visible("cellar")(lambda world, viewer, id: False)
    rules.visible(type(hidden))(lambda world, viewer, id: id != Symbol("secret"))
    rules.on(Duel)(lambda world, g, e: [])
    return b, rules


@pytest.mark.parametrize("is_in_row", [False, True])
def test_a_view_is_the_same_after_a_hidden_target_is_removed(is_in_row):
    b, rules = secret_game(Burnable(), is_in_row)
    before, after = (rules.seen_by(world, "me") for world in (b.build(), b.build().apply(Remove("spy"))))
    assert gs.to_json(before) == gs.to_json(after) and "spy" not in gs.to_json(before)
    assert before.all(Soldier, foe=None) == [before.get("scout")] and before.get("scout").friends == [ANN]


def test_a_view_with_a_required_reference_to_a_secret_is_sound_and_can_be_played():
    b, rules = secret_game(Burnable())
    oath = b.make(Oath(to=Symbol("spy")), at=CAMP)
    view = gs.from_json(gs.to_json(rules.seen_by(b.build(), "me")))
    assert view.get(oath).to == Symbol("hidden") and view.check() == []
    assert view.apply(gs.Move(oath, gs.Placed(ANN)), Remove(BOB)).check() == []


def test_a_ref_in_an_event_does_not_tell_what_a_stand_in_is():
    def outcome(hidden):
        b, rules = secret_game(hidden)
        with pytest.raises(gs.Refused) as refusal:
            rules.step(b.build(), Duel(ANN, "camp(hidden(1))"))
        return rules.available(b.build()), str(refusal.value)

    assert outcome(Archer()) == outcome(Burnable())


def test_the_search_for_leaks_copes_with_references():
    b, rules = secret_game(Oath(to=ANN))
    b.make(Fire(on=CAMP, by=BOB), at="cellar")
    b.make(Fire(on=BOB, by=ANN), at="cellar")
    assert find_leak(b.build(), rules, games=2, moves=5) is None


@pytest.mark.parametrize(
    ("hint", "made"),
    [
        (list[Ref[Soldier]], list),
        (set[Ref[Soldier]], set),
        (dict[Ref[Soldier], int], lambda ids: dict.fromkeys(ids, 1)),
        (dict[int, Ref[Soldier]], lambda ids: dict(enumerate(ids))),
    ],
)
def test_a_collection_cannot_gain_a_wrong_item_or_keep_a_removed_one(hint, made):
    b = builder()
    b.make(post(hint)(held=made([BOB])), at=CAMP, id="post")
    world = b.build()
    for commands in (
        [Set("post", "held", made([BOB, CAMP]))],
        [Remove(BOB), Set("post", "held", made([BOB]))],
    ):
        with pytest.raises(gs.SettingError, match="'held' must name"):
            world.apply(*commands)
