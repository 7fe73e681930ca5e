"""What a rule may read beyond its view: the whole game, and dice."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import overload

import msgspec

from gamestate.model.errors import WorldError
from gamestate.state import minting, views
from gamestate.state.draft import Draft
from gamestate.state.rows import DRAWS, SEED
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import printed_form, trusted
from symbols.syntax import print_name

_MASK = 2**64 - 1


class Globals:
    """The whole game, read-only. A test can build one, and choose its first random numbers.

    >>> from gamestate import WorldBuilder
    >>> g = Globals(WorldBuilder(seed=1).build(), random_numbers=[0.0, 0.99])
    >>> g.roll(6), g.roll(6)
    (1, 6)
    """

    __slots__ = ("_actor", "spent", "world")

    def __init__(
        self, world: World, actor: Symbol | str | None = None, random_numbers: Sequence[float] | None = None
    ) -> None:
        self.world = world
        self._actor = actor
        # What the rule has used up, for the step to write down; most rules use nothing.
        self.spent = None if random_numbers is None else Spent(world, random_numbers)

    @property
    def actor(self) -> Symbol:
        """Who acts: the friend, unless the step names someone else."""
        return self.world.friend.id if self._actor is None else trusted(printed_form(self._actor))

    @property
    def friend(self) -> views.Friend:
        return self.world.friend

    @property
    def places(self) -> views.Places:
        return self.world.places

    @property
    def instances(self) -> views.Instances:
        return self.world.instances

    @property
    def set_aside(self) -> list[Symbol]:
        return self.world.set_aside

    @property
    def random_numbers(self) -> RandomNumbers:
        """This event's numbers in [0, 1), as many as are read. The world's stream moves past those."""
        return RandomNumbers(self._spending())

    def roll(self, sides: int) -> int:
        """A whole number from 1 to `sides`, from the next unread random number."""
        if not isinstance(sides, int) or sides < 1:
            raise WorldError(f"a die has a whole number of sides from 1 up, not {sides!r}")
        spent = self._spending()
        return 1 + (int(spent.number(spent.draws) * 2**53) * sides >> 53)

    def new_id(self, owner: Symbol | str, kind: str) -> Symbol:
        """An id that nothing has had, to pass to `Make` or `MakePlace`. Each call gives another."""
        series = (f"{printed_form(owner)}({print_name(kind)}(", "))")
        minted = self._spending().minted
        minted[series] = (minted.get(series) or minting.counter(self.world.table, series)[0]) + 1
        return trusted(minting.id_in(series, minted[series]))

    def _spending(self) -> Spent:
        self.spent = self.spent or Spent(self.world, ())
        return self.spent


class Spent:
    """The random numbers and ids that one call of a rule has used."""

    def __init__(self, world: World, given: Sequence[float]) -> None:
        self._seed, self._start = world.table.get(SEED), world.table.get(DRAWS)
        self._given = given
        self.draws = 0
        self.minted: dict[minting.Series, int] = {}

    def number(self, index: int) -> float:
        if not 0 <= index < 2**32:
            raise IndexError(f"random numbers have no end, so they count from 0 up, not from {index}")
        self.draws = max(self.draws, index + 1)
        if index < len(self._given):
            return self._given[index]
        # SplitMix64: any draw is a function of the seed and its position, on every platform and version.
        state = _mix((_mix(self._seed) + (self._start + index + 1) * 0x9E3779B97F4A7C15) & _MASK)
        return (state >> 11) / 2**53

    def record(self, draft: Draft) -> None:
        if self.draws:
            draft.put(DRAWS, self._start + self.draws)
        for series, highest in self.minted.items():
            draft.count(series, highest, minting.counter(draft, series)[1])


class RandomNumbers(msgspec.Struct, frozen=True):
    """Index it, slice it or iterate over it. The same index always gives the same number."""

    _spent: Spent

    @overload
    def __getitem__(self, index: int) -> float: ...
    @overload
    def __getitem__(self, index: slice) -> list[float]: ...
    def __getitem__(self, index: int | slice) -> float | list[float]:
        if not isinstance(index, slice):
            return self._spent.number(index)
        if index.stop is None:
            raise IndexError("random numbers have no end, so a slice needs one")
        return [self._spent.number(at) for at in range(index.start or 0, index.stop, index.step or 1)]

    def __iter__(self) -> Iterator[float]:
        return map(self._spent.number, count())


def _mix(state: int) -> int:
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    state = (state ^ state >> 27) * 0x94D049BB133111EB & _MASK
    return state ^ state >> 31
