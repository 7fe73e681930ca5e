"""A world as the page shows it: whole, or only what one player may see of it and of its steps."""

from typing import Any

from gamestate import (
    Change,
    Cmd,
    Event,
    GameStateError,
    RuleError,
    Say,
    Symbol,
    World,
    WorldBuilder,
    WorldError,
    diff,
)
from gamestate.inspector.rule_sets import RuleSet
from gamestate.model.json_codec import setting_from_json
from gamestate.model.message_codec import from_data
from gamestate.state import browse
from symbols.parser import normalize

HIDDEN = "hidden"


class Viewpoint:
    """`world` is all that may be shown, and `whole` is what the rules run on.

    If a player's view cannot be made, `world` is empty and `fault` says why.
    """

    def __init__(self, whole: World, rule_set: RuleSet, player: str | None) -> None:
        self.whole, self.rule_set, self.rules = whole, rule_set, rule_set.game.rules
        self.player = normalize(player) if player else None
        self.fault: str | None = None
        try:
            if self.player and self.player not in whole:
                raise WorldError("nobody has that address at this step")
            self.world = self.seen(whole)
        except GameStateError as error:
            self.world, self.fault = WorldBuilder(seed=0).build(), f"{self.player} has no view: {error}"

    def is_of(self, whole: World, rule_set: RuleSet, player: str | None) -> bool:
        is_same_game = self.whole is whole and self.rules is rule_set.game.rules
        return is_same_game and self.player == (normalize(player) if player else None)

    def require_sound(self) -> None:
        if self.fault:
            raise RuleError(self.fault)

    def seen(self, world: World) -> World:
        if (player := self.player) is None:
            return world
        return self.rule_set.run("seen_by", lambda: self.rules.seen_by(world, player))

    def changes(self, before: World, after: World) -> list[Change]:
        """What differs between two views. A step still counts if one of them cannot be made."""
        try:
            changes = diff(self.seen(before), self.seen(after))
        except GameStateError:
            return []
        # A view has only the templates and counters that its records imply, so those change with the records.
        return [c for c in changes if not (c.is_bookkeeping or c.part in ("defaults", "fields"))]

    def said(self, commands: list[Cmd]) -> list[str]:
        says = (command for command in commands if type(command) is Say)
        return [say.text for say in says if not self.player or say.to is None or str(say.to) == self.player]

    def read(self, data: Any) -> Event:
        """An event from the page. One that a player chooses can name only what they see, but the author sees all."""
        event = from_data(data, Event, self.rules.events, setting_from_json)
        return self.rules.read_event(data) if self.player and event.chosen else event

    def knows(self, address: str) -> bool:
        """Whether an address may be shown. That of a stand-in tells only where it lay."""
        return self.player is None or address in self.world or Symbol(address).kind == HIDDEN

    def templates(self, addresses: list[str]) -> dict[str, str]:
        return {key: browse.template(self.world, key) for key in addresses if key in self.world}
