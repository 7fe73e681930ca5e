"""The old game, written a second time on legacy JSON, and saves to try it on.

The importer, the exporter and the rules are held to this, so it imports nothing of theirs.

    old_game    play(state, event) -> state or None, visit(state, kind)
                moves(state): the events that change the state; offered(state): those and the dead ends
    events      Pull, PullBoulder, PullHatch, PullThing, FallPit, WayOut, Way; Door, Passage, MapPicture,
                Descend, Ascend; Step, Open, PickUp, PutDown, PutOn
    loading     load(document, default_world) -> state, completed(state)
                reopen(document): as load, less unknown top-level keys and with the foam marker
    edits       delete, reorder, drag, move, carry, duplicate, cut, regrow, go_to;
                edited(document, seed) makes random ones
    trips       trip_from(state), go_back(state, trip)
    comparing   mask(after, before), differences(left, right)
    rules, doors, floors, plates, backpack, first_visits, places, settings, upgrades, early_worlds    the game's parts

    saves       builders: save, world, cell, thing, plate, chest, carried, in_castle, in_tree, containers, ...
    cases       FAMILIES (with those of later_cases), cases(family, share), every_way(world)
    played      played_states(), played_saves(), played_state(seed), large_save(); its parts are in scenery
    later       later_state(seed, walk): a house, an ocean, and a dungeon with three gates and a cellar
    older       older_forms(), unequal_copies(), older_state(seed), early_state(layout, touch, seed)
    damage      damaged_saves(), damage(document, seed)

To hold another implementation to it:

    for state, event in cases("trap_rooms", share=0.02):
        expected, actual = play(state, event), theirs(state, event)
        assert (expected is None) == (actual is None)
        if expected is not None:
            assert differences(mask(expected, state), mask(actual, state)) == []

Where what is known of the game leaves a choice, this takes the following.

- Loading adds no absent key, `at` and the foam marker included, and keeps `room` beside the `inside` made
  from it. A plate's `held` is likewise written only when it changes.
- Showing a square sets `at`, `tpl` and `applied`, even if it has no `own`, as one real save shows. A place
  that is neither the square nor one of its insides sets `applied` to null. An emptied `own` or `off` stays.
- A waterfall can't be left by its N. A link needs no way, and one that leads nowhere is ignored.
- Blue levers drop rocks even in a room without boulders. A fallen rock's size is exactly 220.
- The gate, a way out, a dungeon's ladder and an unlinked passage are doors, so they wire a random trap room anew.
- A bridge is one move, from house to house. A door into its own room changes nothing, unless it rewires it.
- Ladders and holes arrive at the kind's spot, not at a drawn position. The top room's hatch is on the right
  unless there is one house.
- The house, witch's woods, clearing, waterfall and lake have a door to their first inside and back, and a tent
  has one out. Doorways that were never traced (into a hut, between its rooms, to the cave room, signs, and
  pictures in other rooms than the living room and tree rooms) are not offered: use `visit`.
- The imagination's map shows every kind of square and of inside. A castle room's way out is on its S side.
- Only `Step` puts the player on a plate. Every move first steps off, to the kind's spot, so a gate that only
  the player holds open can't be passed. No other move within a place changes where the player stands.
- `PutOn` takes any entry that would hold the plate. The game's button picks one, and the player puts the
  others there by standing beside it.
- One swims up from an ocean only to a `sea` square.
- The designer's reordering, moving and copying were not traced. `edits` keeps every key but a copy's links.
- A place gains its own things as the player comes to it, and only in a save that has a dungeon.
- Edited rule scripts are left out.
"""
