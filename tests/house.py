"""A small world, and strategies, for the tests of the core."""

from hypothesis import strategies as st

from gamestate import Call, Door, Grid, Num, Symbol, Text, WorldBuilder

HALL, YARD, CELLAR = Symbol("house(hall)"), Symbol("house(yard)"), Symbol("house(cellar)")
LAMP, CHEST, DOOR = (HALL.child(kind, 1) for kind in ("lamp", "chest", "door"))
KEY = CHEST.child("key", 1)
ADA, BO = HALL.child("person", "ada"), YARD.child("person", "bo")


def house(seed=1):
    builder = WorldBuilder(seed=seed)
    builder.template("lamp", settings={"on": False})
    builder.template("lamp(red)", settings={"colour": "red"})
    for place in (HALL, YARD):
        builder.place(place, "room")
    builder.place(CELLAR, "room(dark)")
    builder.make("lamp", at=HALL)
    builder.make("chest", at=HALL, settings={"open": False})
    builder.make("key", at=CHEST)
    builder.make("door", at=HALL, settings={"open": False})
    builder.way(HALL, "N", YARD, back="S")
    builder.way(HALL, "down", CELLAR, back="up", via=Door(DOOR))
    builder.way(YARD, "N", "house(void)")
    builder.play_as(builder.make("person", at=HALL, name="ada"))
    builder.make("person", at=YARD, name="bo")
    return builder.build()


symbols = st.recursive(
    st.builds(Text, st.text(max_size=4) | st.sampled_from(["a", "b", "room"]))
    | st.builds(Num, st.integers()),
    lambda inner: st.builds(Call, inner, inner),
    max_leaves=8,
)
scalars = st.one_of(
    st.sampled_from([None, True, False, 0, 1, 0.0, -0.0, 1.0]),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False, allow_infinity=False),
    st.text(max_size=5),
    symbols,
)
keys = st.text(max_size=3) | st.sampled_from(["$symbol", "$tuple", "$$", "type"])
other_keys = st.recursive(
    scalars | st.binary(max_size=2),
    lambda inner: st.lists(inner, max_size=2).map(tuple) | st.frozensets(inner, max_size=2),
    max_leaves=3,
)
grids = st.sampled_from(
    [
        Grid([[True, False], [False, False]]),
        Grid([[0, 255, 7]]),
        Grid([[-1], [2**63 - 1]]),
        Grid([[1.0, -0.0]]),
        Grid.full((0, 3), 0.5),
    ]
)
values = st.recursive(
    st.one_of(scalars, scalars, st.binary(max_size=3), st.sets(other_keys, max_size=3), grids),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.dictionaries(keys, inner, max_size=3),
        st.dictionaries(other_keys, inner, max_size=3),
    ),
    max_leaves=6,
)
