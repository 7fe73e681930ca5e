"""The upgrade from version 1, whose worlds hold the data of the later rules without playing it."""

from gamestate import World, WorldError
from gamestate.dressup.version2.early_maps import replace_early_map
from gamestate.dressup.version2.places import add_house_rooms, add_ways
from gamestate.dressup.version2.things import (
    fill_backpack,
    hide_passages,
    note_player,
    type_things,
    upgrade_kept,
)
from gamestate.dressup.vocabulary import is_dressup
from gamestate.upgrades import compose


def to_version_2(world: World) -> World:
    """A world as the importer would make it today, with all that was played since. It reads the whole world."""
    if not is_dressup(world):
        raise WorldError("this is not a dress-up world, so it needs its own game's rules and upgrades")
    steps = (upgrade_kept, replace_early_map, add_house_rooms, add_ways, type_things, hide_passages)
    return compose(*steps, fill_backpack, note_player)(world)
