"""Loaded dice, with which a search tries every way that the rolls could fall."""

from collections.abc import Iterator
from random import Random
from typing import Any

from msgspec.structs import replace

from gamestate.model.events import Event
from gamestate.rules.choosing import Rule
from gamestate.rules.dice import RandomNumbers
from gamestate.rules.globals import Globals
from gamestate.rules.rulebook import Rules

MOST_THROWS = 1_000


class LoadedDice:
    """`rules` take their rolls from here, and leave the world's own dice alone, so that positions can repeat."""

    def __init__(self, rules: Rules) -> None:
        self.missed = False  # some outcomes were not tried: there were too many, or they were not rolls
        self._throw: list[tuple[int, int]] = []  # the face and the sides of each roll of one step
        self._rolled = 0
        dice = self

        class Loaded(Globals):
            __slots__ = ()

            def roll(self, sides: int) -> int:
                return dice._roll(sides)

            @property
            def random_numbers(self) -> RandomNumbers:
                dice.missed = True
                return super().random_numbers

            @property
            def random(self) -> Random:
                dice.missed = True
                return super().random

        def loaded(rule: Rule) -> Rule:
            def on_event(state: Any, g: Globals, event: Event) -> Any:
                g.__class__ = Loaded  # the step reads what the rule spent from this very object
                return rule.on_event(state, g, event)

            return replace(rule, on_event=on_event)

        self.rules = Rules(map(loaded, rules), rules.hooks)

    def throws(self) -> Iterator[None]:
        """Run the same step after each item, and it meets every combination of faces, as an odometer counts."""
        self._throw = []
        for _ in range(MOST_THROWS):
            self._rolled = 0
            yield
            while self._throw and self._throw[-1][0] >= self._throw[-1][1]:
                self._throw.pop()
            if not self._throw:
                self._rolled = 0
                return
            face, sides = self._throw.pop()
            self._throw.append((face + 1, sides))
        self.missed = True

    def _roll(self, sides: int) -> int:
        if self._rolled == len(self._throw):
            self._throw.append((1, sides))
        self._rolled += 1
        # A rule that rolls until it gets a six would never end.
        if self._rolled > MOST_THROWS:
            raise RecursionError("too many rolls in one step")
        return self._throw[self._rolled - 1][0]
