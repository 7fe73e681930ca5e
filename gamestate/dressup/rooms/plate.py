"""Plates in the floor: they open a gate, show what was hidden, and work trap doors."""

from gamestate import Cmd, Emit, Fall, Globals, Leave, Refused, Set, SetWay, Swing, Symbol, Unset, World
from gamestate.dressup.events import StepOff, StepOn
from gamestate.dressup.passages import unblock
from gamestate.dressup.templates import CARRIABLE, Plate
from gamestate.dressup.things import distance, name_in_backpack, require_on_floor, things_in
from gamestate.dressup.vocabulary import ON_PLATE
from gamestate.model.squares import OPPOSITE, direction_to, square_of

REACH = 55


def step_on(world: World, g: Globals, e: StepOn) -> list[Cmd]:
    here = require_on_floor(g, e.plate)
    plate = g.get(e.plate, Plate)
    if plate.switch == "toggle":
        get_off(g)
        _press(g, plate, here, not plate.lit)
        return []
    if plate.wants != "any":
        raise Refused(f"Standing on it does nothing. It shows: {plate.wants}.")
    if plate.held or world.setting(g.actor, ON_PLATE, None) == plate.id:
        raise Refused("That plate is down already.")
    get_off(g)
    g.do(Set(g.actor, ON_PLATE, plate.id))
    weigh(g, here)
    return []


def step_off_first(e: Leave | Fall) -> list[Cmd]:
    """A plate comes up before whoever stood on it reaches a way, so nobody can hold their own gate open."""
    return [Emit(StepOff()), Emit(e)]


def step_off(world: World, g: Globals, e: StepOff) -> list[Cmd]:
    get_off(g)
    return []


def get_off(g: Globals) -> None:
    if (plate := g.world.setting(g.actor, ON_PLATE, None)) is not None:
        g.do(Unset(g.actor, ON_PLATE))
        if isinstance(plate, Symbol) and plate in g.world and (place := g.world.place_of(plate)):
            weigh(g, place)


def weigh(g: Globals, place: Symbol) -> None:
    """Put each hold plate of a place down or up, by what is on it now."""
    plates = [plate for plate in g.all(Plate, at=place) if plate.switch != "toggle" and not plate.hidden]
    if not plates:
        return
    world = g.world
    things = [thing for thing in things_in(world, place, *CARRIABLE) if not thing.settings.get("hidden")]
    stood_on = [person.settings.get(ON_PLATE) for person in things_in(world, place, "person")]
    for plate in plates:
        load = [
            name_in_backpack(world, thing.id)
            for thing in things
            if lies_on(plate, thing.settings.get("x"), thing.settings.get("z"))
        ]
        held = plate.wants == "any" and bool(load)
        if held != plate.held:
            plate.held = held
        lit = (held or plate.id in stood_on) if plate.wants == "any" else plate.wants in load
        if lit != plate.lit:
            _press(g, plate, place, lit)


def lies_on(plate: Plate, x: object, z: object) -> bool:
    return distance((plate.x, plate.z), (x, z)) < REACH


def _press(g: Globals, plate: Plate, here: Symbol, lit: bool) -> None:
    plate.lit = lit
    world = g.world
    if plate.opens is not None:
        g.do(*_gate(world, square_of(here), plate.opens, lit))
    if lit and (hidden := [id for id in plate.shows if id in world and world.setting(id, "hidden", False)]):
        plate.shows = []
        for id in hidden:
            g.do(Set(id, "hidden", False), *unblock(world, id))
    for door in things_in(world, here, "trapdoor"):
        if door.id in plate.works and door.settings["open"] != lit:
            g.do(Swing(door.id, lit))


def _gate(world: World, square: Symbol | None, other: Symbol, is_open: bool) -> list[Cmd]:
    """Add or remove the way between two squares, on both of them. A link to another world stays as it is."""
    if square is None or other not in world.places or (dir := direction_to(square, other)) is None:
        return []
    commands: list[Cmd] = []
    for start, side, end in ((square, dir, other), (other, OPPOSITE[dir], square)):
        way = world.way(start, side)
        if is_open and way is None:
            commands.append(SetWay(start, side, end))
        elif not is_open and way is not None and way.to == end:
            commands.append(SetWay(start, side, None))
    return commands
