"""The game's seeds, and the numbers that it derives from one."""

from math import floor, sin

from gamestate import Globals


def new_seed(g: Globals) -> int:
    return g.roll(999_999)


def draw(seed: float, index: int) -> float:
    """A number from 0 up to 1 that depends on nothing but its arguments.

    >>> round(draw(42, 0), 9)
    0.872883578
    """
    value = sin(seed * 71.3 + index * 13.7) * 43758.5453
    return value - floor(value)
