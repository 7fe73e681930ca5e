"""A world as the page shows it: whole, or only what one player may see of it and of its steps."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from gamestate import (
    Change,
    Event,
    GameStateError,
    RuleError,
    Step,
    Symbol,
    Tick,
    World,
    WorldBuilder,
    WorldError,
    diff,
)
from gamestate.history import Entry
from gamestate.inspector.rule_sets import RuleSet
from gamestate.model.json_codec import setting_from_json
from gamestate.model.message_codec import from_data
from gamestate.state import browse
from gamestate.state.visibility import HIDDEN


class Viewpoint:
    """`world` is all that may be shown, and `whole` is what the rules run on.

    If a player's view cannot be made, `world` is empty and `fault` says why.
    """

    def __init__(self, whole: World, rule_set: RuleSet, player: str | None) -> None:
        self.whole, self.rule_set, self.rules, self.player = whole, rule_set, rule_set.game.rules, player
        self.has_secrets = bool(player and self.rules.hooks.visible)
        self.fault: str | None = None
        try:
            if player and player not in whole:
                raise WorldError("nobody has that address at this step")
            self.world = self._seen(whole)
        except GameStateError as error:
            self.world, self.fault = WorldBuilder(seed=0).build(), f"{player} has no view: {error}"

    def is_of(self, whole: World, rule_set: RuleSet, player: str | None) -> bool:
        return self.whole is whole and self.rules is rule_set.game.rules and self.player == player

    def require_valid(self) -> None:
        if self.fault:
            raise RuleError(self.fault)

    @cached_property
    def won(self) -> tuple[bool | None, str | None]:
        """Whether the game's `won` holds, or else how it failed. Either could give a secret away."""
        try:
            return None if self.has_secrets else self.rule_set.has_won(self.whole), None
        except GameStateError as error:
            return None, str(error)

    def changes(self, step: Step | Entry, before: World, after: World) -> Sequence[Change]:
        """For a player, how their view changed. That compares two whole views, unless nothing can be hidden."""
        if not self.player:
            return step.changes
        try:
            changes = diff(self._seen(before), self._seen(after)) if self.has_secrets else step.changes
        except GameStateError:  # the step still counts if one of the views cannot be made
            return []
        return list(filter(_is_for_players, changes))

    def read(self, data: Any) -> Event:
        """An event from the page. A player sends only a `Tick`, or what `read_event` accepts."""
        if self.player and data.get("type") != Tick.__name__:
            return self.rules.read_event(data)
        return from_data(data, Event, self.rules.events, setting_from_json)

    def knows(self, address: str) -> bool:
        """Whether an address may be shown. That of a stand-in tells only where it lay."""
        return self.player is None or address in self.world or Symbol(address).kind == HIDDEN

    def templates(self, addresses: list[str]) -> dict[str, str]:
        return {key: browse.template(self.world, key) for key in addresses if key in self.world}

    def _seen(self, world: World) -> World:
        if (player := self.player) is None:
            return world
        return self.rule_set.run("seen_by", lambda: self.rules.seen_by(world, player))


def _is_for_players(change: Change) -> bool:
    """A view has no seed, and only the templates that its records imply."""
    is_seed = (change.part, change.name) == ("world", "seed")
    return not (change.is_bookkeeping or is_seed or change.part in ("defaults", "fields"))
