"""The world's random numbers, as one call of a rule draws them."""

from __future__ import annotations

import random
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import Any, NoReturn, overload

import msgspec

from gamestate.model.errors import RuleError, WorldError
from gamestate.state.editing.dice import dice_of, set_draws
from gamestate.state.editing.draft import Draft
from gamestate.state.reads import note_dice_read

_MASK, _STEP = 2**64 - 1, 0x9E3779B97F4A7C15
# Python multiplies one long integer sooner than many short ones. So a block of numbers lies in one, 128 bits apart.
_BLOCK = 32
_EACH = sum(1 << 128 * number for number in range(_BLOCK))
_STEPS = sum((number + 1) * _STEP << 128 * number for number in range(_BLOCK))
_MASKS = _MASK * _EACH
_unpack = struct.Struct("<" + "Q8x" * _BLOCK).unpack


class Dice:
    """`given` are the first numbers, for a test that chooses them."""

    __slots__ = ("_draft", "_given", "_seed", "_start", "drawn", "is_open", "random")

    def __init__(self, draft: Draft, given: Sequence[float]) -> None:
        note_dice_read()
        self._draft, self._given, self.drawn, self.is_open = draft, given, 0, True
        self._seed, self._start = dice_of(draft)
        self.random: random.Random | None = None  # on these dice, once it has been asked for

    def store(self) -> None:
        """Move the world's stream past what has been drawn."""
        if self.drawn:
            set_draws(self._draft, self._start + self.drawn)

    def follow(self) -> None:
        """Go on from where the world's stream now is, if commands have moved it."""
        if (now := dice_of(self._draft)) != (self._seed, self._start + self.drawn):
            self._given = self._given[self.drawn :]
            (self._seed, self._start), self.drawn = now, 0

    def number(self, index: int) -> float:
        if not 0 <= index < 2**32:
            raise IndexError(f"random numbers have no end, so they count from 0 up, not from {index}")
        if index >= self.drawn:
            if not self.is_open:
                raise RuleError("these dice cannot be used, because their rule has ended")
            self.drawn = index + 1
        if index < len(self._given):
            return self._given[index]
        position = self._start + index
        return _block(self._seed, position // _BLOCK)[position % _BLOCK] * 2.0**-53

    def draw(self) -> float:
        return self.number(self.drawn)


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

    def __new__(cls, draw: Callable[[], float]) -> WorldRandom:
        return super().__new__(cls, 0)  # type: ignore[call-arg]

    def __init__(self, draw: Callable[[], float]) -> None:
        self._draw, self.gauss_next = draw, None

    def random(self) -> float:
        return self._draw()

    def getrandbits(self, k: int, /) -> int:
        if k < 0:
            raise ValueError("number of bits must be non-negative")
        bits = 0
        for _ in range(draws := -(-k // 53)):
            bits = bits << 53 | int(self._draw() * 2**53)
        return bits >> (53 * draws - k)

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise WorldError("the dice's state is the world's: use the command Reseed")

    seed = getstate = setstate = _refuse


@lru_cache(maxsize=8)
def _block(seed: int, number: int) -> tuple[int, ...]:
    """Numbers of 53 bits from SplitMix64. Each is a function of the seed and its position, on every platform."""
    start = _mix(seed) + number * _BLOCK * _STEP & _MASK
    numbers = _mix(start * _EACH + _STEPS & _MASKS) >> 11 & _MASKS
    return _unpack(numbers.to_bytes(16 * _BLOCK, "little"))


def _mix(states: int) -> int:
    states = ((states ^ states >> 30) & _MASKS) * 0xBF58476D1CE4E5B9 & _MASKS
    states = ((states ^ states >> 27) & _MASKS) * 0x94D049BB133111EB & _MASKS
    return (states ^ states >> 31) & _MASKS
