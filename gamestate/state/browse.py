"""Quick reads for gamestate's own rules and tools. They take and give ids as plain text, and build no records."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, Literal

from gamestate.model.absent import ABSENT
from gamestate.model.errors import UnknownAddress
from gamestate.model.field_types import FieldType, choices_of
from gamestate.state.queries import reach
from gamestate.state.queries.collections import Waiting, waiting_lists
from gamestate.state.queries.queries import find
from gamestate.state.storage.rows import GAME_KEY, METADATA, TEMPLATE, Barrier, Row, order_of
from gamestate.state.storage.table import ARRIVAL, MAX_READ
from gamestate.state.world import World
from symbols import Symbol


def keys(
    world: World, low: str = "", high: str = METADATA, limit: int | None = None, reverse: bool = False
) -> Iterator[str]:
    """The ids from `low` up to `high`, GAME's among them, in the order of their texts."""
    return world._table.keys(low, min(high, METADATA), limit, reverse)


def under(world: World, key: str, limit: int | None = None) -> Iterator[str]:
    """An id, if it is there, and every id that extends it, in the order of their texts."""
    return world._table.under(key, limit)


def unknown(world: World, key: str) -> UnknownAddress:
    return world._table.unknown(key)


def kind(world: World, key: str) -> Literal["game", "place", "instance"] | None:
    row = world._table.get(key)
    return row and ("instance" if row.holder else row.shape.kind)


def template(world: World, key: str) -> str:
    return world._table.row(key).shape.template


def has_template(world: World, template: str) -> bool:
    return TEMPLATE + template in world._table.schema.metadata


def lineage(world: World, template: str) -> tuple[str, ...]:
    """A template and all that it extends, the most specific first."""
    return world._table.schema[template].lineage


def field_types(world: World, template: str) -> Mapping[str, FieldType]:
    """The fields that a template declares or inherits."""
    return world._table.schema[template].fields or {}


def templates_by_id(world: World) -> dict[str, str]:
    """For every place and instance, in order, and then for GAME."""
    ordered = sorted(keys(world), key=lambda key: (key == GAME_KEY, order_of(key)))
    return {key: template(world, key) for key in ordered}


def links(world: World, key: str) -> dict[str, tuple[str, Barrier]]:
    """A place's ways, by direction: where each leads, and None or ("door" or "shut", an id)."""
    return world._table.row(key).links()


def targets_by_place(world: World) -> dict[str, tuple[str, ...]]:
    """Where the ways of every place lead."""
    rows = world._table.whole().items()
    return {key: row.targets for key, row in rows if type(row) is Row and row.shape.kind == "place"}


def holder(world: World, key: str) -> str:
    """What `held` takes, to give a record and its neighbours."""
    return world._table.row(key).holder


def holding(world: World, key: str) -> Iterator[tuple[str, str]]:
    """The id and template of what a holder holds, lazily and in no fixed order."""
    return ((row.id, row.shape.template) for row in world._table.holding(key))


def held(
    world: World, key: str, having: str | None = None, templates: Collection[str] | None = None
) -> list[tuple[str, str]]:
    """The same in order of arrival, and only those with a setting `having` of their own.

    With `templates`, it may leave out things of other templates, and then costs no more in a crowded place.
    """
    table = world._table
    if templates is None or not table.holds_over(key, MAX_READ):
        rows = table.held(key)
    else:
        found = {id for template in templates for id in find(table, template, key, None, {})}
        rows = sorted(table.rows(found), key=ARRIVAL)
    return [
        (row.id, row.shape.template)
        for row in rows
        if having is None or table.own_setting(row, having) is not ABSENT
    ]


def actor(world: World, named: Symbol | str | None) -> str | None:
    """The person named, who must be able to act, or else the friend, if there is one."""
    return reach.actor_of(world._table, named)


def in_reach(world: World, key: str, templates: Collection[str] | None = None) -> dict[str, str]:
    """The template of all that an actor can name, by id, from their place on. Only `templates` are sure to be there."""
    table = world._table
    return {row.id: row.shape.template for row in reach.reachable(table, table.row(key), templates)}


def unknown_fields(world: World, key: str, names: Iterable[str]) -> list[str]:
    """Those of the names that a record cannot have, because its template declares others."""
    fields = world._table.schema[template(world, key)].fields
    return [] if fields is None else sorted(name for name in names if name not in fields)


def choices(world: World, key: str, name: str) -> list[Any]:
    """The stored values that a record's field allows, if it is an enum or a `Literal`."""
    kind = (world._table.schema[template(world, key)].fields or {}).get(name, "Any")
    return list(choices_of(kind)) if kind[0] in ("enum", "literal") else []


def waiting(world: World) -> list[Waiting]:
    """As `world.waiting`, but a search does not take it for the game's read of the clock."""
    return waiting_lists(world._table)


def is_partial(world: World) -> bool:
    """Whether it is a view that leaves some settings out, or follows from one."""
    return world._table.schema.is_partial


def defaults(world: World, template: str) -> Mapping[str, Any]:
    """A template's defaults, with those that it inherits."""
    return world._table.defaults(template)
