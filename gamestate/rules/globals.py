"""What a rule has beyond its view: the whole game, records to edit, commands to run now, and dice."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Any, Protocol

from gamestate.model.commands import Cmd, Make
from gamestate.model.errors import RuleError, WorldError
from gamestate.model.records import Where
from gamestate.model.template import Template, settings_for_making
from gamestate.model.values import unboxed
from gamestate.rules.dice import Dice, RandomNumbers, WorldRandom
from gamestate.state import collections
from gamestate.state.definitions import making
from gamestate.state.draft import Draft
from gamestate.state.editor import Editor
from gamestate.state.effects import perform
from gamestate.state.records import T
from gamestate.state.world import World, draft_of
from symbols import Symbol
from symbols.symbol import print_part, printed_form, unchecked
from symbols.syntax import print_name


class Runner(Protocol):
    """The step that a rule is part of."""

    draft: Draft
    log: list[tuple[str, Any]]

    def run_now(self, rule: str, commands: Sequence[Cmd], actor: str | None) -> Any:
        """Run commands, all or none. Gives what `perform` gave for the last."""


class Globals:
    """The whole game. A test can build one, choose its first random numbers, and read `world` afterwards.

    >>> from gamestate import WorldBuilder
    >>> g = Globals(WorldBuilder(seed=1).build(), random_numbers=[0.0, 0.99])
    >>> g.roll(6), g.roll(6)
    (1, 6)
    """

    __slots__ = ("_actor", "_rule", "_runner", "_session", "_world")

    def __init__(
        self, world: World, actor: Symbol | str | None = None, random_numbers: Sequence[float] | None = None
    ) -> None:
        self._world, self._actor, self._rule = world, None if actor is None else printed_form(actor), ""
        self._runner: Runner | None = _NoStep(draft_of(world))  # None once the rule has ended
        self._session: Session | None = None  # most rules only read, and need none
        if random_numbers is not None:
            self._open().dice(random_numbers)

    @property
    def world(self) -> World:
        """The world as it is so far, with this rule's writes."""
        if self._session is not None and self._runner is not None and self._session.has_moved_on():
            self._world = type(self._world)(self._runner.draft.snapshot())
        return self._world

    @property
    def actor(self) -> Symbol:
        """Who acts: the friend, unless the step names someone else."""
        return self._world.friend.id if self._actor is None else unchecked(self._actor)

    @property
    def friend(self) -> collections.Friend:
        return self.world.friend

    @property
    def places(self) -> collections.Places:
        return self.world.places

    @property
    def instances(self) -> collections.Instances:
        return self.world.instances

    @property
    def set_aside(self) -> list[Symbol]:
        return self.world.set_aside

    def get(self, id: Symbol | str, kind: type[T], /) -> T:
        """As `world.get`, but the record can be edited until the rule ends. One id gives one object."""
        session = self._session if self._runner and self._session else self._open()
        return session.editor.get(id, kind)  # type: ignore[no-any-return]

    def all(
        self,
        kind: type[T],
        /,
        *,
        at: Symbol | str | None = None,
        within: Symbol | str | None = None,
        **fields: object,
    ) -> list[T]:
        """As `world.all`, on the world as it is so far. The records can be edited."""
        session = self._open()
        if fields:
            session.flush_edits()
        return session.editor.all(kind, at, within, fields)

    def make(
        self,
        record: T,
        at: Symbol | str | Where,
        *,
        name: str | int | Symbol | None = None,
        template: type[Template] | Symbol | str | None = None,
    ) -> T:
        """Make an instance now, and give it to edit. Its class is declared if the world lacks it.

        `template` names one that extends the class. A copy of a record keeps that record's.
        """
        if not isinstance(record, Template):
            raise WorldError(f"g.make takes an object, as in Troll(hp=3), not {record!r:.200}")
        session = self._open()
        draft = session.runner.draft
        defines, template = making(draft, record, template)
        make = Make(template, at, settings_for_making(record))
        if name is not None:
            make = Make(template, at, make.settings, draft.named_id(template, make.at, print_part(name)))
        row = session.run([*defines, make], self._actor)
        return session.editor.get(unchecked(row.id), record._declared)  # type: ignore[no-any-return]

    def do(self, *commands: Cmd) -> None:
        """Run commands now, `Emit` included. If one fails or is refused, it raises and none has happened."""
        self._open().run(commands, self._actor)

    @property
    def random(self) -> random.Random:
        """For `shuffle`, `choice` and the rest, on the world's dice."""
        session = self._open()
        session.random = session.random or WorldRandom(session.dice().draw)
        return session.random

    @property
    def random_numbers(self) -> RandomNumbers:
        """This event's numbers in [0, 1), as many as are read. The world's stream moves past those."""
        return RandomNumbers(self._open().dice())

    def roll(self, sides: int) -> int:
        """A whole number from 1 to `sides`, from the next unread random number."""
        if type(sides) is not int:
            sides = unboxed(sides)
        if not isinstance(sides, int) or sides < 1:
            raise WorldError(f"a die has a whole number of sides from 1 up, not {sides!r}")
        return 1 + (int(self._open().dice().draw() * 2**53) * sides >> 53)

    def new_id(self, owner: Symbol | str, kind: str) -> Symbol:
        """An id that nothing has had, to pass to `Make` or `MakePlace`. Each call gives another."""
        return unchecked(
            self._open().runner.draft.new_id((f"{printed_form(owner)}({print_name(kind)}(", "))"))
        )

    def _open(self) -> Session:
        if self._runner is None:
            raise RuleError(f"the rule {self._rule} has ended, and its `g` can only be read now")
        if self._session is None:
            self._session = Session(self._runner, self._rule)
        return self._session


class Session:
    """What one call of a rule has drawn and written."""

    __slots__ = ("_dice", "_rule", "_seen", "editor", "has_written", "random", "runner")

    def __init__(self, runner: Runner, rule: str) -> None:
        self.runner, self._rule, self.editor = runner, rule, Editor(runner.draft)
        self.has_written, self._seen = False, len(runner.draft.written)
        self._dice: Dice | None = None
        self.random: random.Random | None = None

    def dice(self, given: Sequence[float] = ()) -> Dice:
        if self._dice is None:
            self._dice = Dice(*self.runner.draft.dice(), given)
        return self._dice

    def flush_edits(self, is_last: bool = False) -> None:
        if edits := self.editor.flush(is_last):
            self.runner.log.append((self._rule, edits))
            self.has_written = True

    def flush(self, is_last: bool = False) -> None:
        self.flush_edits(is_last)
        if self._dice is not None:
            self.runner.draft.set_dice(self._dice.seed, self._dice.position)

    def has_moved_on(self) -> bool:
        """Whether the draft has been written since this was last asked."""
        self.flush()
        seen, self._seen = self._seen, len(self.runner.draft.written)
        return seen != self._seen

    def run(self, commands: Sequence[Cmd], actor: str | None) -> Any:
        self.flush()
        self.editor.mark()
        result = self.runner.run_now(self._rule, commands, actor)
        self.has_written = self.has_written or bool(commands)
        self.editor.refresh()
        if self._dice is not None and (now := self.runner.draft.dice()) != (
            self._dice.seed,
            self._dice.position,
        ):
            self._dice.follow(*now)
        return result

    def close(self) -> None:
        self.editor.close()
        if self._dice is not None:
            self._dice.is_open = False


class _NoStep:
    """For a `Globals` that a test has built. It has no rules, so it cannot `Emit`."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.log: list[tuple[str, Any]] = []

    def run_now(self, rule: str, commands: Sequence[Cmd], actor: str | None) -> Any:
        before, written, rest, result = self.draft.snapshot(), len(self.draft.written), iter(commands), None
        try:
            for command in rest:
                result = perform(self.draft, command, rest, actor or self.draft.friend())
            self.draft.check_fields()
        except Exception:
            self.draft.roll_back(before, written)
            raise
        return result
