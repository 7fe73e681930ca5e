"""Brings a world from an older version of its game to the current one."""

from collections.abc import Callable, Mapping

from gamestate.model.errors import UpgradeError
from gamestate.saves.templates import Templates, declared_by, with_templates
from gamestate.state.editing.draft import Draft
from gamestate.state.queries.bindings import in_upgrade_step
from gamestate.state.storage.rows import VERSION
from gamestate.state.world import World

Upgrades = Mapping[int, Callable[[World], World]]


def version_of(upgrades: Upgrades | None, version: int | None, new_world: World | None) -> int | None:
    """A game's version: `version`, or else the highest that its upgrades and new world imply. None if it has none."""
    upgrades = upgrades or {}
    if version is not None and type(version) is not int:
        raise UpgradeError(f"a game's version is a whole number, not {version!r:.80}")
    if not isinstance(upgrades, Mapping) or not all(
        type(n) is int and callable(upgrades[n]) for n in upgrades
    ):
        raise UpgradeError(
            "upgrades maps each old version, a whole number, to a function from World to World"
        )
    if version is not None:
        return version
    return max([*(n + 1 for n in upgrades), *([new_world.version] if new_world else ())], default=None)


def require_current(new_world: World, version: int | None) -> None:
    """Refuse a new world of another version than its game: upgrades would rewrite what is up to date."""
    if version is not None and new_world.version != version:
        raise UpgradeError(
            f"a new game would start from a world of version {new_world.version}, but the game is at version "
            f"{version}: build it with WorldBuilder(version={version}) or, if it is an old save, upgrade it first"
        )


def upgrade(
    world: World,
    upgrades: Upgrades | None = None,
    version: int | None = None,
    templates: Templates | None = None,
) -> World:
    """Run `upgrades[n]`, which takes a world from version n to n + 1, for each n up to `version`.

    `version` is one past the last step unless given. With neither, any version passes as it is. The world is
    then brought up to the classes in `templates`.

    >>> from gamestate import GAME, Set, WorldBuilder
    >>> world = upgrade(WorldBuilder(version=1).build(), {1: lambda old: old.apply(Set(GAME, "score", 0))})
    >>> world.version, world[GAME].settings
    (2, {'score': 0})
    """
    upgrades = upgrades or {}
    version = version_of(upgrades, version, None)
    declared = declared_by(templates)
    if version is None:
        version = world.version
    if world.version > version:
        raise UpgradeError(
            f"the save is from version {world.version} of the game, newer than this one, {version}"
        )
    steps = range(world.version, version)
    if (missing := next((start for start in steps if start not in upgrades), None)) is not None:
        raise UpgradeError(
            f"the save is from version {world.version}, "
            f"and the upgrade from version {missing} to {missing + 1} is missing: pass the game's steps as upgrades="
        )
    for start in steps:
        token = in_upgrade_step.set(True)
        try:
            world = upgrades[start](world)
        except Exception as error:
            raise UpgradeError(
                f"the upgrade from version {start} failed: {type(error).__name__}: {error}"
            ) from error
        finally:
            in_upgrade_step.reset(token)
        if not isinstance(world, World):
            raise UpgradeError(f"the upgrade from version {start} gave {type(world).__name__}, not a World")
        draft = Draft.of(world._table)
        draft.put(VERSION, start + 1)
        draft.checked_by = None
        world = World(draft.commit())
    return with_templates(world, declared) if declared else world
