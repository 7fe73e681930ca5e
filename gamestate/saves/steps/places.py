"""Splitting a place in two, and removing one."""

from collections.abc import Iterable, Mapping

from gamestate.model.errors import UpgradeError
from gamestate.model.template import Template, template_name
from gamestate.model.values import named
from gamestate.saves.steps.composition import Upgrade, checked_step
from gamestate.saves.steps.references import Command, rewrite_commands, rewrite_symbols, rows
from gamestate.state.editing import counters
from gamestate.state.editing.definitions import put_row
from gamestate.state.editing.draft import Draft
from gamestate.state.metadata import ids
from gamestate.state.storage.rows import TEMPLATE, Row
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import printed_form, unchecked


def split_place(
    place: Symbol | str,
    new: Symbol | str,
    *,
    things: Iterable[type[Template] | Symbol | str] = (),
    ways: Iterable[str] = (),
    link: tuple[str, str] | None = None,
    template: type[Template] | Symbol | str | None = None,
    settings: Mapping[str, object] | None = None,
) -> Upgrade:
    """Make part of a place a new one, with its template and settings unless these are given.

    The new place takes those of `things` (ids or templates) that are there now, and the `ways` in those
    directions. A neighbour that the old place no longer leads to leads back to the new one. `link` joins the
    two: the direction from the old to the new, and the one back.

    >>> from gamestate import WorldBuilder
    >>> builder = WorldBuilder()
    >>> _ = builder.make("stove", at=builder.place("house(hall)", "room"))
    >>> step = split_place("house(hall)", "house(kitchen)", things=["stove"], link=("E", "W"))
    >>> step(builder.build()).contents("house(kitchen)")
    [Symbol('house(hall)(stove(1))')]
    """
    key, new_key = printed_form(place), printed_form(new)
    if any(isinstance(listed, str) or not isinstance(listed, Iterable) for listed in (things, ways)):
        raise UpgradeError(f"cannot split {key}: things and ways are lists, even for one")
    if link is not None and (not isinstance(link, tuple | list) or len(link) != 2):
        raise UpgradeError(f"cannot split {key}: link is a pair of directions, not {link!r}")
    taken, directions = set(map(template_name, things)), tuple(ways)
    given = named(new_key, {} if settings is None else settings)

    def write(world: World, draft: Draft) -> None:
        old = draft.place(key)
        kind = old.shape.template if template is None else template_name(template)
        if draft.get(TEMPLATE + kind) is None:
            put_row(draft, kind, None)
        counters.require_open_address(draft, new_key)
        counters.create(draft, new_key, kind, "place", "", {**draft.own(old), **given})
        for row in world._table.held(key):
            if row.id in taken or any(draft.schema.is_a(row.shape.template, name) for name in taken):
                draft.move(row, "placed", new_key)
        neighbours = _move_ways(draft, old, new_key, directions)
        links = [(key, link[0], new_key), (new_key, link[1], key)] if link else []
        for start, direction, end in links:
            if direction in draft.row(start).shape.dirs:
                raise UpgradeError(f"{start} has a way {direction} already, which the link would replace")
            draft.set_way(draft.row(start), direction, end, None)

        def in_command(command: Command, label: str) -> Command:
            if (way := _way_named(command)) is None:
                return command
            start, direction = way["place"].printed, way["dir"]
            if start == key and direction in directions:
                moved = way | {"place": unchecked(new_key)}
                return moved if way is command else command | {"event": moved}
            if start in neighbours and way.get("to") == unchecked(key):
                return command | {"to": unchecked(new_key)}
            return command

        rewrite_commands(draft, in_command)

    return checked_step(f"split {new_key} from {key}", write)


def remove_place(place: Symbol | str, *, into: Symbol | str) -> Upgrade:
    """Remove a place, its inner places, and the ways to them. Reads the whole world.

    Whoever and whatever is there goes to the place `into`, and settings and waiting commands that named them
    name `into`. Waiting commands that would only have changed a removed place or its ways are dropped.

    >>> from gamestate import WorldBuilder
    >>> builder = WorldBuilder()
    >>> hall, shed = builder.place("house(hall)", "room"), builder.place("house(shed)", "room")
    >>> _ = builder.make("rake", at=shed)
    >>> remove_place(shed, into=hall)(builder.build()).contents(hall)
    [Symbol('house(shed)(rake(1))')]
    """
    key, target = printed_form(place), printed_form(into)

    def write(world: World, draft: Draft) -> None:
        table = world._table
        if key not in world and ids.is_spent(table, key):
            return
        table.place(key)
        gone = {row.id: row for row in map(table.row, table.under(key)) if not row.holder}
        if table.place(target).id in gone:
            raise UpgradeError(f"{target} would be removed too, so nothing can go into it")
        for row in gone.values():
            for held in table.held(row.id):
                draft.move(held, "placed", target)
        for row in reversed(gone.values()):
            counters.destroy(draft, row)
        for row in rows(draft):
            for direction, to in zip(row.shape.dirs, row.targets, strict=True):
                if to in gone:
                    draft.set_way(draft.row(row.id), direction, None, None)

        def in_command(command: Command, label: str) -> Command | None:
            way = _way_named(command)
            if str(way["place"] if way else command.get("id") or "") in gone:
                return None
            return command | {"to": None} if str(command.get("to") or "") in gone else command

        def redirect(address: str, label: str) -> str:
            return target if address in gone else address

        rewrite_commands(draft, in_command)
        rewrite_symbols(draft, addresses=redirect, values=redirect)

    return checked_step(f"remove {key}", write)


def _move_ways(draft: Draft, old: Row, new_key: str, directions: tuple[str, ...]) -> set[str]:
    """Move ways from one place to another. Gives the neighbours that now lead back to the other."""
    moving = {direction: link for direction, link in old.links().items() if direction in directions}
    for direction, (to, barrier) in moving.items():
        draft.set_way(draft.row(old.id), direction, None, None)
        draft.set_way(draft.row(new_key), direction, to, barrier)
    neighbours = {to for to, _ in moving.values()} - {old.id, new_key, *draft.row(old.id).targets}
    for neighbour in filter(None, map(draft.get, neighbours)):
        for direction, (to, barrier) in neighbour.links().items():
            if to == old.id:
                draft.set_way(draft.row(neighbour.id), direction, new_key, barrier)
    return neighbours


def _way_named(command: Command) -> Command | None:
    """A waiting `SetWay`, or the `Leave` that a command emits: each has a "place" and a "dir"."""
    message: Command = command.get("event", command)
    return message if message["type"] in ("SetWay", "Leave") else None
