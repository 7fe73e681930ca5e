"""Settings that the old game shares between places: finding the copies that changed, and writing them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gamestate import Symbol, World, same, thaw
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.rooms.trap_room import wire
from gamestate.dressup.templates import STYLES
from gamestate.model.values import symbols_in
from migrations.dressup.legacy import Json
from migrations.dressup.legacy.spellings import spellings
from migrations.dressup.mapping import KEPT, Faults
from migrations.dressup.mapping.land import Land


class Change(NamedTuple):
    """A new value for a key of `background`, and the cell that can hold it as its `own`, if any."""

    key: str
    value: Any
    address: Symbol
    cell: Json | None


def leave_untouched(land: Land) -> None:
    """A blue lever that was never pulled has no `on` of its own.

    A pull can leave it where it was and still write its key, so export must be able to tell that there was one.
    """
    for plan in land.plans:
        for part in plan.parts:
            if part.template == "blue_lever" and "on" not in plan.choices(part.role):
                part.settings.pop("on", None)


def changes_of(world: World, land: Land, part: Part, is_cell: bool, faults: Faults) -> Iterator[Change]:
    """How a place or a fixture differs from its plan. A cell takes any other setting as a member."""
    record, own, table = world[part.id], world.own_settings(part.id), spellings(part.role)
    live = {name: value for name, value in record.settings.items() if name in own or name in part.settings}
    if record.template != part.template:
        if record.template in STYLES and part.template in STYLES:
            live["style"] = STYLES[record.template]
        else:
            faults.append((part.id, f"has the template {record.template} in place of {part.template}"))
    for name, frozen in live.items():
        value = thaw(frozen)
        if name == KEPT or (name in part.settings and same(value, part.settings[name])):
            continue
        if name in table:
            key, codec = table[name]
            if value is None or any(symbols_in(frozen)) or not same(codec.read(codec.write(value)), value):
                faults.append((part.id, f"has {name} set to {value!r:.60}"))
            else:
                yield Change(key, codec.write(value), part.id, land.cells.get(land.hosts.get(part.id)))
        elif part.template == "pit" and name == "open":
            if value is not _lever_of(world, part):
                faults.append((part.id, "is open or shut against its lever"))
        elif name in part.settings or not is_cell:
            faults.append((part.id, f"has {name} set to {value!r:.60}"))


def write_changes(settings: Json, changes: list[Change], as_own: bool, faults: Faults) -> None:
    """Write changed copies to the global settings, or with `as_own` to their squares.

    A key's first change is the global one. Another copy that changed differently becomes its square's own.
    """
    written: dict[str, Change] = {}
    for change in sorted(changes, key=lambda change: change.cell is not None):
        first = None if as_own and change.cell is not None else written.setdefault(change.key, change)
        if first and same(first.value, change.value):
            settings[change.key] = change.value
            (change.cell or {}).get("own", {}).pop(change.key, None)
        elif change.cell is not None:
            change.cell.setdefault("own", {})[change.key] = change.value
        elif first:
            faults.append(
                (first.address, f"and {change.address} share {change.key}, and changed it differently")
            )


def _lever_of(world: World, pit: Part) -> object:
    room = pit.at or pit.id
    seed = world.setting(room, "lever_seed")
    side = wire(world.setting(room, "wiring"), seed if type(seed) in (int, float) else 1)[
        int(pit.role.side) - 1
    ]
    return room.child("lever", side) in world and world.setting(room.child("lever", side), "on")
