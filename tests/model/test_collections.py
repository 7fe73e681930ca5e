"""The stored lists, maps and sets against the built-in ones, and the differences between two of them."""

import pickle
from random import Random

import pytest
from hypothesis import given

from gamestate import Grid, same
from gamestate.model.frozen import FrozenSet
from gamestate.model.item_diff import shrunk, side
from gamestate.model.msgpack_codec import pack, restored, unpack
from gamestate.model.values import MAX_DEPTH, freeze_setting
from tests.house import HALL, values


def frozen(value):
    return freeze_setting("test", "value", value)


def diff_size(old, new):
    """The bytes of a difference, once it has led both ways, also from copies that share nothing."""
    data = pack(shrunk(old, new))
    was, now = restored(unpack(data), 5 * MAX_DEPTH, in_history=True)
    for start, end, forward in ((old, new, True), (new, old, False)):
        for current in (start, restored(unpack(pack(start)))):
            result = side(current, was, now, forward)
            assert same(result, end) and pack(result) == pack(end)
    return len(data)


@pytest.mark.parametrize("size", [0, 1, 63, 65, 200, 3100, 4200])
def test_a_difference_between_spliced_lists_leads_both_ways(size):
    random, model = Random(size), list(range(size))
    versions = [frozen(model)]
    for turn in range(60):
        start = random.randint(0, len(model))
        stop = min(len(model), start + random.choice([0, 0, 1, 1, 5, 70, 1000]))
        model[start:stop] = [random.randrange(9) for _ in range(random.choice([0, 1, 1, 5, 70, 1000]))]
        versions.append(held := frozen(model))
        if turn % 6 == 0:
            other = random.choice(versions)
            assert same(other, held) == (other.tolist() == model)
            diff_size(other, held)


@pytest.mark.parametrize(
    "use",
    [
        lambda v: (v + v, v + [1], [1] + v, v * 2, 2 * v, v[-1], v[::-2], v[3:], len(v), repr(v)),  # noqa: RUF005
        lambda v: (v.index(2), v.count(2), 2 in v, list(reversed(v)), v < [*v, 0], v >= [0], v != [0]),
        lambda v: (pickle.loads(pickle.dumps(v)), bool(v), bool(v[:0]), v.copy()),
    ],
)
def test_a_stored_list_reads_as_the_built_in_does(use):
    assert use(frozen(list(range(100)))) == use(list(range(100)))


KEYS = [None, b"k", HALL, (1, "a"), 0.5, *range(30), *"abcdefghijklmnopqrstuvwxyz"]


@pytest.mark.parametrize("size", [0, 31, 32, 50])
def test_a_stored_map_reads_as_the_built_in_does_and_keeps_its_order(size):
    random, model = Random(size), dict.fromkeys(KEYS[:size], 0)
    versions = [frozen(model)]
    for turn in range(700):
        key = random.choice(KEYS)
        if key in model and random.random() < (0.9 if turn > 550 else 0.4):
            del model[key]
        else:
            model[key] = turn
        versions.append(held := frozen(model))
        if turn % 35 == 0:
            assert list(held.items()) == list(model.items())
            assert held == model == held.copy() == {} | held and repr(held) == repr(model)
            assert hash(held) == hash(frozen(model)) and same(pickle.loads(pickle.dumps(held)), held)
            diff_size(random.choice(versions), held)


def test_a_stored_set_reads_as_the_built_in_does():
    random, model = Random(1), set(KEYS[:20])
    versions = [frozen(model)]
    for turn in range(1200):
        model ^= {random.choice(KEYS)}
        versions.append(held := frozen(model))
        if turn % 50 == 0:
            assert held == model == held and hash(held) == hash(frozenset(model))
            assert list(held) == list(frozen(model)) and pickle.loads(pickle.dumps(held)) == model
            diff_size(random.choice(versions), held)
    other = set(KEYS[::2])
    for name in ("union", "intersection", "difference", "symmetric_difference", "issubset", "issuperset"):
        assert getattr(held, name)(other) == getattr(model, name)(other)
    assert (held | other, other & held, other - held) == (model | other, other & model, other - model)


def test_a_set_is_in_sorted_order():
    ordered = [None, -1, 0.5, 2, "a", "b", b"a", HALL, (1, 2), (1, "a"), FrozenSet([1])]
    assert list(frozen(set(ordered))) == ordered


@given(values, values, values)
def test_a_difference_leads_both_ways(a, b, c):
    for old, new in ((a, b), ([a, c], [b, c, a]), ([a, c], [b, c]), ({1: a, 2: c}, {2: c, True: b})):
        diff_size(frozen(old), frozen(new))


@pytest.mark.parametrize("seed", range(4))
def test_a_difference_between_lists_of_few_values_leads_both_ways(seed):
    random = Random(seed)
    for _ in range(40):
        old = [random.choice([0, 1, 1.0, True, [seed], [0]]) for _ in range(random.randrange(60))]
        new = [
            item
            for kept in old
            for item in random.choices([[kept], [], [kept, 0], [[1]]], [20, seed, 1, 1])[0]
        ]
        diff_size(frozen(old), frozen(new))


LONG = [f"line {number}" for number in range(5000)]
TABLE = dict.fromkeys(LONG, 0)


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        (LONG, [*LONG, "a"], 1),
        (LONG, [*LONG[1:], "a"], 2),
        (LONG, ["a", *LONG[:2499], "b", *LONG[2500:-1]], 3),
        (LONG, LONG[:7] + LONG[8:4000] + LONG[7:8] + LONG[4000:], 2),
        (LONG, [line if n % 500 else "a" for n, line in enumerate(LONG)], 10),
        (LONG, [line for n, line in enumerate(LONG) if n % 40], 125),
        ([LONG, [1]], [[*LONG[:-1], "a"], [2]], 2),
        ({"a": LONG}, {"a": LONG[1:]}, 2),
        (TABLE, TABLE | {"line 7": 1, "a": 0}, 3),
        (TABLE, dict.fromkeys(LONG[1:] + LONG[:1], 0), 3),
        (set(LONG), {*LONG[1:], "a"}, 2),
        (
            Grid.full((80, 43), 0),
            Grid([[(x == y == 9 and 300) or 0 for y in range(43)] for x in range(80)]),
            1,
        ),
    ],
    ids=range(12),
)
def test_a_whole_assignment_costs_what_differs(old, new, changes):
    assert diff_size(frozen(old), frozen(new)) <= 45 * changes
