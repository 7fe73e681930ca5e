"""The type of an upgrade step, and `compose`."""

from collections.abc import Callable
from typing import TypeAlias

from gamestate.model.commands import Cmd, Define
from gamestate.model.errors import GameStateError, UpgradeError
from gamestate.state.editing import invariants
from gamestate.state.editing.definitions import define_in_code
from gamestate.state.editing.draft import Draft
from gamestate.state.queries.references import require_references
from gamestate.state.storage.versions import changed_entries
from gamestate.state.world import World
from symbols import SymbolError
from symbols.parser import normalize

Upgrade: TypeAlias = Callable[[World], World]


def compose(*steps: Upgrade | Cmd) -> Upgrade:
    """One upgrade that runs these in order. Each is a ready step, a function of your own, or a command.

    A `Define` here is part of the game's code and not of play, so it writes the row, which a later row replaces.

    >>> from gamestate import Define, Make, WorldBuilder
    >>> builder = WorldBuilder()
    >>> hall = builder.place("house(hall)", "room")
    >>> compose(Define("lamp"), Make("lamp", at=hall))(builder.build()).contents(hall)
    [Symbol('house(hall)(lamp(1))')]
    """
    for number, step in enumerate(steps, 1):
        if isinstance(step, type) or not (isinstance(step, Cmd) or callable(step)):
            raise UpgradeError(f"step {number} is {step!r:.200}, not a command or a function of a World")

    def upgrade(world: World) -> World:
        for number, step in enumerate(steps, 1):
            try:
                world = _applied(world, step) if isinstance(step, Cmd) else step(world)
            except (GameStateError, SymbolError) as error:
                raise UpgradeError(f"step {number} of {len(steps)}: {error}") from error
            if not isinstance(world, World):
                raise UpgradeError(f"step {number} of {len(steps)} gave {type(world).__name__}, not a World")
        return world

    return upgrade


def _applied(world: World, command: Cmd) -> World:
    if type(command) is not Define or command.fields is not None or command.bases is not None:
        return world.apply(command)
    draft, template = Draft.of(world._table), normalize(command.template)
    define_in_code(draft, template, command.settings)
    require_references(table := draft.commit(), world._table)
    return World(table)


def checked_step(action: str, write: Callable[[World, Draft], None]) -> Upgrade:
    """The step that calls `write` with the old world and its draft, and checks all that was written."""

    def step(world: World) -> World:
        if not isinstance(world, World):
            raise UpgradeError(f"cannot {action}: a step takes a World, not a {type(world).__name__}")
        draft = Draft.of(world._table)
        try:
            write(world, draft)
            written = sorted(key for key, _, _ in changed_entries(world._table, draft))
            draft.verify(written)
            table = draft.commit()
            draft.require(next(invariants.mistyped(table, written), None))
            require_references(table)
        except (GameStateError, SymbolError) as error:
            raise UpgradeError(f"cannot {action}: {error}") from error
        return World(table)

    return step
