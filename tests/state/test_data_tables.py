"""A default comes from the class, the table's row or a `Define` in play, and the later wins."""

import copy
import enum
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamestate as gs
from gamestate import Define, Template, WorldBuilder, dumps, from_json, loads, to_json
from gamestate.upgrades import add_default, change_setting, compose


class Fighter(Template):
    hp: int = 1
    team: str = "none"
    home: tuple[int, int] = (0, 0)


class Captain(Fighter):
    rank: int = 1


class Barrel(Template): ...


class Play(gs.Event):
    number: int


SLIME = "fighter(slime)"
ROWS = [
    Define(Fighter, {"team": "wild"}),
    Define(SLIME, {"hp": 8, "team": "enemy"}),
    Define("lamp", {"hp": 3}),
]


def builder():
    b = WorldBuilder(seed=1)
    b.template(Fighter)
    b.template(Captain)
    for row in ROWS:
        b.template(row.template, row.settings)
    b.place("cave", "room")
    b.make(Fighter(), at="cave", id="slime", template=SLIME)
    return b


def stepped(world, act):
    rules = gs.Rules()
    rules.on(Play)(lambda w, g, e: act(g) and [])
    return rules.step(world, Play(0)).after


def slime(world):
    found = world.get("slime", Fighter)
    return found.hp, found.team


DEFINES = st.builds(
    Define,
    st.sampled_from(["fighter", "fighter(captain)", SLIME, "fighter(new)", "lamp", "lamp(red)", "room"]),
    st.fixed_dictionaries(
        {}, optional={"hp": st.sampled_from([1, 3, 8]), "team": st.sampled_from(["none", "wild"])}
    ),
)


@settings(max_examples=25)
@given(st.lists(DEFINES | st.just(gs.Set("slime", "hp", 8)), min_size=1, max_size=5))
def test_whatever_was_played_the_same_code_loads_an_equal_world_and_logs_no_upgrade(
    tmp_path_factory, commands
):
    path, start, rules = tmp_path_factory.mktemp("play") / "game.db", builder().build(), gs.Rules()
    rules.on(Play)(lambda w, g, e: [commands[e.number]])
    with gs.Store.open(path, rules, start=start, synchronous=False) as store:
        worlds = [start, *(store.dispatch(Play(number)).after for number in range(len(commands)))]
    for templates in (None, [Fighter, Captain], [Captain, *ROWS]):
        assert loads(dumps(worlds[-1]), templates=templates) == worlds[-1]
        assert from_json(to_json(worlds[-1]), templates=templates) == worlds[-1]
        with gs.Store.open(path, rules, start=start, templates=templates, synchronous=False) as store:
            assert (store.world, store.length) == (worlds[-1], len(commands))
            assert store.undo() == worlds[-2]
            store.redo()


def test_a_load_replaces_only_what_it_is_given_and_a_row_whole():
    data = dumps(builder().build())
    assert slime(loads(data, templates=[Fighter])) == (8, "enemy")
    assert slime(loads(data, templates=[Define(SLIME, {"hp": 9})])) == (9, "wild")
    assert slime(loads(data, templates=[Define(SLIME), Define(Fighter)])) == (1, "none")


def test_a_default_from_play_wins_over_a_new_row_even_if_it_equalled_the_old():
    data = dumps(builder().build().apply(Define(SLIME, {"hp": 8})))
    assert slime(loads(data, templates=[Define(SLIME, {"hp": 9, "team": "pet"})])) == (8, "pet")


def test_a_store_takes_the_rows_of_its_start(tmp_path):
    gs.Store.open(tmp_path / "game.db", gs.Rules(), start=builder().build()).close()
    b = builder()
    b.template(SLIME, {"hp": 20})
    b.template("fighter(bat)", {"home": [1, 2]})
    with gs.Store.open(tmp_path / "game.db", gs.Rules(), start=b.build()) as store:
        assert slime(store.world) == (20, "enemy")
        assert store.world.templates["fighter(bat)"] == {"home": (1, 2)}


@pytest.mark.parametrize("row", [{"hp": "many"}, {"hpp": 1}])
def test_a_row_that_does_not_fit_its_class_is_named(row):
    with pytest.raises(gs.UpgradeError, match=r"the row fighter\(slime\).*hp"):
        loads(dumps(builder().build()), templates=[Define(SLIME, row)])


@pytest.mark.parametrize(
    "copied", [lambda record: record, copy.copy, copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))]
)
def test_a_copy_of_a_record_keeps_its_template(copied):
    b = builder()
    world = b.build()
    b.make(copied(world.get("slime", Fighter)), at="cave")
    for made in (b.build(), stepped(world, lambda g: g.make(copied(g.get("slime", Fighter)), at="cave"))):
        assert [(made[one.id].template, one.hp) for one in made.all(Fighter)] == [(SLIME, 8)] * 2


def test_a_rule_makes_a_record_of_a_row():
    world = stepped(builder().build(), lambda g: g.make(Fighter(team="pet"), at="cave", template=SLIME))
    assert [one.hp for one in world.all(Fighter, team="pet")] == [8]


@pytest.mark.parametrize(
    ("template", "error"),
    [
        ("fighter(slim)", r"did you mean .?fighter\(slime\)"),
        ("lamp", "does not extend"),
        (Barrel, "does not extend"),
    ],
)
def test_a_template_must_be_defined_and_extend_the_class(template, error):
    with pytest.raises(gs.WorldError, match=error):
        builder().make(Fighter(), at="cave", template=template)
    with pytest.raises((gs.WorldError, gs.RuleError), match=error):
        stepped(builder().build(), lambda g: g.make(Fighter(), at="cave", template=template))


def test_a_misspelt_template_is_refused_even_if_its_class_is_declared_later():
    b = WorldBuilder()
    b.make("fighter(slim)", at=b.place("cave", "room"))
    b.template(Fighter)
    with pytest.raises(gs.WorldError, match=r"fighter\(slim\) is not defined"):
        b.build()


@pytest.mark.parametrize("template", ["fighter", SLIME])
@pytest.mark.parametrize("source", ["row", "play", "upgrade"])
def test_a_view_is_the_same_whatever_default_a_hidden_field_has(template, source):
    rules = gs.Rules()
    rules.visible(Fighter)(lambda world, viewer, id: ["team"])

    def view(home):
        b = builder()
        b.make(gs.Person(), at="cave", id="me")
        if source == "row":
            b.template(template, home)
        world = b.build().apply(Define(template, home)) if source == "play" else b.build()
        if source == "upgrade":
            world = gs.upgrade(world, {1: compose(Define(template, home))})
        return rules.seen_by(world, "me")

    views = [view(home) for home in ({"home": (4, 7)}, {"home": (1, 2)}, {})]
    assert len({dumps(each) for each in views}) == len({to_json(each) for each in views}) == 1
    assert slime(views[0]) == (1, "enemy")


@pytest.mark.parametrize("verdict", [False, ["team"], "in a hidden box"])
@pytest.mark.parametrize("is_read", [False, True])
def test_the_row_of_a_base_that_nothing_judges_is_shown_only_if_a_shown_record_reads_it(verdict, is_read):
    rules = gs.Rules()
    rules.visible("box" if verdict == "in a hidden box" else SLIME)(
        lambda world, viewer, id: verdict == ["team"] and verdict
    )

    def view(home):
        b = builder()
        b.template(Fighter, {"home": home})
        b.make(gs.Person(), at="cave", id="me")
        b.make(Fighter() if is_read else Fighter(home=(0, 1)), at="cave", id="shown")
        box = b.make("box", at="cave")
        return rules.seen_by(b.build().apply(gs.Move("slime", gs.Placed(box))), "me")

    assert (dumps(view((4, 7))) == dumps(view((1, 2)))) != is_read
    assert view((4, 7)).get("shown", Fighter).home == ((4, 7) if is_read else (0, 1))


def test_a_default_that_one_record_hides_is_shown_on_another():
    b, rules = builder(), gs.Rules()
    b.make(gs.Person(), at="cave", id="me")
    b.make(SLIME, at="cave", id="mine")
    rules.visible(Fighter)(lambda world, viewer, id: id == gs.Symbol("mine") or ["team"])
    view = rules.seen_by(b.build(), "me")
    assert (view.get("mine", Fighter).hp, view.get("slime", Fighter).hp) == (8, 1)


TEMPLATES = ["fighter", "fighter(captain)", SLIME]
RECORDS = st.tuples(
    st.sampled_from(TEMPLATES), st.booleans(), st.sampled_from([True, False, ["team"], ["hp"]])
)


@given(st.lists(RECORDS, max_size=4), st.sampled_from(TEMPLATES))
def test_a_view_has_each_value_that_is_shown_and_no_default_that_only_hidden_fields_read(records, defined):
    b, rules, verdicts = builder(), gs.Rules(), {gs.Symbol("slime"): False}
    b.make(gs.Person(), at="cave", id="me")
    for template, has_own, verdict in records:
        verdicts[b.make(template, at="cave", settings={"hp": 2} if has_own else None)] = verdict
    rules.visible(Fighter)(lambda world, viewer, id: verdicts[id])
    shown = [id for id, verdict in verdicts.items() if verdict in (True, ["hp"])]
    worlds = [b.build().apply(Define(defined, {"hp": hp})) for hp in (4711, 1234)]
    views = [loads(dumps(rules.seen_by(world, "me"))) for world in worlds]
    values = [[world.setting(id, "hp") for id in shown] for world in worlds]
    assert [[view.setting(id, "hp") for id in shown] for view in views] == values
    assert (dumps(views[0]) == dumps(views[1])) == (values[0] == values[1])


def test_a_default_from_play_outlasts_the_first_use_of_its_class():
    b = WorldBuilder(seed=1)
    b.place("cave", "room")

    def made(defaults):
        return stepped(b.build().apply(Define(Fighter, defaults)), lambda g: g.make(Captain(), at="cave"))

    world = made({"hp": 5})
    assert [one.hp for one in world.all(Fighter)] == [5]
    assert loads(dumps(world), templates=[Captain]) == world
    for defaults in ({"hp": "many"}, {"hpp": 5}):
        with pytest.raises(gs.RuleError, match="hp"):
            made(defaults)


@pytest.mark.parametrize("template", ["fighter", SLIME])
@pytest.mark.parametrize("verdict", [False, ["team"], ["pin"], True])
def test_a_view_has_a_default_from_a_step_only_where_its_field_is_shown(template, verdict):
    b, rules = builder(), gs.Rules()
    b.make(gs.Person(), at="cave", id="me")
    rules.visible(Fighter)(lambda world, viewer, id: verdict)
    worlds = [gs.upgrade(b.build(), {1: add_default(template, "pin", pin)}) for pin in (4711, 1234)]
    views = [rules.seen_by(world, "me") for world in worlds]
    if verdict in (["pin"], True):
        assert [loads(dumps(view)).setting("slime", "pin") for view in views] == [4711, 1234]
    else:
        assert dumps(views[0]) == dumps(views[1])


def test_a_view_does_not_tell_which_members_a_field_held_when_a_step_changed_it():
    role, rules = enum.Enum("Role", "LOYAL SPY"), gs.Rules()
    agent = type("Agent", (Template,), {"__annotations__": {"role": role}})
    rules.visible(agent)(lambda world, viewer, id: [])

    def view(member):
        b = WorldBuilder(seed=1)
        b.make(agent(role=member), at=b.place("cave", "room"))
        b.make(gs.Person(), at="cave", id="me")
        return rules.seen_by(gs.upgrade(b.build(), {1: change_setting(agent, "role", lambda old: old)}), "me")

    assert dumps(view(role.LOYAL)) == dumps(view(role.SPY))


def test_steps_on_a_row_leave_it_a_row_of_its_class():
    fields = {"hp": int, "team": str, "home": tuple[int, int], "mp": int, "xp": int}
    new = type(
        "Fighter",
        (Template,),
        {"__annotations__": fields, **vars(Fighter)["_own_defaults"], "mp": 0, "xp": 0},
    )
    steps = compose(
        change_setting(SLIME, "hp", lambda hp: hp * 2),
        add_default(SLIME, "mp", 3),
        add_default(SLIME, "xp", 4),
    )
    world = loads(dumps(builder().build()), upgrades={1: steps}, templates=[new, Barrel])
    assert world.all(new) == [new(hp=16, team="enemy", mp=3, xp=4)] and world.check() == []
    assert loads(dumps(world), templates=[Define(SLIME)]).all(new) == [new(team="wild")]


@pytest.mark.parametrize("target", ["nowhere", "cave"])
@pytest.mark.parametrize("template", ["squire", "squire(page)"])
def test_a_row_whose_reference_is_wrong_is_named_and_no_step_is_advised(target, template):
    squire = type("Squire", (Template,), {"__annotations__": {"lord": gs.Ref[Fighter] | None}, "lord": None})
    b = builder()
    b.make(squire(), at="cave")
    with pytest.raises(gs.UpgradeError, match=r"^the row squire.*'lord' must name a fighter") as raised:
        loads(dumps(b.build()), templates=[squire, Define(template, {"lord": target})])
    assert "step" not in str(raised.value)
