"""Chosen rolls, with which a search tries every outcome of the dice."""

from collections.abc import Iterator
from functools import wraps
from typing import Any

from msgspec.structs import replace

from gamestate.model.events import Event
from gamestate.rules.globals import Globals
from gamestate.rules.rulebook import Rules

MAX_OUTCOMES = 1_000
MAX_ROLLS = 1_000


class ChosenDice:
    """`rules` take their rolls from here, and leave the world's own dice alone, so that positions can repeat."""

    def __init__(self, rules: Rules) -> None:
        self.missed = False  # some outcomes were not tried, since there were too many
        self._rolls: list[tuple[int, int]] = []  # the face and the sides of each roll of one step
        self._rolled = 0
        self._globals = _globals_with(self)
        self.rules = Rules(
            (replace(rule, on_event=self._wrapped(rule.on_event)) for rule in rules),
            rules.hooks._replace(guards=tuple(map(self._wrapped, rules.hooks.guards))),
        )

    def outcomes(self) -> Iterator[None]:
        """Run the same step after each item, and it gets every combination of faces in turn."""
        self._rolls = []
        for _ in range(MAX_OUTCOMES):
            self._rolled = 0
            yield
            while self._rolls and self._rolls[-1][0] >= self._rolls[-1][1]:
                self._rolls.pop()
            if not self._rolls:
                self._rolled = 0
                return
            face, sides = self._rolls.pop()
            self._rolls.append((face + 1, sides))
        self.missed = True

    def roll(self, sides: int) -> int:
        if self._rolled == len(self._rolls):
            self._rolls.append((1, sides))
        self._rolled += 1
        if self._rolled > MAX_ROLLS:  # a rule that rolls until it gets a six would never end
            raise RecursionError(f"over {MAX_ROLLS:,} rolls in one step")
        return self._rolls[self._rolled - 1][0]

    def _wrapped(self, function: Any) -> Any:
        @wraps(function)
        def on_event(state: Any, g: Globals, event: Event) -> Any:
            g.__class__ = self._globals  # the step reads the rule's writes from this very object
            return function(state, g, event)

        return on_event


def _globals_with(dice: ChosenDice) -> type[Globals]:
    class ChosenGlobals(Globals):
        __slots__ = ()

        def roll(self, sides: int) -> int:
            return dice.roll(sides)

    return ChosenGlobals
