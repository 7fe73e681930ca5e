"""What is being inspected: one store, the step that is shown, and the rule sets that it can be played with."""

import operator
from collections.abc import Callable, Sequence
from uuid import uuid4

from gamestate import Event, Set, Step, StoreError, Symbol, World
from gamestate.history import Store, Upgraded
from gamestate.inspector.causes import Causes
from gamestate.inspector.rule_sets import RuleSet, UnknownRules
from gamestate.inspector.sources import Source
from gamestate.inspector.viewpoint import Viewpoint
from gamestate.tools.play.undo import move_by


class Session:
    """`warning` is a fault of the command line, for the page to show."""

    def __init__(
        self,
        source: Source,
        rule_sets: Sequence[RuleSet],
        warning: str | None = None,
        run_reload: Callable[[Callable[[], None]], None] = operator.call,
    ) -> None:
        self._run_reload = run_reload
        self.source, self.rule_sets, self.warning = source, rule_sets, warning
        self.id = uuid4().hex  # tells an open page that the inspector was started again
        self._past: tuple[int, World] | None = None  # a position that can be read but not played from
        self.causes = Causes(self.store)
        self._viewpoint: Viewpoint | None = None
        self.use(0)

    @property
    def store(self) -> Store:
        return self.source.store

    @property
    def position(self) -> int:
        return self._past[0] if self._past else self.store.position

    @property
    def world(self) -> World:
        """If a reload has changed the classes, the upgrade waits for the next move, so that undo works until then."""
        return self._past[1] if self._past else self.rule_set.upgraded(self.store.world).world

    @property
    def needs_upgrade(self) -> bool:
        return not self._past and self.world is not self.store.world

    @property
    def upgrade_fault(self) -> str | None:
        return None if self._past else self.rule_set.upgraded(self.store.world).fault

    @property
    def can_undo(self) -> bool:
        return self.position > self.store.first if self._past else self.store.can_undo

    @property
    def read_only(self) -> str | None:
        """Why the world that is shown cannot be played, if it cannot."""
        return self._barrier() if self._past else None

    def viewpoint(self, player: str | None) -> Viewpoint:
        """The world that is shown, whole or as one player sees it. The last one is kept for the next request."""
        viewer = Symbol(player) if player else None
        if not (self._viewpoint and self._viewpoint.is_of(self.world, self.rule_set, viewer)):
            self._viewpoint = Viewpoint(self.world, self.rule_set, viewer)
        return self._viewpoint

    def use(self, index: int) -> None:
        """Go on in the same world, with another rule set."""
        if index >= len(self.rule_sets):
            raise UnknownRules(f"the rule sets are numbered from 0 to {len(self.rule_sets) - 1}, not {index}")
        self.rule_set = self.rule_sets[index]
        self.store.rules = self.rule_set.played

    def reload(self) -> None:
        for rule_set in self.rule_sets:
            self._run_reload(rule_set.poll)
        self.store.rules = self.rule_set.played

    def dispatch(self, event: Event, actor: Symbol | str | None, expect: int | None) -> Step:
        self._require_playable()
        if self.needs_upgrade and expect in (None, self.store.revision):
            self.store.rules.step(self.world, event, actor)  # a refused move must leave no upgrade behind
            self._upgrade()
            expect = None
        return self.store.dispatch(event, actor, expect)

    def edit(self, address: str, name: str, value: object) -> None:
        self._require_playable()
        if self.needs_upgrade:
            self.world.apply(Set(address, name, value))  # nor must a wrong value
            self._upgrade()
        self.store.edit(address, name, value)

    def goto(self, step: int) -> None:
        if self.store.first <= step < self.store.earliest:
            self._past = step, self.store.at(step)
        else:
            self.store.goto(step)
            self._past = None

    def undo(self) -> None:
        if self._past and self.can_undo:
            self.goto(self.position - 1)
        elif self._past or not move_by(self.store, -1):
            is_barred = self.position > self.store.first
            raise StoreError(self._barrier() if is_barred else "there is nothing to undo")

    def redo(self) -> None:
        if self.position == self.store.length:
            raise StoreError("there is nothing to redo")
        self.goto(self.position + 1)

    def switch(self, line: str) -> None:
        self.store.switch(line)
        self._past = None

    def save_aside(self, with_history: bool) -> None:
        self.source.save_aside(with_history)
        self.causes = Causes(self.store)

    def _require_playable(self) -> None:
        if reason := self.read_only:
            raise StoreError(reason)

    def _upgrade(self) -> None:
        game = self.rule_set.game
        self.store.upgrade(game.upgrades, templates=game.templates(self.store.world))

    def _barrier(self) -> str:
        step = self.store.earliest
        cause = (
            "upgraded the game" if isinstance(self.store.heading(step).event, Upgraded) else "was made final"
        )
        return f"Step {step} {cause}, so earlier steps can be read but not played from."
