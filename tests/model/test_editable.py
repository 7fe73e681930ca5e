"""A record's lists, dicts and sets against the built-in ones."""

import copy
import operator
import pickle
import re
from contextlib import suppress
from random import Random

import pytest

import gamestate as gs
from gamestate import Grid, SettingError, thaw
from tests.house import HALL
from tests.model.hoard import CHANGED, HOARD, Colour, Hoard, Point, editing, world_with
from tests.model.test_collections import diff_size
from tests.model.test_templates import declared

FULL = world_with(Hoard(**CHANGED))

# Statements on `c`. `i` and `j` are indexes or keys, and `v` and `w` are items.
LIST = """
    c.append(v); c.extend([v, w]); c.extend(c[:3]); c.insert(i, v); r = c.pop(); r = c.pop(i); c.remove(v)
    c.reverse(); c.sort(); c.sort(key=str, reverse=True); c[i] = v; del c[i]; c[i:j] = [v]; del c[i:j]
    c[i:j:2] = [v, w]; del c[i:j:-2]; c[i], c[j] = c[j], c[i]; c += [v]; Random(i).shuffle(c); r = c[i]
    r = c[i:j], c[::-3], c.copy(), sorted(c), list(reversed(c)), c + [v], [v] + c, c * 2, len(c), bool(c)
    r = c.index(v); r = c.index(v, i, j); r = c.count(v), v in c, c == [v], c != [v], c < [v], c >= [v]
    r = Random(i).choice(c); r = Random(i).sample(c, 2); r = repr(c), c == tuple(c), [*c] == c
"""
DICT = """
    c[i] = v; del c[i]; r = c[i]; r = c.get(i), c.get("x", 5), i in c, len(c); r = c.pop(i); r = c.pop(i, None)
    r = c.popitem(); r = c.setdefault(i, v); c.update({i: v, j: w}); c.update([(j, v)]); c |= {i: v}
    r = list(c), list(c.values()), list(c.items()), list(reversed(c)), list(reversed(c.items())), repr(c)
    r = c | {i: v}, {i: v} | c, dict(c), {**c}, c.copy(), c == {i: v}, dict(c) == c, c.keys() & {i, j}
    c[i], c[j] = c[j], c[i]; c[i] = c.pop(i)
"""
SET = """
    c.add(v); c.discard(v); c.remove(v); c.update([v], [w]); c |= {v, w}; c -= {v}; c ^= {v, w}; c &= c - {v}
    c.difference_update([v], [w]); c.intersection_update(c - {w}); c.symmetric_difference_update([v, w, v])
    r = c | {v}, {v} | c, c & {v}, {v} - c, c ^ {v}, c <= {v}, c > {v}, {v} <= c, c == {v}, set(c) == c
    r = c.union([v]), c.intersection([v]), c.difference([v]), c.symmetric_difference([v]), c.copy()
    r = c.issubset([v]), c.issuperset([v]), c.isdisjoint([v]), v in c, 5 in c, len(c), sorted(c)
"""
NESTED = "; c[i].append(j); c[i] += [j]; c[i].clear(); c[i][0] += 1"


def outcome(statement, collection, names):
    names = copy.deepcopy(names) | {"c": collection, "r": None, "Random": Random}
    try:
        exec(statement, names)
    except (IndexError, KeyError, ValueError) as error:
        return type(error)
    assert names["c"] is collection
    return copy.deepcopy(names["r"])


@pytest.mark.parametrize("size", [0, 3, 70])
@pytest.mark.parametrize(
    ("field", "statements", "make"),
    [
        ("log", LIST, lambda ns: list(map(str, ns))),
        ("rows", LIST + NESTED, lambda ns: [[n] for n in ns]),
        ("anything", LIST + NESTED, lambda ns: [[n] for n in ns]),
        ("bags", DICT + NESTED, lambda ns: {n: [n] for n in ns}),
        ("anything", DICT + NESTED, lambda ns: {n: [n] for n in ns}),
        ("tags", SET, lambda ns: set(map(str, ns))),
        ("seen", SET, lambda ns: {Point(n) for n in ns}),
    ],
    ids=range(7),
)
def test_every_method_does_what_the_built_in_does(field, statements, make, size):
    random, model = Random(size), make(range(size))
    world = world_with(Hoard(**{field: model}))
    statements = [part.strip() for part in statements.replace("\n", ";").split(";") if part.strip()]
    for _ in range(4):
        g = gs.Globals(world)
        held = getattr(g.get(HOARD, Hoard), field)
        for statement in random.sample(statements, len(statements)):
            made = make([n := random.randrange(size + 3), n + 1])
            v, w = made.values() if type(made) is dict else sorted(made)
            i, j = random.randint(-3, size + 2), random.randint(-3, size + 2)
            names = {"v": v, "w": w, "i": i, "j": j}
            assert outcome(statement, held, names) == outcome(statement, model, names), statement
            assert held == model
        assert getattr(g.world.get(HOARD, Hoard), field) == model
        diff_size(world.setting(HOARD, field), g.world.setting(HOARD, field))
        world, model = g.world, type(model)(thaw(model))  # a world never holds one list twice


def test_clearing_popping_and_repeating_reach_the_record():
    def change(hoard):
        log, rows = hoard.log, hoard.rows
        log *= 2
        rows *= 0
        hoard.stock.clear()
        hoard.seen.clear()
        hoard.name = hoard.tags.pop()

    after = editing(change).step(FULL, gs.Tick(1)).after.get(HOARD, Hoard)
    assert (after.log, after.rows, after.stock, after.seen) == (["b", "a", "b", "a"], [], {}, set())
    assert (after.name, after.tags) == ("x", {"y", "z"})


def test_a_loop_sees_what_is_appended_while_it_runs():
    hoard = Hoard(log=["aaa"])
    for line in hoard.log:
        hoard.log += [line[1:]] if line else []
    assert hoard.log == ["aaa", "aa", "a", ""]


@pytest.mark.parametrize("move", ["c.insert(0, [])", "del c[0]", "c.reverse()", "c.sort(reverse=True)"])
def test_an_item_that_was_read_follows_its_list_as_that_shifts(move):
    hoard, model = Hoard(rows=[[1], [2], [3], [4]]), [[1], [2], [3], [4]]
    for rows in (hoard.rows, model):
        kept = rows[2]
        exec(move, {"c": rows})
        kept.append(9)
    assert copy.copy(hoard).rows == model


@pytest.mark.parametrize(
    ("read", "replace"),
    [
        ("h.log", "h.log = []"),
        ("h.log", "h.log = list(h.log)"),
        ("h.rows[0]", "h.rows = []"),
        ("h.rows[0]", "h.rows[0] = [5]"),
        ("h.rows[0]", "h.rows.pop(0)"),
        ("h.rows[0]", "h.rows.clear()"),
        ("h.bags[2]", "del h.bags[2]"),
        ("h.bags[2]", "h.bags.clear()"),
        ("h.bags[2]", "g.do(gs.Set(h.id, 'bags', {2: [7]}))"),
        ("h.maybe", "g.do(gs.Unset(h.id, 'maybe'))"),
        ("h.log", "g.do(gs.Remove(h.id))"),
    ],
)
def test_what_has_left_the_record_keeps_its_items_and_is_the_rules_own(read, replace):
    g = gs.Globals(FULL)
    names = {"h": g.get(HOARD, Hoard), "g": g, "gs": gs}
    kept = eval(read, names)
    items = list(kept)
    exec(replace, names)
    world = g.world
    assert kept == items
    kept.clear()
    assert g.world == world


@pytest.mark.parametrize(
    "write",
    [
        "h.count = 1",
        "h.name = 'a'",
        "h.log = h.log",
        "h.log += ['a']",
        "h.log.sort()",
        "h.rows[0].append(1)",
        "h.stock['z'] = 1",
        "h.bags.setdefault(1, []).append(1)",
        "h.tags.add('x')",
        "h.tags.discard('x')",
        "h.walls[0, 0] = False",
        "h.layers[0][0, 0] = 1",
        "h.anything[None].pop()",
    ],
)
def test_a_record_that_is_read_only_ended_or_made_refuses_every_write(write):
    records = [FULL.get(HOARD, Hoard), made := Hoard(**CHANGED)]
    world_with(made)
    editing(lambda hoard: records.append(hoard) or repr(hoard)).step(FULL, gs.Tick(1))
    for record, why in zip(records, ["read from a world", "has been made", "has ended"], strict=True):
        with pytest.raises(SettingError, match=why if re.match(r"h\.\w+ = ", write) else "read-only"):
            exec(write, {"h": record})
        assert record == Hoard(**CHANGED)


def test_a_class_default_is_read_only():
    with pytest.raises(SettingError, match="read-only"):
        Hoard.log.append("a")


@pytest.mark.parametrize(
    ("write", "words"),
    [
        ("h.log.extend(['a', 1])", r"'log'\[3\] takes str, not int 1"),
        ("h.rows[0].append('a')", r"'rows'\[0\]\[1\] takes int"),
        ("h.bags['a'] = []", r"'bags'\['a'\] takes int"),
        ("h.bags[2][0] = True", r"'bags'\[2\]\[0\] takes int"),
        ("h.seen.add((5, 5))", "'seen'.* takes Point"),
        ("h.anything[None].append(object())", "'anything'.* cannot be saved"),
    ],
)
def test_a_bad_item_is_refused_by_its_path_and_changes_nothing(write, words):
    with pytest.raises(gs.RuleError, match=rf"hoard\(1\)\): the setting {words}"):
        editing(lambda hoard: exec(write, {"h": hoard})).step(FULL, gs.Tick(1))
    assert FULL.get(HOARD, Hoard) == Hoard(**CHANGED)
    exec(write, {"h": (hoard := Hoard(**copy.deepcopy(CHANGED)))})
    with pytest.raises(SettingError, match=words):
        world_with(hoard)


def test_a_key_is_found_by_whatever_equals_it():
    hoard = Hoard(**CHANGED)
    assert (1, 2) in hoard.seen and hoard.marks[1, 2] is Colour.BLUE and hoard.bags[2.0] == [1]
    assert (1,) not in Hoard(seen={Point(1)}).seen and (0, 1) not in next(iter(hoard.known.values()))


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, thaw, lambda c: copy.copy(pickle.loads(pickle.dumps(c)))]
)
def test_a_copy_is_plain_and_free_to_change(duplicate):
    hoard = FULL.get(HOARD, Hoard)
    for name in ("rows", "marks", "seen", "walls", "effects", "anything"):
        other = duplicate(getattr(hoard, name))
        assert isinstance(other, type(CHANGED[name])) and other == CHANGED[name]
        operator.setitem(other, (0, 0), False) if type(other) is Grid else other.clear()
    assert hoard == Hoard(**CHANGED)


def test_another_fields_list_is_copied_and_each_record_has_its_own_default():
    g = gs.Globals(FULL)
    mine, one, other = [[1]], g.make(Hoard(), at=HALL), g.make(Hoard(), at=HALL)
    one.rows = mine
    other.rows = one.rows
    mine[0].append(2), one.rows[0].append(3), one.log.append("a")
    assert (one.rows, other.rows, other.log, Hoard().log) == ([[1, 2, 3]], [[1]], [], [])


@pytest.mark.parametrize(
    ("field", "value", "write"),
    [
        ("log", ["line"] * 5000, "h.log.insert(2500, 'a')"),
        ("rows", [[0] * 70] * 70, "h.rows[30][30] = 1"),
        ("bags", {n: [n] for n in range(5000)}, "h.bags[7].append(1), h.bags.pop(9)"),
        ("tags", set(map(str, range(5000))), "h.tags.add('a')"),
        ("walls", Grid.full((80, 43), 0.5), "h.walls[40, 20] = 1"),
    ],
    ids=range(5),
)
def test_an_edit_in_place_makes_a_small_difference(field, value, write):
    world = world_with(Hoard(**{field: value}))
    after = editing(lambda hoard: exec(write, {"h": hoard})).step(world, gs.Tick(1)).after
    assert after != world and diff_size(world.setting(HOARD, field), after.setting(HOARD, field)) < 80


@pytest.mark.parametrize("size", [3, 100])
@pytest.mark.parametrize(("item", "equal"), [(1, 1.0), (1, True), (True, 1), (1.0, True)])
def test_an_equal_item_of_another_type_is_never_stored(size, item, equal):
    kind = declared({"items": list[type(item)]})
    g = gs.Globals(world_with(kind(items=[item] * size)))
    items = g.all(kind)[0].items
    items[0] = equal
    items.append(item)
    with suppress(SettingError):
        assert gs.same(g.world.all(kind)[0].items, [item] * (size + 1))
