"""What one player may be shown of a world, and of the steps that led to it."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from msgspec.structs import astuple

from gamestate import Change, Event, GameStateError, Rules, Step, Symbol, World, diff
from gamestate.history import Entry, Heading, Store, Upgraded
from gamestate.model.message_codec import as_data
from gamestate.model.records import HIDDEN
from gamestate.model.values import symbols_in
from gamestate.state.views.redaction import changes_seen


class HiddenMove(Event):
    """Stands for an event that the player may not be shown."""

    def __str__(self) -> str:
        return "a move"


class PlayerView:
    """`world` is all that may be shown, and `whole` is what the rules run on. With no player, nothing is hidden."""

    def __init__(self, whole: World, rules: Rules, player: Symbol | None) -> None:
        self.whole, self.rules, self.player = whole, rules, player
        self.has_secrets = bool(player and rules.hooks.visible)

    @cached_property
    def world(self) -> World:
        return self.seen(self.whole)

    def seen(self, world: World) -> World:
        return self.rules.seen_by(world, self.player) if self.player else world

    def changes(self, before: World, after: World) -> list[Change]:
        """How the player's view differs between two worlds."""
        return changes_seen(self.seen(before), self.seen(after)) if self.has_secrets else diff(before, after)

    def heading(self, store: Store, step: int) -> Heading:
        """Another player's event may hold a secret, and a rule's name may tell what a hidden thing is."""
        heading = store.heading(step)
        event, actor = heading.event, heading.actor
        if not self.player or isinstance(event, Upgraded):
            return heading
        is_known = actor == self.player and self._saw(store, step, symbols_in(as_data(astuple(event))))
        seen_actor = actor if actor and self._saw(store, step, [actor]) else None
        return Heading(step, event if is_known else HiddenMove(), seen_actor, None)

    def entry(self, store: Store, step: int) -> Entry:
        entry, worlds = store.entry(step), (store.at(step - 1), store.at(step))
        return self._filtered(self.heading(store, step), entry, *worlds) if self.player else entry

    def played(self, step: Step) -> Step | Entry:
        """A move that has just been made."""
        heading = Heading(0, HiddenMove(), self.player, None)
        return self._filtered(heading, step, step.before, step.after) if self.player else step

    def _filtered(self, heading: Heading, step: Step | Entry, before: World, after: World) -> Entry:
        """The words for the player and how their view changed, and no commands."""
        changes, said = [], step.said_to(self.player) if self.player else []
        with suppress(GameStateError):  # the step still counts if one of the views cannot be made
            changes = self.changes(before, after) if self.has_secrets else step.changes
        changes = list(filter(_is_for_players, changes))
        return Entry(heading.step, heading.event, heading.actor, None, [], changes, said, ())

    def _saw(self, store: Store, step: int, addresses: Iterable[Symbol]) -> bool:
        """Whether the player sees each now, or did before a step. A stand-in's address tells only where it lay."""
        unseen = [address for address in addresses if address not in self.world and address.kind != HIDDEN]
        if not (unseen and self.has_secrets):
            return True
        with suppress(GameStateError):
            return all(map(self.seen(store.at(step - 1)).__contains__, unseen))
        return False


def _is_for_players(change: Change) -> bool:
    """A view has no seed, and only the templates that its records imply."""
    is_seed = (change.part, change.name) == ("world", "seed")
    return not (change.is_bookkeeping or is_seed or change.part in ("defaults", "fields", "bases"))
