"""The upgrades and classes that a store keeps for its game."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from gamestate.history import writes
from gamestate.history.timeline import Timeline, Write
from gamestate.model.errors import UpgradeError
from gamestate.rules.rulebook import Rules
from gamestate.saves.templates import (
    Definition,
    Templates,
    declared_by,
    defined_in,
    reads_alike,
    with_templates,
)
from gamestate.saves.upgrade import Upgrades, upgrade, version_of
from gamestate.state.world import World


class Upgrader(NamedTuple):
    """What brings a world, such as the end of an older line, up to the game's code."""

    upgrades: Upgrades | None = None
    version: int | None = None
    declared: Sequence[Definition] = ()

    @classmethod
    def for_opening(
        cls, upgrades: Upgrades | None, version: int | None, templates: Templates | None, start: World | None
    ) -> tuple[Self, World | None]:
        """The upgrader that the arguments of `Store.open` describe, and `start` with its templates."""
        version = version_of(upgrades, version, start)
        declared = declared_by(templates)
        if start is not None and start.version == version:
            declared = defined_in(start := with_templates(start, declared))
        elif start is not None and templates is None:
            declared = defined_in(start)
        return cls(upgrades, version, declared), start

    def __call__(self, world: World) -> World:
        """The very same world if it would read no differently, since an upgrade ends undo."""
        upgraded = with_templates(upgrade(world, self.upgrades, self.version), self.declared)
        return world if reads_alike(world, upgraded) else upgraded

    def write(self, timeline: Timeline, rules: Rules) -> Write | None:
        """The step that upgrades a game, if it needs one."""
        world = self(timeline.world)
        rules.check(world)  # before the upgrade is stored, so that a forgotten step can still be added
        return None if world is timeline.world else writes.add_upgrade(timeline, world)

    def of_line(self, name: str, world: World, version: int) -> World:
        """The end of a line, which must come out at the version in play."""
        hint = f"the line {name!r} is from version {world.version} of the game: open it with upgrades="
        try:
            upgraded = self(world)
        except UpgradeError as error:
            raise UpgradeError(f"{hint} that take it to this one ({error})") from error
        if upgraded.version != version:
            raise UpgradeError(hint)
        return upgraded

    def updated(self, upgrades: Upgrades | None, version: int | None, templates: Templates | None) -> Self:
        """New steps drop the old classes, whose fields they may rename. New classes keep the old steps."""
        if upgrades is not None or version is not None:
            return type(self)(upgrades, version, declared_by(templates))
        return self if templates is None else self._replace(declared=declared_by(templates))
