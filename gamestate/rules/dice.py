"""The world's dice, as a sequence of numbers and as a `random.Random`."""

from __future__ import annotations

import random
from collections.abc import Iterator
from itertools import count
from typing import Any, NoReturn, overload

import msgspec

from gamestate.model.errors import WorldError
from gamestate.state.editing.dice import Dice


class RandomNumbers(msgspec.Struct, frozen=True):
    """Index it, slice it or iterate over it. An index gives the same number until `g.do` moves the dice on."""

    _dice: Dice

    @overload
    def __getitem__(self, index: int) -> float: ...
    @overload
    def __getitem__(self, index: slice) -> list[float]: ...
    def __getitem__(self, index: int | slice) -> float | list[float]:
        if not isinstance(index, slice):
            return self._dice.number(index)
        if index.stop is None:
            raise IndexError("random numbers have no end, so a slice needs one")
        return [self._dice.number(at) for at in range(index.start or 0, index.stop, index.step or 1)]

    def __iter__(self) -> Iterator[float]:
        return map(self._dice.number, count())


class WorldRandom(random.Random):
    """All of `random.Random`'s methods, on the world's dice."""

    def __new__(cls, dice: Dice) -> WorldRandom:
        return super().__new__(cls, 0)  # type: ignore[call-arg]

    def __init__(self, dice: Dice) -> None:
        self._dice, self.gauss_next = dice, None

    def random(self) -> float:
        return self._dice.number(self._dice.drawn)

    def getrandbits(self, k: int, /) -> int:
        if 0 < k <= 53:
            return self._dice.draw() >> 53 - k
        if k < 0:
            raise ValueError("number of bits must be non-negative")
        bits = 0
        for _ in range(draws := -(-k // 53)):
            bits = bits << 53 | self._dice.draw()
        return bits >> (53 * draws - k)

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise WorldError("the dice's state is the world's: use the command Reseed")

    seed = getstate = setstate = _refuse
