"""Worlds that differ from one only in something that a player may not see."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple

from gamestate.model.commands import Cmd, Move, Reseed, Set
from gamestate.model.errors import GameStateError
from gamestate.model.frozen import FrozenList, FrozenSet
from gamestate.model.grid import Grid
from gamestate.model.values import same
from gamestate.rules.rulebook import Rules, visibility_of
from gamestate.state import browse
from gamestate.state.views.visibility import Visibility
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import unchecked
from symbols.syntax import cached_heads

_TRIES = 2  # of each kind of change, in each position


class Twin(NamedTuple):
    world: World
    secret: str  # what was changed, as a clause
    changed: tuple[tuple[Symbol, str | None], ...]  # each record, with the setting if only that was changed


def twins(world: World, rules: Rules, viewer: Symbol, random: Random) -> Iterator[Twin]:
    """One with other dice, some with two hidden things swapped, and some with another value in a hidden setting."""
    yield Twin(world.apply(Reseed(random.getrandbits(62))), "the dice have another seed", ())
    visibility = visibility_of(rules, world, viewer)
    things = [unchecked(key) for key in sorted(visibility.hidden) if browse.kind(world, key) == "instance"]
    settings = [
        (unchecked(key), name)
        for key in sorted({*visibility.hidden, *(row.id for row in visibility.judged)})
        for name in world[key].settings
        if not visibility.shows_setting(key, name)
    ]
    changes = [_swap(world, things, random) for _ in range(_TRIES) if things]
    changes += [_other_value(world, *random.choice(settings), random) for _ in range(_TRIES) if settings]
    for commands, secret, changed in filter(None, changes):
        twin = None
        with suppress(GameStateError):  # such as a box put inside itself
            twin = Twin(world.apply(*commands), secret, changed)
        if twin and _is_judged_alike(twin, visibility, visibility_of(rules, twin.world, viewer)):
            yield twin


def is_still_hidden(twin: Twin, visibility: Visibility) -> bool:
    """Whether nothing is shown of what was changed for the twin."""
    return not any(
        visibility.shows(id.printed) if name is None else visibility.shows_setting(id.printed, name)
        for id, name in twin.changed
    )


def _is_judged_alike(twin: Twin, old: Visibility, new: Visibility) -> bool:
    """False if the change itself decides whether its records are shown, as turning a card face up does."""
    keys = [id.printed for id, _ in twin.changed]
    is_alike = all(old.shows(key) == new.shows(key) for key in keys)
    return is_alike and is_still_hidden(twin, new)


_Change = tuple[list[Cmd], str, tuple[tuple[Symbol, str | None], ...]]


def _swap(world: World, things: list[Symbol], random: Random) -> _Change | None:
    """Two things of one kind change places. Their neighbours are moved too, so that each order is kept."""
    one = random.choice(things)
    others = [other for other in things if other != one and _kind(world, other) == _kind(world, one)]
    if not others:
        return None
    other = random.choice(others)
    swapped, commands = {one: other, other: one}, list[Cmd]()
    for holder in dict.fromkeys(browse.holder(world, id.printed) for id in swapped):
        neighbours = [unchecked(key) for key, _ in browse.held(world, holder)]
        commands += [Move(swapped.get(id, id), world.instances[id].where) for id in neighbours]
    return commands, f"{one} and {other} have changed places", ((one, None), (other, None))


def _other_value(world: World, id: Symbol, name: str, random: Random) -> _Change | None:
    """A value that another record of its kind has, or else one near its own."""
    value = world.setting(id, name)
    theirs = (world.setting(other, name, value) for other in world.find(_kind(world, id)))
    near = browse.choices(world, id.printed, name) or [_near(value, world, random)]
    options = [other for other in theirs if not same(other, value)] or [new for new in near if new != value]
    if not options:
        return None
    new = random.choice(options)
    return [Set(id, name, new)], f"the {name} of {id} is {new!r:.200}, not {value!r:.200}", ((id, name),)


def _near(value: Any, world: World, random: Random) -> Any:
    """Another value of the same type, or the same one if none comes to mind."""
    match value:
        case bool():
            return not value
        case int() | float():
            return value + random.choice((-1, 1))
        case str() | bytes():
            return value + ("x" if isinstance(value, str) else b"x")  # type: ignore[operator]
        case Symbol():
            return (
                random.choice(world.find(_kind(world, value)) or [value])
                if value in world
                else value.child("x")
            )
        case Grid() if all(value.shape):
            grid, cell = value.copy(), (random.randrange(value.shape[0]), random.randrange(value.shape[1]))
            grid[cell] = _near(grid[cell], world, random)
            return grid
        case Mapping() if value:
            key = random.choice(list(value))
            return {**value, key: _near(value[key], world, random)}
        case FrozenList() | FrozenSet() | tuple() if value:
            items = list(value)
            at = random.randrange(len(items))
            if isinstance(value, FrozenSet) or random.random() < 0.5:
                items[at] = _near(items[at], world, random)
            else:
                items.append(items.pop(at))
            return set(items) if isinstance(value, FrozenSet) else type(value)(items)
    return value


def _kind(world: World, id: Symbol) -> str:
    return cached_heads(world[id].template)[-1]
