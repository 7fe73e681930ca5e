"""The world from which a database opens: a save, and layers of what changed since. This decides which to write.

Each page starts with the point whose world it gives, so that a lost one is noticed.
"""

from collections.abc import Callable
from contextlib import suppress
from struct import Struct

from gamestate.history.game_rows import GameRows
from gamestate.history.step_rows import damaged
from gamestate.history.timeline import Point
from gamestate.model.errors import SaveError
from gamestate.saves import snapshots
from gamestate.state.world import World

EVERY = 256  # steps; a large one counts as several
MAX_SAVED_IN_PLAY = 3000  # records; a bigger world's save would hold a move up for longer than a frame
_LAYERED_RECORD = 200  # bytes; more than most records take in a layer
_POINT = Struct(">QQ")


def read(game: GameRows, point: Point) -> World:
    saves, layers = game.pages("save"), game.pages("layer")
    pages = [saves.get(0, b""), *layers.values()]
    if not (
        pages[0] and list(layers) == list(range(len(layers))) and pages[-1].startswith(_POINT.pack(*point))
    ):
        raise damaged("its save, or a layer of it, is missing")
    save, *rest = (page[_POINT.size :] for page in pages)
    return snapshots.world_of(save, rest)


def write(game: GameRows, point: Point, world: World) -> None:
    game.put_page("save", 0, _POINT.pack(*point) + snapshots.whole_save(world))
    game.delete_pages("layer")


def advance(game: GameRows, point: Point, old: World, new: World, may_pause: bool) -> None:
    """Take the snapshot from one world to another. Unless it may pause, that costs only what changed."""
    last = len(game.page_sizes("layer")) - 1
    page = game.pages("layer", last, last).get(last)
    layer, is_merged = snapshots.next_layer(old, new, page and page[_POINT.size :])
    game.put_page("layer", last if is_merged else last + 1, _POINT.pack(*point) + layer)
    records = len(new.places) + len(new.instances)
    # A big world pauses too, once its layers hold its records several times over. Otherwise they would grow for ever.
    is_free = may_pause or records <= MAX_SAVED_IN_PLAY
    compact(game, point, lambda: new, 0 if is_free else _LAYERED_RECORD * records)


def compact(game: GameRows, point: Point, world: Callable[[], World], allowance: int = 0) -> None:
    """Write a fresh save of the snapshot's world, if its layers have grown large beside the old one."""
    if sum(game.page_sizes("layer")) > 4096 + allowance + sum(game.page_sizes("save")) // 2:
        with suppress(SaveError):  # the layers still give the world
            write(game, point, world())
