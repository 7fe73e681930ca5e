"""A plan: places and fixtures as plain data, which can be built, or held against a world."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import msgspec

from gamestate import Door, Symbol, Via, WorldBuilder
from gamestate.model.records import OPEN
from symbols.symbol import trusted

_ADDRESSES = ("castle", "outside")  # the planned settings that name another part


class Role(NamedTuple):
    """What a part is, apart from where: room 3 of castle N is one role, on however many squares."""

    part: str
    castle: str = ""
    number: int | str = ""
    side: int | str = ""


Choices: TypeAlias = Callable[[Role], Mapping[str, Any]]
"""The settings that a player chose for each role. What they leave out has the game's default."""


class Part(msgspec.Struct):
    """A place, or with `at` a fixture in one."""

    id: Symbol
    template: str
    role: Role
    settings: dict[str, Any]
    at: Symbol | None = None
    ways: dict[str, tuple[Symbol, Via]] = {}

    def way(self, dir: str, to: Symbol, via: Via = OPEN) -> None:
        self.ways[dir] = (to, via)


class Plan:
    """The parts under one square."""

    def __init__(self, choices: Choices = lambda role: {}) -> None:
        self.choices = choices
        self.parts: list[Part] = []

    def add(
        self,
        id: Symbol,
        template: str,
        role: Role,
        defaults: Mapping[str, Any] | None = None,
        at: Symbol | None = None,
    ) -> Part:
        part = Part(id, template, role, {**(defaults or {}), **self.choices(role)}, at)
        self.parts.append(part)
        return part

    def copied_to(self, square: Symbol) -> "Plan":
        """The same parts under another square, which is quicker than planning them again."""
        cut, copy = len(self.parts[0].id.printed), Plan(self.choices)
        new = {part.id.printed: trusted(square.printed + part.id.printed[cut:]) for part in self.parts}
        for part in self.parts:
            settings = part.settings.copy()
            for name in _ADDRESSES:
                if name in settings:
                    settings[name] = new[settings[name].printed]
            ways = {
                dir: (new[to.printed], Door(new[via.id.printed]) if isinstance(via, Door) else via)
                for dir, (to, via) in part.ways.items()
            }
            at = part.at and new[part.at.printed]
            copy.parts.append(Part(new[part.id.printed], part.template, part.role, settings, at, ways))
        return copy

    def build(self, builder: WorldBuilder) -> None:
        """Make the places and fixtures. Ways come later, once every door that they name is made."""
        for part in self.parts:
            if part.at is None:
                builder.place(part.id, part.template, settings=part.settings)
            else:
                builder.make(part.template, at=part.at, id=part.id, settings=part.settings)

    def build_ways(self, builder: WorldBuilder) -> None:
        for part in self.parts:
            for dir, (to, via) in part.ways.items():
                builder.way(part.id, dir, to, via=via)
