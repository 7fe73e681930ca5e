"""The upgrades that depend on more than one key, and what the game keeps of a save that a player edits."""

import json

import pytest

from .comparing import differences
from .early_worlds import LAYOUTS
from .edits import carry, delete, drag, duplicate, edited, go_to, move, reorder
from .later import later_state
from .loading import load, reopen
from .older import TOUCHES, early_state, older_state
from .places import shown_things, thing_lists, worlds
from .saves import cell, save, thing, world

DEFAULT = world({"0,0": cell("desert")}, name="the default")


@pytest.mark.parametrize("touch", TOUCHES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_early_world_is_replaced_unless_it_was_touched(layout, touch):
    replaced = touch is None or (layout == "A" and touch in ("name", "way"))
    for seed in range(5):
        state = early_state(layout, touch, seed)
        assert load(state, DEFAULT)["world"] == (DEFAULT if replaced else state["world"])


def test_the_early_layouts_have_their_known_sizes_and_one_matches_a_real_save(shared):
    assert [len(layout) for layout in LAYOUTS.values()] == [17, 23, 18, 18]
    document = json.loads((shared / "faults" / "early17.json").read_bytes())
    assert load(document, DEFAULT)["world"] == DEFAULT


def test_a_save_that_needs_the_default_world_says_so():
    with pytest.raises(ValueError, match="default_world"):
        load(early_state("B"))


def test_older_saves_are_upgraded_once():
    loaded = [(older_state(seed), load(older_state(seed))) for seed in range(120)]
    assert all(differences(load(new), new) == [] for _, new in loaded)
    changed = {
        key
        for old, new in loaded
        for key, value in old["background"].items()
        if new["background"].get(key) != value
    }
    assert changed == {"figSize", "foamMove", "foamMoveSince", "livingBack", "things"}


def marked():
    """A save with an unknown key at every level, and things marked a, b and c."""
    things = [thing("rock", mark=mark) for mark in "abc"]
    cells = {"0,0": cell("forest", things=things, mark="cell"), "1,0": cell("sea")}
    return save(world(cells, mark="world"), settings={"mark": "background"}) | {"mark": "state"}


def test_only_reopening_drops_unknown_top_level_keys_and_marks_the_foam():
    assert differences(load(marked()), marked()) == []
    assert differences(reopen(marked()), marked()) == [
        "$.mark: 'state' only on the right",
        "$.background.foamMoveSince: 383 only on the left",
    ]


@pytest.mark.parametrize(
    ("edit", "arguments", "marks"),
    [
        (delete, (0,), ["bc", ""]),
        (reorder, (0, 2), ["bca", ""]),
        (drag, (1, 5, 300), ["abc", ""]),
        (duplicate, (1,), ["abcb", ""]),
        (move, (1, "1,0"), ["ac", "b"]),
        (carry, (1, "1,0"), ["ac", "b"]),
    ],
)
def test_edits_keep_unknown_keys_inside_known_objects(edit, arguments, marks):
    state = edit(marked(), *arguments)
    assert ["".join(t["mark"] for t in things) for things in thing_lists(state["world"])] == marks
    holders = (state, state["background"], state["world"], state["world"]["cells"]["0,0"])
    assert [holder.get("mark") for holder in holders] == [None, "background", "world", "cell"]
    assert differences(load(state), state) == []


def test_deleting_a_linked_passage_deletes_its_twin():
    state = go_to(later_state(0), "0,1")
    state = delete(state, len(shown_things(state)) - 1)
    uids = {t.get("uid") for w in worlds(state).values() for things in thing_lists(w) for t in things}
    assert uids & {"in-w1", "in-w3", "out-w1", "out-w3"} == {"out-w1", "out-w3"}


@pytest.mark.parametrize("seed", range(10))
def test_random_edits_leave_a_changed_save_that_loads_as_it_is(seed):
    state = edited(later_state(seed), seed)
    assert differences(reopen(state), state) == []
    before, after = ({n: thing_lists(w) for n, w in worlds(s).items()} for s in (later_state(seed), state))
    assert before != after
