from gamestate import Make, Move, Pull, Set, SetAside, Store
from gamestate.inspector import records
from tests.house import CHEST, DOOR, HALL, KEY, LAMP, house
from tests.inspector.client import flat


def test_a_record_comes_with_its_place_and_its_owners(api):
    about = api.get("record", id="house(hall).chest(1).key(1)")
    assert about["record"] == {"id": str(KEY), "template": "key", "at": str(CHEST), "settings": {}}
    assert about["place"] == str(HALL)
    assert about["lineage"] == [str(HALL), str(CHEST), str(KEY)]


def test_what_is_set_aside_and_the_game_itself_are_in_no_place(api_on):
    api = api_on(house().apply(Move(LAMP, SetAside())))
    assert [api.get("record", id=id)["place"] for id in (str(LAMP), "game")] == [None, None]


def test_an_unknown_address_suggests_a_near_one(api):
    assert str(LAMP) in api.get("record", 404, id="house(hall)(lamp(2))")["message"]


def test_each_setting_names_the_step_that_last_changed_it(api_on):
    api = api_on(house().apply(Set(LAMP, "watts", 40)))
    api.play(Pull(LAMP), Pull(LAMP), Pull(DOOR))
    on, watts = api.get("why", id=str(LAMP))["settings"]
    assert (on["setting"], on["entry"]["step"], on["entry"]["rule"]) == ("on", 2, "switch")
    assert watts == {"setting": "watts", "entry": None}


def test_causes_follow_every_move_and_the_history_is_read_only_for_a_setting_that_changed(
    api_on, monkeypatch
):
    api, asked, why = api_on(house().apply(Set(LAMP, "watts", 40))), [], Store.why
    monkeypatch.setattr(Store, "why", lambda store, id, name: asked.append(name) or why(store, id, name))

    def cause():
        entry = api.get("why", id=str(LAMP))["settings"][0]["entry"]
        return entry and entry["step"]

    causes = [cause()]
    for thing in (LAMP, DOOR, LAMP):
        api.play(Pull(thing))
        causes.append(cause())
    assert (causes, asked) == ([None, 1, 1, 3], ["on", "watts", "on", "on"])
    api.play(Pull(LAMP), Pull(LAMP))
    assert cause() == 5
    api.post("goto", step=3)
    api.play(Pull(DOOR), Pull(DOOR), Pull(DOOR))
    assert cause() == 3


def test_contents_come_in_pages_in_order_of_arrival(api_on):
    world = house().apply(*[Make("lamp", HALL)] * 120)
    pages = api_on(world).pages("contents", "contents", id=str(HALL))
    assert max(map(len, pages)) == records.PAGE
    assert [thing["id"] for thing in flat(pages)] == list(map(str, world.contents(HALL)))
