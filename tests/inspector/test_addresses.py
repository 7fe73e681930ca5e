import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamestate import GAME, Make, Remove, WorldBuilder
from gamestate.dressup import default_world, grid_world
from gamestate.inspector import addresses, search
from gamestate.state import browse
from tests.house import HALL, KEY, LAMP, house, symbols
from tests.inspector.client import DRESSUP, flat


def ids(nodes):
    return [node["id"] for node in nodes]


def everything(world, under=""):
    for node in addresses.branch(world, under, "")["nodes"]:
        below = list(everything(world, node["id"]))
        assert node["leaf"] == (not below)
        yield from [node["id"]] * (node["kind"] is not None) + below


@settings(max_examples=40)
@given(st.sets(symbols.filter(lambda symbol: symbol != GAME), max_size=8))
def test_the_tree_reaches_every_record_once(places):
    builder = WorldBuilder(seed=1)
    for place in sorted(places):
        builder.place(place, "room")
    assert sorted(everything(builder.build())) == sorted(map(str, {*places, GAME}))


def test_a_branch_is_in_order_of_address_and_follows_changes(api_on):
    world = house().apply(*[Make("lamp", HALL)] * 10, Remove(LAMP))
    lamps = [id for id in ids(api_on(world).get("tree", under=str(HALL))["nodes"]) if "lamp" in id]
    assert lamps == [str(HALL.child("lamp", number)) for number in range(2, 12)]


def test_a_large_branch_comes_in_pages_that_miss_nothing(api_on):
    world = grid_world(25, 25)
    pages = api_on(world, DRESSUP).pages("tree", "nodes", under="world(start)")
    assert max(map(len, pages)) == addresses.PAGE
    assert sorted(ids(flat(pages))) == sorted(map(str, world.find("place(forest)")))


def test_search_matches_every_word_in_addresses_and_templates_in_any_case(api_on):
    found = api_on(default_world(), DRESSUP).get("search", q="e6 STYLE(trap)")["found"]
    assert ids(found) == ["world(start)(square(E6))(castle(N))(room(3))"]


def test_search_puts_an_address_first_however_it_is_spelled(api):
    assert ids(api.get("search", q=" house(hall) . chest( 1 ).key(1)")["found"]) == [str(KEY)]


def test_search_reads_a_bounded_stretch_and_goes_on_from_there(api_on, monkeypatch):
    monkeypatch.setattr(search, "SCAN", 30)
    pages = api_on(grid_world(10, 10), DRESSUP).pages("search", "found", q="7))")
    assert len(pages) == 4
    assert ids(flat(pages)) == [f"world(start)(square({letter}7))" for letter in "ABCDEFGHIJ"]


@pytest.mark.parametrize("query", ["E4", "e4", "square(E4)", "square e4", "forest E4"])
def test_a_record_that_a_word_names_comes_first_wherever_it_lies_and_only_once(api_on, monkeypatch, query):
    monkeypatch.setattr(search, "SCAN", 100)
    pages = api_on(grid_world(32, 12), DRESSUP).pages("search", "found", q=query)
    found = ids(flat(pages))
    assert ids(pages[0])[0] == "world(start)(square(E4))"
    assert len(set(found)) == len(found)


def test_both_passes_of_a_search_go_on_from_where_they_stopped(api_on, monkeypatch):
    for name, size in (("SCAN", 7), ("SCAN_NAMES", 11), ("PAGE", 2)):
        monkeypatch.setattr(search, name, size)
    builder = WorldBuilder(seed=1)
    made = [builder.place(f"{kind}({n})", "room") for kind in ("lever", "clever") for n in range(9)]
    found = ids(flat(api_on(builder.build()).pages("search", "found", q="lever")))
    assert found == list(map(str, made))


def test_the_page_before_a_page_of_a_branch_is_the_one_that_led_to_it(api_on):
    api, under = api_on(grid_world(25, 25), DRESSUP), "world(start)"
    first = api.get("tree", under=under)
    second = api.get("tree", under=under, start=first["next"])
    assert api.get("tree", under=under, before=second["next"]) == second
    assert api.get("tree", under=under, before=second["from"]) == first


def test_the_page_before_costs_a_page_however_many_lie_before_it(monkeypatch):
    world, seeks, keys = grid_world(25, 25), [], browse.keys
    monkeypatch.setattr(browse, "keys", lambda *arguments: seeks.append(1) or keys(*arguments))
    assert addresses.page_before(world, "world(start)", "world(start)(square(Y1))").endswith("(U1))")
    assert len(seeks) <= addresses.PAGE + 1
