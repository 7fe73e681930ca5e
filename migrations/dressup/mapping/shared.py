"""Settings that the old game shares between places: finding the copies that changed, and writing them."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from gamestate import GAME, Symbol, World, same, thaw
from gamestate.dressup.layout.castles import wire
from gamestate.dressup.layout.land import Land
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.legacy import KEPT, Json, is_number
from gamestate.dressup.legacy.spellings import spellings
from gamestate.dressup.roles import Role
from gamestate.dressup.templates import STYLES
from gamestate.dressup.vocabulary import SOLVED
from gamestate.model.values import symbols_in
from migrations.dressup.mapping import Faults
from migrations.dressup.mapping.squares import DERIVED


class Change(NamedTuple):
    """A new value for a key of `background`, from one copy of a shared place."""

    key: str
    value: Any
    place: Part
    cell: Json | None  # the one that can hold it as its `own`


def changes_of(
    world: World, land: Land, part: Part, place: Part, is_cell: bool, faults: Faults
) -> Iterator[Change]:
    """How a place, or a fixture in it, differs from its plan. A cell takes any other setting as a member."""
    record, planned, table = world[part.id], part.settings, spellings(part.role)
    live = dict(record.settings)
    if record.template != part.template:
        if record.template in STYLES and part.template in STYLES:
            live["style"] = STYLES[record.template]
        else:
            faults.append((part.id, f"has the template {record.template} in place of {part.template}"))
    for name, frozen in live.items():
        value = thaw(frozen)
        if name == KEPT or name in DERIVED or (name in planned and same(value, planned[name])):
            continue
        if name in table:
            key, codec = table[name]
            if value is None or any(symbols_in(frozen)) or not same(codec.read(codec.write(value)), value):
                faults.append((part.id, f"has {name} set to {value!r:.60}"))
            else:
                yield Change(key, codec.write(value), place, land.cells.get(land.host(place)))
        elif part.template == "pit" and name == "open":
            if value is not _lever_of(world, part):
                faults.append((part.id, "is open or shut against its lever"))
        elif name in planned or not is_cell:
            faults.append((part.id, f"has {name} set to {value!r:.60}"))


def solved_puzzles(world: World, lands: Collection[Land]) -> Iterator[Change]:
    """The plate puzzle belongs to no place, so it has a part of its own."""
    puzzle, solved = Part(GAME, "", Role("puzzle"), {}), world.setting(GAME, SOLVED, None) or ()
    for land in lands if solved else ():
        for place in land.parts():
            if place.id in solved:
                yield Change("plateSolved", True, puzzle, land.cells.get(land.host(place)))


def write_changes(settings: Json, changes: list[Change], as_own: bool) -> None:
    """Write changed copies to the global settings, or with `as_own` to their squares.

    A key's first change is the global one. Any other changed copy of that place keeps what it has, as its
    square's own. What that leaves out is in `settings_apart`.
    """
    before = dict(settings)
    written: dict[Role, dict[str, Change]] = {}
    copies: dict[Symbol, dict[str, Change]] = {}

    def keep(copy: Change, first: Change, value: Any) -> None:
        if copy.cell is not None:
            copy.cell.setdefault("own", {})[first.key] = value

    for change in sorted(changes, key=lambda change: change.cell is not None):
        copies.setdefault(change.place.id, {})[change.key] = change
        if as_own and change.cell is not None:
            keep(change, change, change.value)
            continue
        first = written.setdefault(change.place.role, {}).setdefault(change.key, change)
        if same(first.value, change.value):
            settings[change.key] = change.value
            (change.cell or {}).get("own", {}).pop(change.key, None)
        else:
            keep(change, first, change.value)
    for changed in copies.values():
        copy = next(iter(changed.values()))
        for key, first in written.get(copy.place.role, {}).items():
            if key not in changed and key not in (copy.cell or {}).get("own", ()):
                keep(copy, first, before.get(key))


def _value_at(cells: Json, square: str, key: str, settings: Json) -> Any:
    """What the old game has for a key at a square, given the global settings."""
    own = cells.get(square, {}).get("own", {})
    return own[key] if key in own else settings.get(key)


def live_values(lands: Collection[Land], changes: list[Change]) -> dict[tuple[str, str, str], Any]:
    """By world, square and key, the value here of each key that may differ between the copies of a place."""
    keys = {change.key for change in changes}
    keys.update(key for land in lands for apart in land.apart.values() for key in apart)
    changed: dict[Symbol, Json] = {}
    for change in changes:
        changed.setdefault(change.place.id, {})[change.key] = change.value
    values: dict[tuple[str, str, str], Any] = {}
    for land in lands if keys else ():
        for plan in land.plans:
            square = land.host(plan.parts[0]) or ""
            for key in keys.intersection(k for part in plan.parts for k, _ in spellings(part.role).values()):
                planned = land.apart.get(square, {}).get(
                    key, _value_at(land.cells, square, key, land.settings)
                )
                values.setdefault((land.id, square, key), planned)
            for part in plan.parts:
                values |= {(land.id, square, key): value for key, value in changed.get(part.id, {}).items()}
    return values


def settings_apart(
    lands: Mapping[str, Land], live: Mapping[tuple[str, str, str], Any], written: Json
) -> Json:
    """Each live value that the old game will not show, after the one that it will."""
    apart: Json = {}
    for (id, square, key), value in sorted(live.items()):
        if not same(shown := _value_at(lands[id].cells, square, key, written), value):
            apart.setdefault(id, {}).setdefault(square, {})[key] = shown, value
    return apart


def still_apart(apart: Mapping[str, Mapping[str, tuple[Any, Any]]], cells: Json, settings: Json) -> Json:
    """A world's values of `settings_apart`, less those that the player has changed in the old game since."""
    found: Json = {}
    for square, values in apart.items():
        for key, (shown, value) in values.items():
            if same(shown, _value_at(cells, square, key, settings)):
                found.setdefault(square, {})[key] = value
    return found


def _lever_of(world: World, pit: Part) -> object:
    room = pit.at or pit.id
    seed = world.setting(room, "lever_seed")
    sides = wire(world.setting(room, "wiring"), seed if is_number(seed) else 1)
    lever = room.child("lever", sides[int(pit.role.side) - 1])
    return lever in world and world.setting(lever, "on")
