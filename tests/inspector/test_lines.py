from hypothesis import given, settings
from hypothesis import strategies as st

from gamestate import GAME, Rules, Store, WorldBuilder
from gamestate.inspector import lines
from gamestate.tools.play import saves


@settings(max_examples=60)
@given(st.lists(st.none() | st.integers(0, 8), max_size=25))
def test_the_steps_left_out_and_the_forks_agree_with_a_plain_tree(moves):
    """None plays a step, and a number goes to a position."""
    store = Store(WorldBuilder(seed=1).build(), Rules())
    paths, makers = {"main": []}, []  # each line's steps, by number; and the line that each was played on
    for move in moves:
        if move is None:
            before = paths[store.line][: store.position]
            store.edit(GAME, "step", len(makers))
            paths[store.line] = [*before, len(makers)]
            makers.append(store.line)
        else:
            store.goto(min(move, store.length))
    others = [maker for step, maker in enumerate(makers) if step not in paths[store.line]]
    assert saves.left_out(store, {}) == {
        "later": store.length - store.position,
        "elsewhere": len(others),
        "lines": len(set(others)),
    }
    assert not any(saves.left_out(store, saves.lengths(store)).values())
    for line in lines.listing(store)["lines"][1:]:
        fork = line["forks_at"]
        assert line["forks_from"] == (makers[paths[line["name"]][fork - 1]] if fork else "main")
