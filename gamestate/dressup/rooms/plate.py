"""Plates in the floor: they open a gate, show what was hidden, work trap doors, and may give a prize."""

from collections.abc import Sequence
from math import floor

import msgspec

from gamestate import (
    GAME,
    Cmd,
    Door,
    Emit,
    Fall,
    Globals,
    Instance,
    Leave,
    Make,
    Open,
    Refused,
    Say,
    Set,
    SetWay,
    Swing,
    Symbol,
    Unset,
    Via,
    World,
)
from gamestate.dressup.events import StepOff, StepOn, Weigh
from gamestate.dressup.legacy.progress import has_prize
from gamestate.dressup.legacy.things import thing_settings
from gamestate.dressup.passages import way_through
from gamestate.dressup.templates import CARRIABLE, Plate
from gamestate.dressup.things import distance, floor_under, name_in_backpack, things_in
from gamestate.dressup.vocabulary import ON_PLATE, SOLVED
from gamestate.model.squares import OPPOSITE, direction_to, square_of

REACH = 55
_PRIZE = {"open": False, "treasure": "crown", "gives": "egg", "flourish": "chestroyal", "rec": "", "seed": 7}


class PlateWay(msgspec.Struct, frozen=True):
    """A way as it is once a plate has opened it."""

    place: Symbol
    dir: str
    to: Symbol
    via: Via


class FloorPlate(msgspec.Struct, frozen=True):
    """A plate, what is on it, and what it works. `load` has the things as a plate may want them.

    `shows` are the things that are still hidden, and `passages` the ways through those.
    """

    id: Symbol
    x: float
    z: float
    toggles: bool
    wants: str
    lit: bool
    held: bool
    load: Sequence[str]
    stood_on_by: Sequence[Symbol]
    gate: Sequence[PlateWay]
    shows: Sequence[Symbol]
    passages: Sequence[PlateWay]
    works: Sequence[Symbol]


class PlateState(msgspec.Struct, frozen=True):
    """A place's plates, and whether they give the prize once all are down."""

    here: Symbol
    plates: Sequence[FloorPlate]
    has_prize: bool


class StepOffState(msgspec.Struct, frozen=True):
    """For each person who holds a plate down, the place of that plate."""

    places: dict[Symbol, Symbol]


def plate_state(world: World, e: StepOn | Weigh) -> PlateState:
    here = floor_under(world, e.plate) if isinstance(e, StepOn) else e.place
    return PlateState(here, floor_plates(world, here), has_prize(world, here))


def step_off_state(world: World, e: StepOff) -> StepOffState:
    plates = {person: world.setting(person, ON_PLATE, None) for person in world.find("person")}
    there = {
        person: plate for person, plate in plates.items() if isinstance(plate, Symbol) and plate in world
    }
    return StepOffState(
        {person: place for person, plate in there.items() if (place := world.place_of(plate))}
    )


def step_on(s: PlateState, g: Globals, e: StepOn) -> list[Cmd]:
    [plate] = (plate for plate in s.plates if plate.id == e.plate)
    if plate.toggles:
        return [*get_off(g), *_press(plate, not plate.lit), Emit(Weigh(s.here))]
    if plate.wants != "any":
        raise Refused(f"Standing on it does nothing. It shows: {plate.wants}.")
    if plate.held or g.actor in plate.stood_on_by:
        raise Refused("That plate is down already.")
    return [*get_off(g), Set(g.actor, ON_PLATE, plate.id), Emit(Weigh(s.here))]


def step_off(s: StepOffState, g: Globals, e: StepOff) -> list[Cmd]:
    place = s.places.get(g.actor)
    return [Unset(g.actor, ON_PLATE), *([Emit(Weigh(place))] if place else [])]


def weigh(s: PlateState, g: Globals, e: Weigh) -> list[Cmd]:
    commands: list[Cmd] = []
    for plate in s.plates:
        held = plate.wants == "any" and bool(plate.load)
        if held != plate.held and not plate.toggles:
            commands.append(Set(plate.id, "held", held))
        if _is_down(plate) != plate.lit:
            commands += _press(plate, not plate.lit)
    if s.has_prize and s.plates and all(map(_is_down, s.plates)):
        commands += _give_prize(s, g)
    return commands


def get_off(g: Globals) -> list[Cmd]:
    return [Emit(StepOff())] if g.world.setting(g.actor, ON_PLATE, None) else []


def step_off_first(e: Leave | Fall) -> list[Cmd]:
    """A plate comes up before whoever stood on it reaches a way, so nobody can hold their own gate open."""
    return [Emit(StepOff()), Emit(e)]


def weigh_plates(world: World, place: Symbol) -> list[Cmd]:
    return [Emit(Weigh(place))] if things_in(world, place, "plate") else []


def floor_plates(world: World, place: Symbol) -> list[FloorPlate]:
    if not (plates := world.all(Plate, at=place)):
        return []
    things, people = things_in(world, place, *CARRIABLE), things_in(world, place, "person")
    return [_floor_plate(world, place, plate, things, people) for plate in plates]


def lies_on(plate: Plate | FloorPlate, x: object, z: object) -> bool:
    return distance((plate.x, plate.z), (x, z)) < REACH


def _is_down(plate: FloorPlate) -> bool:
    if plate.toggles:
        return plate.lit
    return bool(plate.load or plate.stood_on_by) if plate.wants == "any" else plate.wants in plate.load


def _press(plate: FloorPlate, lit: bool) -> list[Cmd]:
    commands: list[Cmd] = [Set(plate.id, "lit", lit)]
    commands += [
        SetWay(w.place, w.dir, w.to, w.via) if lit else SetWay(w.place, w.dir, None) for w in plate.gate
    ]
    if lit and plate.shows:
        commands += [Set(plate.id, "shows", []), *(Set(id, "hidden", False) for id in plate.shows)]
        commands += [SetWay(way.place, way.dir, way.to, way.via) for way in plate.passages]
    return commands + [Swing(door, lit) for door in plate.works]


def _give_prize(s: PlateState, g: Globals) -> list[Cmd]:
    """A chest appears behind the middle of the plates."""
    x, z = sum(plate.x for plate in s.plates) / len(s.plates), min(plate.z for plate in s.plates) - 70
    chest = {"kind": "chest", "x": floor(x + 0.5), "z": floor(z + 0.5), **_PRIZE}
    return [
        Make("chest", s.here, thing_settings(chest)),
        Set(GAME, SOLVED, [*(g.world.setting(GAME, SOLVED, None) or ()), s.here]),
        Say("Every plate is down, and a chest appears."),
    ]


def _floor_plate(
    world: World, place: Symbol, plate: Plate, things: Sequence[Instance], people: Sequence[Instance]
) -> FloorPlate:
    load = [t.id for t in things if lies_on(plate, t.settings.get("x"), t.settings.get("z"))]
    hidden = [id for id in plate.shows if id in world and world.setting(id, "hidden", False)]
    return FloorPlate(
        plate.id,
        plate.x,
        plate.z,
        toggles=plate.switch == "toggle",
        wants=plate.wants or "crown",
        lit=plate.lit,
        held=plate.held,
        load=[name_in_backpack(world, id) for id in load],
        stood_on_by=[person.id for person in people if person.settings.get(ON_PLATE) == plate.id],
        gate=_gate(world, square_of(place), plate.opens),
        shows=hidden,
        passages=[way for id in hidden if (way := _passage(world, id))],
        works=[door.id for door in things_in(world, place, "trapdoor") if door.id in plate.works],
    )


def _gate(world: World, square: Symbol | None, other: Symbol | None) -> list[PlateWay]:
    """The way between two squares, on both of them. A link to another world is no part of it."""
    if not (square and other and other in world.places) or (dir := direction_to(square, other)) is None:
        return []
    sides = []
    for start, side, end in ((square, dir, other), (other, OPPOSITE[dir], square)):
        way = world.way(start, side)
        if way is None or way.to == end:
            sides.append(PlateWay(start, side, end, way.via if way else Open()))
    return sides


def _passage(world: World, thing: Symbol) -> PlateWay | None:
    place = world.place_of(thing)
    way = way_through(world, place, thing) if place else None
    return PlateWay(place, way.dir, way.to, Door(thing)) if place and way else None
