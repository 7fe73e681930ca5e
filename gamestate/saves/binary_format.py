"""A world as bytes, and back."""

from collections.abc import Mapping

from gamestate.model.errors import SaveError
from gamestate.model.msgpack_codec import decoder
from gamestate.saves.envelope import FORMAT, SaveInfo, seal, unseal
from gamestate.saves.old import format1, format2, format2_pages
from gamestate.saves.pages import Body, decoded
from gamestate.saves.reader import table_of
from gamestate.saves.templates import Templates
from gamestate.saves.upgrade import Upgrades, upgrade
from gamestate.saves.writer import body_of, table_to_save
from gamestate.state.reads import note_clock_read
from gamestate.state.storage.table import Table
from gamestate.state.world import World

_body_decoder = decoder(Body)


def dumps(world: World, *, summary: Mapping[str, object] | None = None) -> bytes:
    """A save. Equal worlds give equal bytes. `summary` is a small map that `peek` reads without the world.

    >>> from gamestate import WorldBuilder
    >>> world = WorldBuilder().build()
    >>> loads(dumps(world)) == world
    True
    """
    note_clock_read()
    body = body_of(table_to_save(world))
    return seal(world.version, summary, body)


def loads(
    data: bytes | bytearray | memoryview,
    *,
    upgrades: Upgrades | None = None,
    version: int | None = None,
    templates: Templates | None = None,
) -> World:
    """The world in a save, upgraded as `upgrade` would. Records are decoded when they are first used."""
    if not isinstance(data, bytes | bytearray | memoryview):
        raise SaveError(f"a save is bytes, not {type(data).__name__}")
    info, body = unseal(bytes(data))
    world = World(table_in(info, body))
    return (format2.upgraded if info.format == 2 else upgrade)(world, upgrades, version, templates)


def table_in(info: SaveInfo, body: memoryview) -> Table:
    if info.format < FORMAT:
        return (format1.table_of if info.format == 1 else format2_pages.table_of)(info.version, body)
    return table_of(info.version, decoded(body, _body_decoder))
