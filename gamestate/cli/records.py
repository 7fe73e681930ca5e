"""Records as lines of text: one in full, or many as a tree."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nsmallest
from typing import Any

from gamestate import GAME, Instance, Placed, PlaceState, Symbol, World
from gamestate.cli.terminal import counted
from gamestate.model.changes import describe
from gamestate.state import browse
from symbols.order import sort_key
from symbols.symbol import trusted

_MOST_LISTED = 50
_LONGEST_SETTING = 400


def summary(world: World) -> str:
    size = f"{counted(len(world.places), 'place')}, {counted(len(world.instances), 'instance')}"
    return f"{size}, version {world.version}"


def record_lines(world: World, address: Symbol, *, whole: bool = False) -> Iterator[str]:
    """A record, with its long lists and values cut short unless `whole`."""
    record = world[address]
    yield str(address)
    yield f"  template  {record.template}"
    if isinstance(record, Instance):
        yield f"  where     {describe(record.where)}"
    else:
        yield from _section("ways", _aligned({way.dir: way for way in record.ways}, True), True)
        yield from _section("places", [id for id in record.owns if id in world.places], whole)
    yield from _section("settings", _aligned(record.settings, whole), True)
    yield from _section("holds", world.contents(address), whole)


def tree_lines(world: World, root: Symbol | None, most: int | None) -> Iterator[str]:
    """A line for each record under an address, indented below its owner."""
    keys = list(browse.under(world, root.printed) if root else browse.keys(world))
    owners: list[Symbol] = []
    for address in map(trusted, nsmallest(most or len(keys), keys, key=sort_key)):
        while owners and not address.is_within(owners[-1]):
            owners.pop()
        if address != GAME or world.own_settings(GAME):
            yield "  " * len(owners) + _line(world, world[address])
        owners.append(address)
    if most and len(keys) > most:
        yield f"… and {len(keys) - most:,} more: give an address with --tree, or add --all"


def _line(world: World, record: PlaceState | Instance) -> str:
    parts = [str(record.id), record.template]
    if isinstance(record, Instance) and not (record.id.owner and record.where == Placed(record.id.owner)):
        parts.append(f"{'at ' * isinstance(record.where, Placed)}{describe(record.where)}")
    own_first = {**world.own_settings(record.id), **record.settings}
    settings = " ".join(f"{name}={describe(value)}" for name, value in own_first.items())
    return "  ".join([*parts, _cut(settings, 60)]).rstrip()


def _aligned(values: Mapping[str, Any], whole: bool) -> list[str]:
    width = min(20, max(map(len, values), default=0))
    lines = [f"{name:{width}}  {describe(value)}" for name, value in values.items()]
    return lines if whole else [_cut(line, _LONGEST_SETTING) for line in lines]


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _section(heading: str, items: Sequence[object], whole: bool) -> Iterator[str]:
    shown = items if whole else items[:_MOST_LISTED]
    for index, item in enumerate(shown):
        yield f"  {'' if index else heading:8}  {item}"
    if len(items) > len(shown):
        yield f"{'':12}… and {len(items) - len(shown):,} more"
