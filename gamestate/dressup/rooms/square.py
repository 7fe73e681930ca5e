"""The levers and trap doors that players place, in any square or room."""

from collections.abc import Sequence

import msgspec

from gamestate import Cmd, Flip, Globals, Instance, Pull, Refused, Set, Swing, Symbol, World
from gamestate.dressup.dice import new_seed
from gamestate.dressup.things import things_in
from gamestate.dressup.vocabulary import ROCK_TONES


class SquareState(msgspec.Struct, frozen=True):
    """A place's levers and trap doors, in order of arrival."""

    here: Symbol
    levers: Sequence[Instance]
    doors: Sequence[Instance]


def square_state(world: World, e: Pull) -> SquareState:
    here = world.place_of(e.thing)
    if here is None:
        raise Refused("That lever is set aside.")
    if world.setting(e.thing, "hidden"):
        raise Refused("That is not on the floor here.")
    things = things_in(world, here, "lever", "trapdoor")
    return SquareState(
        here,
        levers=tuple([thing for thing in things if thing.template.startswith("lever")]),
        doors=tuple([thing for thing in things if thing.template.startswith("trapdoor")]),
    )


def square(s: SquareState, g: Globals, e: Pull) -> list[Cmd]:
    lever = next((lever.settings for lever in s.levers if lever.id == e.thing), None)
    if lever is None:
        raise Refused("That lever works only once it is put down.")
    works, drop = set(lever["works"]), not lever["on"]
    commands: list[Cmd] = []
    for door in s.doors:
        if door.id not in works:
            continue
        if lever["does"] != "boulder":
            commands.append(Swing(door.id, open=not door.settings["open"]))
        elif door.settings["boulder"] != drop:
            commands.append(Set(door.id, "boulder", drop))
            if drop:
                commands.append(Set(door.id, "rock", lever["rock"] or ROCK_TONES[0]))
                commands.append(Set(door.id, "rockSeed", new_seed(g)))
    return [*commands, Flip(e.thing)]
