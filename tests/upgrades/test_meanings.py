"""A stored value is read with its old meaning, or `UpgradeError` names the step that is needed."""

import dataclasses
import enum
import typing
from collections import Counter, abc
from functools import reduce
from operator import or_
from random import Random

import pytest

import gamestate as gs
from gamestate import Define, Emit, Rules, Set, Template, Tick, UpgradeError, Wait, dumps, loads
from gamestate.model.message_codec import as_data
from gamestate.upgrades import change_setting, compose, rename_event, rename_template, reshape_event

# A shape is a type as data: "int", (container, shape), ("enum" or "flag", name, members),
# ("namedtuple" or "dataclass", name, {field: shape}) or ("union", dataclass, dataclass).
CONTAINERS = {
    "list": lambda inner: list[inner],
    "dict": lambda inner: dict[str, inner],
    "pair": lambda inner: tuple[int, inner],
    "sequence": lambda inner: tuple[inner, ...],
    "set": lambda inner: set[inner],
    "keys": lambda inner: dict[inner, int],
}


def random_shape(dice, depth=2, is_key=False):
    compound = [
        "pair",
        "namedtuple",
        *([] if is_key else [*CONTAINERS, "namedtuple", "dataclass", "dataclass"]),
    ]
    family = dice.choice(["enum", "flag", *(compound if depth else ["int"])])
    is_key |= family in ("set", "keys")
    if family in ("enum", "flag"):
        return family, f"Kind{dice.randrange(10**6)}", dice.sample("ABCD", 3)
    if family in CONTAINERS:
        return family, random_shape(dice, depth - 1, is_key)
    if family == "int":
        return family
    return (
        family,
        f"Part{dice.randrange(10**6)}",
        {name: random_shape(dice, depth - 1, is_key) for name in "xy"},
    )


def changed(dice, shape):
    """The shape with one change, and whether that keeps every value."""
    if shape == "int":
        return shape, True
    if shape[0] in CONTAINERS:
        inner, is_safe = changed(dice, shape[1])
        return (shape[0], inner), is_safe
    family, name, parts = shape
    if family in ("enum", "flag"):
        options = [
            ((family, name, [*parts, "E"]), True),
            ((family, name, dice.sample(parts, 3)), False),
            ((family, name, ["E", *parts]), False),
            ((family, name, parts[1:]), False),
            ((family, name, [parts[0], "E", parts[2]]), False),
            (("enum" if family == "flag" else "flag", name, parts), False),
        ]
        return dice.choice(options)
    inner, is_safe = changed(dice, parts["y"])
    options = [
        ((family, name, parts | {"y": inner}), is_safe),
        ((family, name, {"y": parts["y"], "x": parts["x"]}), family == "dataclass"),
        ((family, name, {"x": parts["x"], "z": parts["y"]}), False),
        ((family, name, {"x": parts["x"]}), False),
    ]
    wider = ("union", (family, "Other", parts), shape)
    return dice.choice(
        [*options, (wider, True), ((family, "Other", parts), False)] if family == "dataclass" else options
    )


def as_type(shape):
    match shape:
        case "int":
            return int
        case ("union", one, other):
            return as_type(one) | as_type(other)
        case ("enum" | "flag" as family, name, members):
            return (enum.Enum if family == "enum" else enum.Flag)(name, members)
        case ("namedtuple", name, parts):
            return typing.NamedTuple(name, [(field, as_type(part)) for field, part in parts.items()])
        case ("dataclass", name, parts):
            fields = [(field, as_type(part)) for field, part in parts.items()]
            return dataclasses.make_dataclass(name, fields, frozen=True)
    return CONTAINERS[shape[0]](as_type(shape[1]))


def random_value(dice, kind):
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if kind is int:
        return dice.randrange(4)
    if origin is list:
        return [random_value(dice, inner[0]) for _ in range(2)]
    if origin is set:
        return {random_value(dice, inner[0]) for _ in range(2)}
    if origin is dict:
        keys = "ba" if inner[0] is str else random_value(dice, list[inner[0]])
        return {key: random_value(dice, inner[1]) for key in keys}
    if origin is tuple:
        return tuple(random_value(dice, inner[0] if part is ... else part) for part in inner)
    if issubclass(kind, enum.Flag):
        return reduce(or_, dice.sample(list(kind), dice.choice([1, 1, 2])))
    if issubclass(kind, enum.Enum):
        return dice.choice(list(kind))
    return kind(**{name: random_value(dice, part) for name, part in kind.__annotations__.items()})


def meaning(value):
    """By names alone, so that it compares across versions of a class."""
    if isinstance(value, enum.Enum):
        return frozenset(value.name.split("|"))
    if dataclasses.is_dataclass(value):
        return type(value).__name__, meaning(vars(value))
    if hasattr(value, "_fields"):
        return meaning(value._asdict())
    if hasattr(value, "items"):
        return frozenset((meaning(key), meaning(item)) for key, item in value.items())
    if isinstance(value, int | str | None):
        return value
    return (frozenset if isinstance(value, abc.Set) else tuple)(map(meaning, value))


def mage(kind, name="Mage", base=Template):
    return type(name, (base,), {"__annotations__": {"x": kind | None}, "x": None})


def world_of(kind, **fields):
    b = gs.WorldBuilder(seed=1)
    b.make(kind(**fields), at=b.place("tower", "room"), id="it")
    return b.build()


def through_files(world, **options):
    return loads(dumps(gs.from_json(gs.to_json(world))), **options)


def read_field(world, kind, **options):
    (found,) = (
        Rules().step(through_files(world, templates=[mage(kind)], **options), Tick(1)).after.all(mage(kind))
    )
    return found.x


def casting(kind, heard=None, name="Cast"):
    event, rules = type(gs.Event)(name, (gs.Event,), {"__annotations__": {"x": kind}}), Rules()
    rules.on(event)(lambda world, g, e: heard.append(e.x) or [])
    return event, rules


def waiting(kind, value):
    return gs.WorldBuilder(seed=1).build().apply(Wait(1), Emit(casting(kind)[0](as_data(value))))


def read_event(world, kind, name="Cast", **options):
    heard = []
    casting(kind, heard, name)[1].step(through_files(world, **options), Tick(1))
    return heard[0]


def in_a_record(old, value, new):
    return read_field(world_of(mage(old), x=value), new)


def in_a_default_from_play(old, value, new):
    return read_field(world_of(mage(old)).apply(Define("mage", {"x": value})), new)


def in_a_row(old, value, new):
    return read_field(gs.upgrade(world_of(mage(old)), templates=[Define("mage", {"x": value})]), new)


def in_a_waiting_command(old, value, new):
    return read_field(world_of(mage(old)).apply(Wait(1), Set("it", "x", value)), new)


def in_a_waiting_object(old, value, new):
    world = world_of(kind := mage(old)).apply(gs.Remove("it"), Wait(1), gs.Make(kind(x=value), "tower"))
    return read_field(world, new)


def after_steps_that_move_it(old, value, new):
    steps = {
        1: change_setting("mage", "x", lambda x: {"k": x}),
        2: change_setting("mage", "x", lambda x: [x["k"]]),
    }
    world = through_files(world_of(mage(old), x=value), upgrades=steps, version=2)
    return read_field(world, list[new], upgrades=steps)[0]


def in_a_waiting_event(old, value, new):
    return read_event(waiting(old, value), new)


def in_an_event_that_steps_move(old, value, new):
    step = compose(reshape_event("Cast", lambda fields: {"x": [fields["x"]]}), rename_event("Cast", "Chant"))
    return read_event(waiting(old, value), list[new], "Chant", upgrades={1: step})[0]


IN_FIELDS = [in_a_record, in_a_default_from_play, in_a_row, in_a_waiting_command, in_a_waiting_object]


@pytest.mark.parametrize(
    "read", [*IN_FIELDS, after_steps_that_move_it, in_a_waiting_event, in_an_event_that_steps_move]
)
def test_a_random_change_to_a_random_type_keeps_the_meaning_or_names_a_step(read):
    outcomes = Counter()
    for seed in range(150):
        dice = Random(seed)
        shape = random_shape(dice)
        (new, is_safe), old = changed(dice, shape), as_type(shape)
        value = random_value(dice, old)
        try:
            found = read(old, value, as_type(new))
        except UpgradeError as error:
            assert "change_setting" in str(error) or "reshape_event" in str(error), seed
            assert not is_safe, (seed, error)
            outcomes["refused"] += 1
        else:
            assert meaning(found) == meaning(value), seed
            outcomes["read"] += 1
    assert min(outcomes["read"], outcomes["refused"]) > 20


FIRE_ICE, WITH_ACID, WITH_FROST = (
    enum.Enum("Element", members) for members in ("FIRE ICE", "FIRE ACID ICE", "FIRE FROST")
)


@pytest.mark.parametrize(
    ("new", "change", "expected"),
    [
        (WITH_ACID, lambda number: {2: 3}.get(number, number), "ICE"),
        (WITH_ACID, lambda number: WITH_ACID[FIRE_ICE(number).name], "ICE"),
        (WITH_ACID, int, "ACID"),
        (WITH_FROST, lambda number: number, "FROST"),
    ],
)
def test_a_step_says_what_a_member_becomes(new, change, expected):
    world, step = (
        world_of(mage(FIRE_ICE), x=FIRE_ICE.ICE),
        change_setting("mage", "x", lambda x: x and change(x)),
    )
    assert read_field(world, new, upgrades={1: step}).name == expected
    step = reshape_event("Cast", lambda fields: {"x": change(fields["x"])})
    assert read_event(waiting(FIRE_ICE, FIRE_ICE.ICE), new, upgrades={1: step}).name == expected


def test_a_step_that_changes_nothing_accepts_no_new_numbers():
    world, step = world_of(mage(FIRE_ICE), x=FIRE_ICE.ICE), change_setting("mage", "x", lambda x: x)
    told = r"Element\.ICE would be read as Element\.ACID.*{}, whose function returns a new value"
    with pytest.raises(UpgradeError, match=told.format("change_setting")):
        read_field(world, WITH_ACID, upgrades={1: step})
    with pytest.raises(UpgradeError, match=told.format("reshape_event")):
        read_event(waiting(FIRE_ICE, FIRE_ICE.ICE), WITH_ACID, upgrades={1: reshape_event("Cast", dict)})


def test_an_alias_renames_a_member_without_a_step():
    new = enum.Enum("Element", {"FIRE": 1, "FROST": 2, "ICE": 2})
    assert (
        in_a_record(FIRE_ICE, FIRE_ICE.ICE, new)
        is in_a_waiting_event(FIRE_ICE, FIRE_ICE.ICE, new)
        is new.FROST
    )


@pytest.mark.parametrize("read", [in_a_record, in_a_waiting_event])
@pytest.mark.parametrize(
    ("container", "value"),
    [
        (lambda kind: set[kind], {FIRE_ICE.ICE}),
        (lambda kind: dict[kind, int], {FIRE_ICE.ICE: 1}),
        (lambda kind: tuple[kind, ...], (FIRE_ICE.ICE,)),
    ],
)
def test_keys_and_items_of_sets_are_not_misread(read, container, value):
    with pytest.raises(UpgradeError, match="ICE would be read"):
        read(container(FIRE_ICE), value, container(WITH_ACID))


@pytest.mark.parametrize("read", [in_a_record, in_a_waiting_event, in_an_event_that_steps_move])
@pytest.mark.parametrize("fields", ["yx", "yxz"])
def test_a_named_tuple_is_not_misread_as_a_key_or_in_a_set(read, fields):
    old, new = (typing.NamedTuple("Spot", [(name, int) for name in names]) for names in ("xy", fields))
    new.__new__.__defaults__, new._field_defaults = (0,), {fields[-1]: 0}
    with pytest.raises(UpgradeError, match=r"Spot\.x would be read as Spot\.y"):
        read(set[old], {old(1, 2)}, set[new])
    with pytest.raises(UpgradeError, match=r"Spot\.x would be read as Spot\.y"):
        read(dict[old, int], {old(1, 2): 3}, dict[new, int])


@pytest.mark.parametrize("read", [in_a_record, in_a_waiting_event])
@pytest.mark.parametrize("new", [typing.Any, typing.Any | None])
def test_a_member_does_not_become_a_bare_number_in_a_field_of_any_type(read, new):
    with pytest.raises(UpgradeError, match="Element would be read as plain data"):
        read(list[FIRE_ICE], [FIRE_ICE.ICE], list[new])
    with pytest.raises(UpgradeError, match="Element would be read as plain data"):
        read(FIRE_ICE, FIRE_ICE.ICE, new)


@pytest.mark.parametrize("read", [in_a_record, in_a_waiting_event])
def test_a_number_is_not_rounded_and_a_member_is_not_taken_for_a_number(read):
    with pytest.raises(UpgradeError, match=r"takes float.*, not int"):
        read(int, 2**53 + 1, float)
    with pytest.raises(gs.GameStateError, match="would look the same once stored"):
        read(FIRE_ICE, FIRE_ICE.ICE, int | FIRE_ICE)


@pytest.mark.parametrize("value", [True, None, 0.5, "yes", (0, 1)])
def test_a_member_of_any_value_keeps_its_meaning_through_steps(value):
    old, new = (
        enum.Enum("Answer", {one: value, other: False}) for one, other in (("YES", "NO"), ("NO", "YES"))
    )
    assert after_steps_that_move_it(list[old], [old.YES], list[old]) == [old.YES]
    with pytest.raises(UpgradeError, match=r"Answer\.YES would be read as Answer\.NO"):
        after_steps_that_move_it(list[old], [old.YES], list[new])
    step = change_setting("mage", "x", lambda x: x and [new[old(item).name] for item in x])
    assert read_field(world_of(mage(list[old]), x=[old.YES]), list[new], upgrades={1: step}) == [new.YES]


@pytest.mark.parametrize("read", [in_a_record, in_a_waiting_event])
def test_a_list_does_not_lose_items_by_becoming_a_set(read):
    with pytest.raises(UpgradeError, match=r"change_setting|reshape_event"):
        read(list[int], [1, 1], set[int])


@pytest.mark.parametrize("read", [in_a_record, in_a_waiting_command, in_a_waiting_event])
@pytest.mark.parametrize("container", ["bare", *CONTAINERS])
@pytest.mark.parametrize("kinds", [(str, gs.Symbol), (gs.Symbol, str)])
def test_text_and_an_address_are_not_taken_for_each_other(read, container, kinds):
    old, new = map(CONTAINERS.get(container, lambda kind: kind), kinds)
    it = kinds[0]("tower")
    values = {
        "list": [it],
        "dict": {"a": it},
        "pair": (1, it),
        "sequence": (it,),
        "set": {it},
        "keys": {it: 1},
    }
    with pytest.raises(UpgradeError, match=r"change_setting|reshape_event"):
        read(old, values.get(container, it), new)


def test_a_step_makes_an_address_of_a_waiting_events_text():
    step = reshape_event("Cast", lambda fields: {"x": gs.Symbol(fields["x"])})
    world = world_of(mage(int)).apply(Wait(1), Emit(casting(str)[0]("tower")))
    assert read_event(world, gs.Symbol, upgrades={1: step}) == gs.Symbol("tower")


def test_an_event_keeps_a_field_of_its_dataclass_and_its_class():
    old, other = (dataclasses.make_dataclass(name, [("n", int)], frozen=True) for name in ("Heal", "Burn"))
    renamed = dataclasses.make_dataclass("Heal", [("amount", int, 0)], frozen=True)
    for was, now in ((old, renamed), (old | other, other)):
        with pytest.raises(UpgradeError, match="reshape_event"):
            in_a_waiting_event(was, old(3), now)


class Creature(Template): ...


class Bystander(Template):
    mood: str = "calm"


@pytest.mark.parametrize(
    "new",
    [
        mage(int, "Wizard"),
        mage(int, base=Creature),
        type("Wizard", (Template,), {"__annotations__": {"x": int, "age": int}, "age": 0}),
    ],
)
@pytest.mark.parametrize("is_waiting", [False, True])
def test_a_renamed_class_names_its_step_and_that_step_is_enough(new, is_waiting):
    world = world_of(old := mage(int), x=5)
    if is_waiting:
        world = world.apply(gs.Remove("it"), Wait(1), gs.Make(old(x=5), "tower"))
    with pytest.raises(UpgradeError) as raised:
        through_files(world, templates=[Bystander, new])
    assert f"rename_template('mage', {new._template!r})" in str(raised.value)
    world = through_files(world, templates=[new], upgrades={1: rename_template("mage", new)})
    assert [found.x for found in Rules().step(world, Tick(1)).after.all(new)] == [5]


def test_a_class_that_is_gone_is_refused_beside_any_new_one_until_it_is_listed(tmp_path):
    world = world_of(mage(int), x=5)
    gs.Store.open(tmp_path / "game.db", Rules(), start=world).close()
    with pytest.raises(UpgradeError, match="rename_template"):
        gs.Store.open(tmp_path / "game.db", Rules(), start=world_of(Bystander))
    assert through_files(world, templates=[Bystander, Define("mage")]).setting("it", "x") == 5


class Summoned(Template):
    summoner: str = ""
    turns_left: int = 3


def test_a_renamed_class_is_noticed_though_only_rules_make_it(tmp_path):
    start, path = world_of(Bystander), tmp_path / "game.db"
    played = start.apply(
        Define("conjured", {"summoner": "ann"}, {"summoner": "str"}), gs.Make("conjured", "tower")
    )
    gs.Store.open(path, Rules(), start=played).close()
    with pytest.raises(UpgradeError, match=r"rename_template\('conjured', 'summoned'\)"):
        gs.Store.open(path, Rules(), start=start)
    gs.Store.open(path, Rules(), start=start, templates=[Define("conjured")]).close()
    steps = {1: rename_template("conjured", Summoned)}
    with gs.Store.open(path, Rules(), upgrades=steps, templates=[Summoned]) as store:
        assert len(store.world.all(Summoned)) == 1


def by_a_rule(world):
    rules = Rules()
    rules.on(gs.Pull, Summoned)(lambda world, g, e: [])
    rules.check(world)


def by_visible(world):
    rules = Rules()
    rules.visible(Summoned)(lambda world, viewer, id: False)
    rules.seen_by(world, "it")


@pytest.mark.parametrize(
    "use",
    [
        lambda world: world.all(Summoned),
        lambda world: world.find(Summoned),
        lambda world: world.is_a("it", Summoned),
        lambda world: gs.Globals(world).all(Summoned),
        lambda world: gs.Globals(world).make(Summoned(), "tower"),
        by_a_rule,
        by_visible,
    ],
)
@pytest.mark.parametrize("waits", [[], [Wait(1)]])
def test_without_templates_a_renamed_class_is_noticed_at_its_first_use(use, waits):
    unused = world_of(Bystander).apply(Define("conjured", {"by": "ann"}, {"by": "str"}))
    use(through_files(unused))
    world = unused.apply(*waits, gs.Make("conjured", "tower"))
    with pytest.raises(UpgradeError, match=r"rename_template\('conjured', 'summoned'\)"):
        use(through_files(world))
    use(through_files(world, templates=[Summoned, Define("conjured")]))
    use(through_files(world, upgrades={1: rename_template("conjured", "summoned")}, templates=[Summoned]))


@pytest.mark.parametrize("changed", ["bystander", "bystander(tall)"])
def test_a_row_is_no_lost_class_even_if_a_step_has_changed_its_field(changed):
    world = world_of(Bystander).apply(Define("bystander(tall)"), gs.Make("bystander(tall)", "tower"))
    step = change_setting(changed, *Bystander._fields, lambda value: value)
    assert through_files(world, upgrades={1: step}).all(Summoned) == []


def test_a_rename_that_may_be_either_of_two_is_not_paired():
    world = world_of(Bystander)
    for name in ("banished", "conjured"):
        world = world.apply(Define(name, {"x": 1}, {"x": "int"}), gs.Make(name, "tower"))
    with pytest.raises(UpgradeError, match=r"banished or conjured.*\(OLD_NAME, 'summoned'\)"):
        through_files(world).all(Summoned)
    with pytest.raises(UpgradeError, match=r"witch or wizard is new.*\('banished', NEW_NAME\)"):
        through_files(world, templates=[Bystander, mage(int, "Witch"), mage(int, "Wizard")])


def test_without_templates_a_class_that_was_declared_again_with_another_base_is_noticed(monkeypatch):
    world = world_of(mage(int), x=5)
    monkeypatch.setitem(globals(), "Mage", new := mage(int, base=Creature))
    with pytest.raises(UpgradeError, match=r"rename_template\('mage', 'creature\(mage\)'\)"):
        through_files(world).all(new)


def test_a_new_class_needs_no_step_beside_an_unlisted_one_that_is_unlike_it_or_unused():
    assert len(through_files(world_of(Bystander), templates=[mage(int)]).all(Bystander)) == 1
    assert (
        through_files(world_of(mage(int)).apply(gs.Remove("it")), templates=[mage(int, "Wizard")]).check()
        == []
    )


def test_a_default_from_play_is_not_lost_with_a_renamed_later_base():
    old, new = (type("Page", (Creature, mage(int, name)), {}) for name in ("Mage", "Wizard"))
    world = world_of(old).apply(Define("mage", {"x": 5}))
    with pytest.raises(UpgradeError, match=r"rename_template\('mage', 'wizard'\)"):
        through_files(world, templates=[new])
    world = through_files(world, templates=[new], upgrades={1: rename_template("mage", "wizard")})
    assert world.get("it", new).x == 5


def test_random_changes_to_a_class_keep_each_written_value_or_name_a_step():
    def declared(name, bases, fields):
        bases = [type(base, (Template,), {}) for base in bases] or [Template]
        return type(name, tuple(bases), {"__annotations__": fields, **dict.fromkeys(fields)})

    outcomes = Counter()
    for seed in range(300):
        dice = Random(seed)
        shapes = {field: random_shape(dice, 1) for field in "abc"}
        types = {field: as_type(shape) for field, shape in shapes.items()}
        values = {field: random_value(dice, types[field]) for field in dice.sample("abc", 2)}
        name, bases = "Orc", dice.sample(["Beast", "Armed"], dice.randrange(3))
        world = world_of(declared(name, bases, {f: kind | None for f, kind in types.items()}), **values)
        for change in dice.sample(["name", "bases", "add", "drop", "type"], 2):
            field = dice.choice(list(shapes))
            if change == "name":
                name = "Goblin"
            elif change == "bases":
                bases = dice.sample(["Beast", "Armed", "Undead"], dice.randrange(3))
            elif change == "add":
                types["d"] = int
            elif change == "drop":
                del types[field], shapes[field]
            else:
                types[field] = as_type(changed(dice, shapes[field])[0])
        new = declared(name, bases, {field: kind | None for field, kind in types.items()})
        try:
            (found,) = through_files(world, templates=[new]).all(new)
        except UpgradeError as error:
            assert "change_setting" in str(error) or "rename_template" in str(error), seed
            outcomes["refused"] += 1
        else:
            assert meaning({field: getattr(found, field) for field in values}) == meaning(values), seed
            outcomes["read"] += 1
    assert min(outcomes["read"], outcomes["refused"]) > 20
