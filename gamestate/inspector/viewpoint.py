"""A world as the page shows it: whole, or as one player sees it."""

from functools import cached_property, partial
from typing import Any

from gamestate import Event, GameStateError, RuleError, Symbol, Tick, World, WorldBuilder, WorldError
from gamestate.history import Entry, Store
from gamestate.inspector.rule_sets import RuleSet
from gamestate.model.json_codec import setting_from_json
from gamestate.model.message_codec import from_data
from gamestate.state import browse
from gamestate.tools.play.view import PlayerView


class Viewpoint(PlayerView):
    """If a player's view cannot be made, `world` is empty and `fault` says why."""

    def __init__(self, whole: World, rule_set: RuleSet, player: Symbol | None) -> None:
        super().__init__(whole, rule_set.game.rules, player)
        self.rule_set = rule_set
        self.fault: str | None = None
        self._entry: tuple[str, Entry] | None = None  # with its line
        try:
            if player and player not in whole:
                raise WorldError("nobody has that address at this step")
            self.world = self.seen(whole)
        except GameStateError as error:
            self.world, self.fault = WorldBuilder(seed=0).build(), f"{player} has no view: {error}"

    def seen(self, world: World) -> World:
        return self.rule_set.run("seen_by", partial(super().seen, world)) if self.player else world

    def entry(self, store: Store, step: int) -> Entry:
        """The last one is kept: the page asks at each redraw, and with secrets it has to make two views."""
        if not (self._entry and (self._entry[0], self._entry[1].step) == (store.line, step)):
            self._entry = store.line, super().entry(store, step)
        return self._entry[1]

    def is_of(self, whole: World, rule_set: RuleSet, player: Symbol | None) -> bool:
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

    def read(self, data: Any) -> Event:
        """An event from the page. A player sends only a `Tick`, or what `read_event` accepts."""
        if self.player and data.get("type") != Tick.__name__:
            return self.rules.read_event(data)
        return from_data(data, Event, self.rules.events, setting_from_json)

    def templates(self, addresses: list[str]) -> dict[str, str]:
        return {key: browse.template(self.world, key) for key in addresses if key in self.world}
