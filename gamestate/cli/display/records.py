"""Records as lines of text: one in full, or many as a tree."""

from collections.abc import Container, Iterator, Mapping, Sequence
from heapq import nsmallest

from gamestate import GAME, Instance, Placed, PlaceState, Symbol, World
from gamestate.cli.display.values import brief
from gamestate.cli.terminal import counted
from gamestate.model.changes import describe
from gamestate.model.field_types import name_of
from gamestate.state import browse
from symbols.order import sort_key
from symbols.symbol import unchecked

_MAX_LISTED = 50


def whose_events(world: World) -> list[str]:
    """What to add to the result of a search, in a world where others might play."""
    has_others = world.has_friend and len(world.find("person")) > 1
    return ["Only the friend's events were tried, and no other person's."] if has_others else []


def summary(world: World) -> str:
    size = f"{counted(len(world.places), 'place')}, {counted(len(world.instances), 'instance')}"
    return f"{size}, version {world.version}"


def record_lines(
    world: World, address: Symbol, *, whole: bool = False, hidden: Container[str] = ()
) -> Iterator[str]:
    """A record, with its long lists and values cut short unless `whole`, and no values for `hidden` settings."""
    record = world[address]
    yield str(address)
    yield f"  template  {record.template}"
    if isinstance(record, Instance):
        yield f"  where     {describe(record.where)}"
    else:
        yield from _section("ways", _aligned({way.dir: describe(way) for way in record.ways}), True)
        yield from _section("places", [id for id in record.owns if id in world.places], whole)
    types, text = _field_types(world, record.template), describe if whole else brief
    settings = {
        f"{name}: {types[name]}" if name in types else name: "(hidden)" if name in hidden else text(value)
        for name, value in record.settings.items()
    }
    yield from _section("fields" if types else "settings", _aligned(settings), True)
    yield from _section("holds", world.contents(address), whole)


def tree_lines(world: World, root: Symbol | None, limit: int | None) -> Iterator[str]:
    """A line for each record under an address, indented below its owner."""
    keys = list(browse.under(world, root.printed) if root else browse.keys(world))
    owners: list[Symbol] = []
    for address in map(unchecked, nsmallest(limit or len(keys), keys, key=sort_key)):
        while owners and not address.is_within(owners[-1]):
            owners.pop()
        if address != GAME or world.own_settings(GAME):
            yield "  " * len(owners) + _line(world, world[address])
        owners.append(address)
    if limit and len(keys) > limit:
        yield f"… and {len(keys) - limit:,} more: give an address with --tree, or add --all"


def _line(world: World, record: PlaceState | Instance) -> str:
    parts = [str(record.id), record.template]
    if isinstance(record, Instance) and not (record.id.owner and record.where == Placed(record.id.owner)):
        parts.append(f"{'at ' if isinstance(record.where, Placed) else ''}{describe(record.where)}")
    own_first = {**world.own_settings(record.id), **record.settings}
    settings = " ".join(f"{name}={brief(value, 60)}" for name, value in own_first.items())
    return "  ".join([*parts, _cut(settings, 60)]).rstrip()


def _field_types(world: World, template: str) -> dict[str, str]:
    return {name: _cut(name_of(kind), 60) for name, kind in browse.field_types(world, template).items()}


def _aligned(texts: Mapping[str, str]) -> list[str]:
    width = min(24, max(map(len, texts), default=0))
    return [f"{name:{width}}  {text}" for name, text in texts.items()]


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _section(heading: str, items: Sequence[object], whole: bool) -> Iterator[str]:
    shown = items if whole else items[:_MAX_LISTED]
    for index, item in enumerate(shown):
        yield f"  {'' if index else heading:8}  {item}"
    if len(items) > len(shown):
        yield f"{'':12}… and {len(items) - len(shown):,} more"
