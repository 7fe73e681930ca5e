"""The old game, written a second time on legacy JSON, and saves to try it on.

The importer, the exporter and the rules are held to this, so it imports nothing of theirs.

    old_game    play(state, event) -> state or None, offered(state), visit(state, kind)
    events      Pull, PullBoulder, PullHatch, PullThing, FallPit, WayOut, Way; Door, Passage
    loading     load(document) -> state, completed(state)
    comparing   mask(after, before), differences(left, right)
    rules, doors, places, settings    the game's parts: commands(state, event), doors(state), ...

    saves       builders: save, world, cell, thing, in_castle, in_tree, containers, ...
    cases       FAMILIES, cases(family, share), every_way(world)
    played      played_states(), played_saves(), played_state(seed), large_save(); its parts are in scenery
    older       older_forms(), unequal_copies()
    damage      damaged_saves(), damage(document, seed)

To hold another implementation to it:

    for state, event in cases("trap_rooms", share=0.02):
        expected, actual = play(state, event), theirs(state, event)
        assert (expected is None) == (actual is None)
        if expected is not None:
            assert differences(mask(expected, state), mask(actual, state)) == []

Where what is known of the game leaves a choice, this takes the following.

- Loading adds no absent key, `at` included, and keeps `room` beside the `inside` made from it.
- Showing a square sets `at`, `tpl` and `applied`, even if it has no `own`, as one real save shows. A place
  that is neither the square nor one of its insides sets `applied` to null. An emptied `own` or `off` stays.
- A waterfall can't be left by its N. A link needs no way, and one that leads nowhere is ignored.
- Blue levers drop rocks even in a room without boulders. A fallen rock's size is exactly 220.
- The gate, a way out and a dungeon's ladder are doors, so they wire a random trap room anew.
- A bridge is one move, from house to house. A door into its own room changes nothing, unless it rewires it.
- Doorways that were never traced (into a house, out of a tent, the caves) are not offered: use `visit`.
- Edited rule scripts are not run.
"""
