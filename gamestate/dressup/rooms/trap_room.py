"""A castle's trap room: red levers open its pits, and blue ones drop boulders on them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from gamestate import Cmd, Flip, Globals, Instance, Make, Pull, Refused, Remove, Set, Swing, Symbol, World
from gamestate.dressup.dice import draw, new_seed
from gamestate.dressup.layout.castles import wire
from gamestate.dressup.legacy import is_number
from gamestate.dressup.rooms.plate import weigh_plates
from gamestate.dressup.things import distance, things_in
from gamestate.dressup.vocabulary import PITS, ROCK_TONES, SIDES, Wiring

PIT_X, PIT_Z, PIT_RADIUS = (-162, 162), 332, 76


class Lever(msgspec.Struct, frozen=True):
    """A red lever. While it is up, its pits are open."""

    id: Symbol
    up: bool


class Pit(msgspec.Struct, frozen=True):
    """A pit, which a room may do without, and which a boulder may cover."""

    id: Symbol
    there: bool
    covered: bool


class TrapRoomState(msgspec.Struct, frozen=True):
    """A trap room's red levers and its pits, each from left to right."""

    here: Symbol
    levers: Sequence[Lever]
    wiring: Wiring
    pits: Sequence[Pit]


def trap_room_state(world: World, e: Pull) -> TrapRoomState:
    here, levers, pits = _fixtures(e.thing)
    covered = covered_pits(world, here)
    return TrapRoomState(
        here,
        levers=tuple([Lever(id, up=world.setting(id, "on")) for id in levers]),
        wiring=Wiring(world.setting(here, "wiring")),
        pits=tuple([Pit(id, world.setting(id, "there"), id in covered) for id in pits]),
    )


def trap_room(s: TrapRoomState, g: Globals, e: Pull) -> list[Cmd]:
    sides = wire(s.wiring, g.world.setting(s.here, "lever_seed"))
    pulled = e.thing.name
    wired = [pit for pit, side in zip(s.pits, sides, strict=True) if side == pulled]
    for lever in s.levers:
        if lever.id == e.thing:
            return [Flip(lever.id), *(Swing(pit.id, open=not lever.up) for pit in wired)]
    pits = [pit for pit in wired if pit.there]
    if any(pit.covered for pit in pits):
        rocks = [r.id for pit in pits for r in _covering(g.world, s.here) if r.settings["pit"] == pit.id]
        return [Set(e.thing, "on", True), *map(Remove, rocks), *weigh_plates(g.world, s.here)]
    if not pits and not g.world.setting(e.thing, "on"):
        raise Refused("That lever is down already, and works no pit.")
    return [Set(e.thing, "on", False), *_drop_boulders(s, g, pits), *weigh_plates(g.world, s.here)]


def rewire(g: Globals, room: Symbol) -> list[Cmd]:
    """What coming in by a door does to a room with random wiring: a new seed, and the lids follow."""
    world = g.world
    if world.setting(room, "wiring") != Wiring.Random:
        return []
    seed = new_seed(g)
    lids = [
        Swing(room.child("pit", number), open=world.setting(room.child("lever", side), "on"))
        for number, side in zip(PITS, wire(Wiring.Random, seed), strict=True)
    ]
    return [Set(room, "lever_seed", seed), *lids]


def covered_pits(world: World, room: Symbol) -> list[Symbol]:
    if not world.setting(room, "boulders"):
        return []
    return [rock.settings["pit"] for rock in _covering(world, room)]


@lru_cache(maxsize=256)
def _fixtures(lever: Symbol) -> tuple[Symbol, Sequence[Symbol], Sequence[Symbol]]:
    """A lever's room, and that room's red levers and pits."""
    room = lever.owner or lever
    return room, [room.child("lever", side) for side in SIDES], [room.child("pit", n) for n in PITS]


def _covering(world: World, room: Symbol) -> list[Instance]:
    return [rock for rock in things_in(world, room, "rock", having="pit") if _lies_on_its_pit(rock.settings)]


def _lies_on_its_pit(rock: Mapping[str, Any]) -> bool:
    spot, pit = (rock.get("x"), rock.get("z")), (rock.get("px"), rock.get("pz"))
    radius = rock.get("prad") or 80
    return all(map(is_number, (*spot, *pit, radius))) and distance(spot, pit) < 0.4 * radius


def _drop_boulders(s: TrapRoomState, g: Globals, pits: Sequence[Pit]) -> list[Cmd]:
    orders = (rock.settings["fallen"] for rock in things_in(g.world, s.here, "rock", having="fallen"))
    fallen = max((order for order in orders if is_number(order) and order < 2**53), default=0)
    tone = g.world.setting(s.here, "boulder_tone")
    commands: list[Cmd] = []
    for order, pit in enumerate(pits, start=1):
        index, seed = s.pits.index(pit), new_seed(g)
        rock: dict[str, object] = {"x": PIT_X[index], "z": PIT_Z, "size": 220, "mirror": False}
        rock |= {"pit": pit.id, "px": PIT_X[index], "pz": PIT_Z, "prad": PIT_RADIUS, "fallen": fallen + order}
        rock["seed"] = seed * 7 + index
        rock["tone"] = ROCK_TONES[int(draw(seed, index + 50) * 7)] if tone == "surprise" else tone
        commands += [Set(pit.id, "boulder_seed", seed), Make("rock", at=s.here, settings=rock)]
    return commands
