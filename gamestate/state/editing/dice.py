"""The world's random numbers, as one call of a rule draws them."""

from __future__ import annotations

import random
import struct
from collections.abc import Sequence
from functools import lru_cache

from gamestate.model.errors import RuleError
from gamestate.state.editing.draft import Draft
from gamestate.state.reads import note_dice_read
from gamestate.state.storage.rows import DRAWS, SEED

_MASK, _STEP = 2**64 - 1, 0x9E3779B97F4A7C15
# Python multiplies one long integer sooner than many short ones. So a block of numbers lies in one, 128 bits apart.
_BLOCK = 32
_EACH = sum(1 << 128 * number for number in range(_BLOCK))
_STEPS = sum((number + 1) * _STEP << 128 * number for number in range(_BLOCK))
_MASKS = _MASK * _EACH
_unpack = struct.Struct("<" + "Q8x" * _BLOCK).unpack


class Dice:
    """`given` are the first numbers, for a test that chooses them."""

    __slots__ = (
        "_block",
        "_draft",
        "_end",
        "_given",
        "_seed",
        "_start",
        "_stored",
        "drawn",
        "is_open",
        "random",
    )
    _block: tuple[int, ...]  # the last that was read, whose numbers come just before the index `_end`

    def __init__(self, draft: Draft, given: Sequence[float]) -> None:
        note_dice_read()
        self._draft, self._given, self.is_open = draft, given, True
        self._seed, self._start = draft.get(SEED), draft.get(DRAWS)
        self.drawn = self._stored = self._end = 0
        self.random: random.Random | None = None  # on these dice, once it has been asked for

    def store(self) -> None:
        """Move the world's stream past what has been drawn."""
        if self.drawn != self._stored:
            self._draft.put(DRAWS, self._start + self.drawn)
            self._stored = self.drawn

    def follow(self) -> None:
        """Go on from where the world's stream now is, if commands have moved it."""
        seed, start = self._draft.get(SEED), self._draft.get(DRAWS)
        if seed != self._seed or start != self._start + self.drawn:
            self._seed, self._start, self._given = seed, start, self._given[self.drawn :]
            self.drawn = self._stored = self._end = 0

    def number(self, index: int) -> float:
        if not 0 <= index < 2**32:
            raise IndexError(f"random numbers have no end, so they count from 0 up, not from {index}")
        if index >= self.drawn:
            if not self.is_open:
                raise RuleError("these dice cannot be used, because their rule has ended")
            self.drawn = index + 1
        if index < len(self._given):
            return self._given[index]
        number, at = divmod(self._start + index, _BLOCK)
        self._block, self._end = _block(self._seed, number), index - at + _BLOCK
        return self._block[at] * 2.0**-53  # type: ignore[no-any-return]

    def draw(self) -> int:
        """The next number, as its 53 bits."""
        if (at := self.drawn - self._end) < 0 and self.is_open:
            self.drawn += 1
            return self._block[at]
        return int(self.number(self.drawn) * 2.0**53)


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
