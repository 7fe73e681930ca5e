import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamestate as gs
from gamestate import SaveError, from_json, to_json
from tests.house import HALL, LAMP, YARD
from tests.saves.forging import replace_at
from tests.saves.sample import typed_sample
from tests.saves.test_forgeries import paths, use

WORLD = typed_sample()
TEXT = to_json(WORLD)


def edited(change):
    document = json.loads(TEXT)
    change(document)
    return json.dumps(document)


@pytest.mark.parametrize(
    "data",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        json.dumps(dict(sorted(json.loads(TEXT).items()))),
        TEXT.replace("house(hall)(lamp(1))", "house(hall).lamp( 1 )"),
    ],
    ids=["mark", "windows", "utf-16", "sorted", "dotted"],
)
def test_the_form_reads_as_people_save_it(data, tmp_path):
    (tmp_path / "save.txt").write_bytes(data.encode() if isinstance(data, str) else data)
    assert from_json(data) == gs.load(tmp_path / "save.txt") == WORLD


def test_in_format_1_only_a_symbol_is_marked_and_a_settings_name_is_as_written():
    document = json.loads(to_json(gs.WorldBuilder(seed=1).build()))
    document |= {"gamestate": 1, "game": {"$a": {"z": {"$set": [1]}, "$$b": {"$symbol": "a"}}}}
    held = from_json(json.dumps(document)).setting(gs.GAME, "$a")
    assert list(held.items()) == [("$b", gs.Symbol("a")), ("z", {"$set": [1]})]


def test_a_thing_added_by_hand_moves_the_counter_on():
    added = {"id": f"{YARD}(lamp(40))", "template": "lamp", "at": str(HALL)}
    world = from_json(edited(lambda document: document["instances"].append(added)))
    assert world.contents(HALL)[-1] == YARD.child("lamp", 40) and world.check() == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda d: d["instances"][1].update(at="house(attic)"), r"does not exist - at `\$.instances\[1\]`"),
        (
            lambda d: d["instances"][1].update(at=d["instances"][1]["id"]),
            r"inside itself - at `\$.instances\[1\]`",
        ),
        (lambda d: d["instances"][1].update(set_aside=True), r"exactly one .*instances\[1\]"),
        (lambda d: d["places"].append(d["places"][0]), r"exists already - at `\$.places\[4\]`"),
        (lambda d: d["places"][0].update(Template="room"), r"unknown field `Template` - at `\$.places\[0\]`"),
        (lambda d: d["places"][0].update(template="rooom"), r"did you mean room.*places\[0\]"),
        (lambda d: d["places"][0].update(id="house("), r"column 7.*places\[0\]"),
        (lambda d: d["game"].update(x=float("nan")), r"'x' is nan.*\$.game"),
        (lambda d: d.update(friend=str(LAMP)), r"person.*\$.friend"),
        (lambda d: d["fields"]["hoard"].update(count="Int"), r"'count' has 'Int', which is no type"),
        (lambda d: d["fields"]["hoard"].update(count=["enum", "E", ["A", {}]]), "which is no type"),
        (lambda d: d["retired"].append([f"{YARD}(key(1))", 2**62]), r"18 digits.*retired\[2\]"),
        (lambda d: d.update(clock="5"), r"\$.clock"),
        (lambda d: d["waiting"][0]["commands"][0].update(type="Emitt"), r"unknown type.*waiting\[0\]"),
        (lambda d: d.pop("gamestate"), "not a gamestate save"),
    ],
)
def test_an_error_gives_the_path(change, words):
    with pytest.raises(SaveError, match=words):
        from_json(edited(change))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "line 1"),
        (TEXT[:-3], "line"),
        ("[" * 100_000, "JSON"),
        ('{"a": 1, "a": 2}', "'a' is there twice"),
        ("9" * 5000, "JSON"),
    ],
    ids=range(5),
)
def test_text_that_is_no_json_is_explained(text, words):
    with pytest.raises(SaveError, match=words):
        from_json(text)


junk = st.sampled_from(
    [
        None,
        True,
        -1,
        7,
        2**70,
        1.5,
        [],
        {},
        "",
        "game",
        "\ud83d",
        str(HALL),
        str(LAMP),
        *(
            {tag: odd}
            for tag in ("$symbol", "$tuple", "$set", "$map", "$bytes", "$grid")
            for odd in (1, [[{}]])
        ),
        {"\ud83d": 1},
    ]
)


@settings(max_examples=400)
@given(st.sampled_from(paths(json.loads(TEXT))[1:]), junk, st.booleans())
def test_any_edit_gives_our_error_or_a_sound_world(path, value, drop):
    try:
        world = from_json(edited(lambda document: replace_at(document, path, value, drop)))
    except SaveError:
        return
    use(world)
    assert world.check() == [] and gs.loads(gs.dumps(world)) == world


@pytest.mark.parametrize("count", [1, 3, 9])
@pytest.mark.parametrize("which", [0, -1])
def test_a_thing_deleted_by_hand_is_never_minted_again(count, which):
    world = WORLD.apply(*[gs.Make("key", YARD)] * count)
    deleted, document = world.find("key", within=YARD)[which], json.loads(to_json(world))
    document["instances"] = [record for record in document["instances"] if record["id"] != str(deleted)]
    assert from_json(json.dumps(document)) == world.apply(gs.Remove(deleted))
