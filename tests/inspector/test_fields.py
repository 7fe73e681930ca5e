import pytest
from hypothesis import given, settings

from gamestate import GAME, Grid, Set, Symbol, WorldBuilder, same
from gamestate.inspector import fields
from tests.house import LAMP, house, values
from tests.inspector.games import CAVE


@pytest.fixture
def cave(api_on, game):
    return api_on(*game(CAVE))


@settings(max_examples=150)
@given(values)
def test_the_text_that_editing_starts_from_gives_the_same_value(value):
    world = WorldBuilder(seed=1).build().apply(Set(GAME, "it", value))
    stored = world.setting(GAME, "it")
    if not isinstance(stored, Grid):
        typed = fields.edited(world, "game", "it", [], fields.form(world, "game", "it", [])["text"])
        assert same(world.apply(Set(GAME, "it", typed)).setting(GAME, "it"), stored)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("title", "Dry & <b>warm</b>", "Dry & <b>warm</b>"),
        ("title", "12", "12"),
        ("title", '" quoted "', " quoted "),
        ("depth", " 7 ", 7),
        ("lit", "True", True),
        ("size", "large", "large"),
        ("exit", "4, 5", (4, 5)),
        ("exit", "[4, 5]", (4, 5)),
        ("owner", "cave.person(me)", Symbol("cave(person(me))")),
        ("owner", "None", None),
    ],
)
def test_a_value_may_be_typed_as_people_write_it(cave, name, text, value):
    cave.post("edit", id="cave", name=name, text=text)
    assert same(cave.session.world.setting("cave", name), value)


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        ("depth", "", "deep"),
        ("depth", "", "9" * 5000),
        ("depth", "", "[" * 100_000),
        ("depth", "", "__import__('os').getpid()"),
        ("depth", "0", "1"),
        ("size", "", "huge"),
        ("owner", "", "(("),
        ("nothing", "", "1"),
        ("notes", "1000", "late"),
        ("notes", "-1", "early"),
        ("walls", "3", "true"),
        ("walls", "3.4", "7"),
        ("walls", "3.300", "true"),
    ],
    ids=lambda part: part[:12],
)
def test_a_bad_edit_is_explained_and_leaves_no_step(cave, name, path, text):
    assert cave.post("edit", 400, id="cave", name=name, path=path, text=text)["message"]
    assert cave.get("state")["length"] == 0


@pytest.mark.parametrize(
    ("name", "path"), [("depth", ""), ("lit", ""), ("exit", ""), ("exit", "0"), ("walls", "3.4")]
)
def test_the_value_that_a_refusal_suggests_is_accepted(cave, name, path):
    message = cave.post("edit", 400, id="cave", name=name, path=path, text="abc")["message"]
    assert message.startswith("'abc' is not")
    cave.post("edit", id="cave", name=name, path=path, text=message.partition("such as ")[2])


def test_what_is_too_large_to_type_has_no_form(api_on):
    api = api_on(house().apply(Set(LAMP, "log", ["line"] * 30_000), Set(LAMP, "grid", Grid([[1]]))))
    for name, path in (("log", ""), ("grid", ""), ("grid", "0")):
        assert "edit one item" in api.get("form", 400, id=str(LAMP), name=name, path=path)["message"]


@pytest.mark.parametrize(
    ("old", "path", "new"),
    [
        ([1, (2, 3)], "1.0", [1, (9, 3)]),
        ({"a": 1, (0, 1): 2}, "1", {"a": 1, (0, 1): 9}),
        ({1, 2}, "0", {9, 2}),
        (Grid([[1, 2], [3, 4]]), "1.0", Grid([[1, 2], [9, 4]])),
    ],
)
def test_one_item_of_a_collection_is_edited_by_its_position(api_on, old, path, new):
    api = api_on(house().apply(Set(LAMP, "it", old)))
    api.post("edit", id=str(LAMP), name="it", path=path, text="9")
    assert api.session.world.setting(LAMP, "it") == new


def test_a_record_has_the_types_of_its_template_and_its_heads(api_on):
    roguelike = pytest.importorskip("examples.roguelike.game")
    world = roguelike.new_world(1)
    types = api_on(world, "examples.roguelike.game").get("record", id=str(world.find(roguelike.Rat)[0]))[
        "types"
    ]
    assert (types["pos"], types["hp"]) == ("tuple[int, int]", "int")
