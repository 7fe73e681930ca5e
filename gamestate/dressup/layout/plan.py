"""A plan: places and fixtures as plain data, which can be built, or compared with a world."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import msgspec

from gamestate import Symbol, Via, WorldBuilder
from gamestate.dressup.layout.insides import Insides
from gamestate.dressup.layout.settings import LAID_OUT, readable, unusual, usual_layout
from gamestate.dressup.roles import Role
from gamestate.model.records import OPEN

RoleSettings: TypeAlias = Callable[[Role], Mapping[str, Any]]
"""The settings that a player chose for each role. What they leave out has the game's default."""

Existing: TypeAlias = Callable[[Symbol], Mapping[str, Any] | None]
"""For a place that a world has already, the settings to lay it out by. None for any other."""


class Part(msgspec.Struct):
    """A place, or with `at` a fixture in one."""

    id: Symbol
    template: str
    role: Role
    settings: dict[str, Any]
    at: Symbol | None = None
    ways: dict[str, tuple[Symbol, Via]] = {}
    layout: Mapping[str, Any] = {}  # the settings that its ways follow
    doorways: set[str] = set()  # the ways that depend on the rest of the map

    def way(self, dir: str, to: Symbol, via: Via = OPEN) -> None:
        self.ways[dir] = (to, via)

    def doorway(self, dir: str, to: Symbol, via: Via = OPEN) -> None:
        self.ways[dir] = (to, via)
        self.doorways.add(dir)


class Plan:
    """The parts under one square."""

    def __init__(self, choices: RoleSettings, insides: Insides, existing: Existing | None = None) -> None:
        self.choices, self.insides, self._existing = choices, insides, existing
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
        if usual_layout(role):
            changed = self._unusual(id, role)
            part.layout = readable(role, changed)
            if changed:
                part.settings[LAID_OUT] = changed
        self.parts.append(part)
        return part

    def layout(self, id: Symbol, role: Role) -> Mapping[str, Any]:
        return readable(role, self._unusual(id, role))

    def has(self, id: Symbol) -> bool:
        """Whether the world has a place already. It then stays, even if a lower count no longer leads to it."""
        return self._existing is not None and self._existing(id) is not None

    def _unusual(self, id: Symbol, role: Role) -> dict[str, Any]:
        existing = self._existing(id) if self._existing else None
        return unusual(role, self.choices(role) if existing is None else existing)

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
