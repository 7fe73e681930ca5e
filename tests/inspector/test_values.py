import pytest

from gamestate import Grid, Set
from gamestate.inspector.values import MAX_CHANGED
from tests.house import LAMP, house
from tests.inspector.client import flat

LARGE = {
    "list": list(range(120)),
    "tuple": tuple(range(120)),
    "set": set(range(120)),
    "dict": {(n, n): n for n in range(120)},
}


@pytest.mark.parametrize("kind", LARGE)
def test_a_large_value_is_summarised_only_on_request_and_its_pages_miss_nothing(api_on, kind):
    api = api_on(house().apply(Set(LAMP, "it", LARGE[kind])))
    whole, brief = (
        api.get("record", id=str(LAMP), brief=flag)["record"]["settings"]["it"] for flag in (0, 1)
    )
    assert ("$large" in whole, brief) == (False, {"$large": {"kind": kind, "count": 120}})
    pages = api.pages("value", "items", id=str(LAMP), name="it")
    assert (len(pages), sorted(item["value"] for item in flat(pages))) == (3, list(range(120)))


def test_a_long_text_and_a_column_of_a_grid_come_in_pages(api_on):
    grid = Grid([[100 * x + y for y in range(70)] for x in range(3)])
    api = api_on(house().apply(Set(LAMP, "text", "ab" * 2500), Set(LAMP, "grid", grid)))
    assert (
        "".join(item["value"] for item in flat(api.pages("value", "items", id=str(LAMP), name="text")))
        == "ab" * 2500
    )
    column = flat(api.pages("value", "items", id=str(LAMP), name="grid", path="2"))
    assert [item["value"] for item in column] == list(range(200, 270))


@pytest.mark.parametrize(
    ("old", "new", "items"),
    [
        ([0, 1, 2, 3, 4], [0, 1, 9, 3, 4], [{"key": 2, "old": 2, "new": 9}]),
        ([0, 1, 2, 3, 4], [1, 2, 3, 4], [{"key": 0, "old": 0}]),
        ([[0]] * 5, [[0]] * 4 + [[1]], [{"key": 4, "old": [0], "new": [1]}]),
        (set(range(5)), set(range(6)), [{"new": 5}]),
        (dict.fromkeys("abcde", 0), dict.fromkeys("abcd", 0), [{"key": "e", "old": 0}]),
        ({"a": [1], "b": [2]}, {"a": [1], "b": [3]}, [{"key": "b", "old": [2], "new": [3]}]),
        (Grid([[1, 2], [3, 4]]), Grid([[1, 2], [-3, 4]]), [{"key": {"$tuple": [1, 0]}, "old": 3, "new": -3}]),
    ],
)
def test_a_change_to_a_collection_lists_the_items_that_differ(api_on, old, new, items):
    api = api_on(house().apply(Set(LAMP, "it", old)))
    api.session.store.edit(LAMP, "it", new)
    assert api.get("steps/1", brief=1)["changes"][0]["items"] == items


def test_a_step_that_rewrites_a_large_grid_has_a_small_report(api_on):
    api = api_on(house().apply(Set(LAMP, "it", Grid.full((400, 400), 0))))
    api.session.store.edit(LAMP, "it", Grid.full((400, 400), 1))
    report = api.get("steps/1", brief=1)
    assert (len(report["changes"][0]["items"]), report["changes"][0]["more"]) == (MAX_CHANGED, True)
    assert len(str(report)) < 3000
