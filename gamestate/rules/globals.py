"""What a rule has beyond its view: the whole game, records to edit, commands to run now, and dice."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from typing import Any, overload

from gamestate.model.commands import Cmd, Make
from gamestate.model.errors import WorldError, rule_error
from gamestate.model.records import Where
from gamestate.model.ref import Ref
from gamestate.model.template import Template, settings_for_making
from gamestate.model.values import unboxed
from gamestate.rules.dice import RandomNumbers, WorldRandom
from gamestate.rules.dispatch import Dispatchers, Rule
from gamestate.rules.executor import NO_RULE, Executor
from gamestate.rules.timers import Timers
from gamestate.state.editing import counters
from gamestate.state.editing.definitions import making
from gamestate.state.editing.dice import Dice
from gamestate.state.editing.editor import Editor
from gamestate.state.queries import collections
from gamestate.state.queries.bindings import T
from gamestate.state.world import World, draft_of, world_of
from symbols import Symbol
from symbols.symbol import print_part, printed_form, unchecked
from symbols.syntax import print_name


class Globals:
    """The whole game. A test can build one, choose its first random numbers, and read `world` afterwards.

    `rules` answer the events that it emits.

    >>> from gamestate import WorldBuilder
    >>> g = Globals(WorldBuilder(seed=1).build(), random_numbers=[0.0, 0.99])
    >>> g.roll(6), g.roll(6)
    (1, 6)
    """

    __slots__ = ("_actor", "_dice", "_rule", "_runner", "_world")

    def __init__(
        self,
        world: World,
        actor: Symbol | str | None = None,
        random_numbers: Sequence[float] | None = None,
        rules: Iterable[Rule] | None = None,
    ) -> None:
        draft = draft_of(world)
        self._world, self._rule = world, NO_RULE
        self._actor = draft.friend() if actor is None else printed_form(actor)
        # None once the rule has ended.
        self._runner: Executor | None = Executor(Dispatchers(rules or ()), Globals, draft, [], Timers(draft))
        self._dice: Dice | None = None
        if random_numbers is not None:
            self._open_dice(random_numbers)

    @property
    def world(self) -> World:
        """The world as it is so far, with this rule's writes."""
        if (runner := self._runner) is not None:
            if runner.editor is not None or self._dice is not None:
                self._flush(runner)
            if runner.draft.written or runner.draft.edited:
                self._world = world_of(runner.draft, self._world)
        return self._world

    @property
    def actor(self) -> Symbol:
        """Who acts: the friend, unless the step names someone else."""
        if self._actor is None:
            raise WorldError("nobody acts: name a player with actor=, or choose a friend with play_as")
        return unchecked(self._actor)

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

    @overload
    def get(self, id: Ref[T], /) -> T: ...
    @overload
    def get(self, id: Symbol | str, kind: type[T], /) -> T: ...
    def get(self, id: Symbol | str, kind: type[Template] = Template, /) -> Any:
        """As `world.get`, but the record can be edited until the rule ends. One id gives one object."""
        runner = self._runner or self._open()
        return (runner.editor or self._editor(runner)).get(id, kind)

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
        runner = self._runner or self._open()
        editor = runner.editor or self._editor(runner)
        for name in fields:
            if name in editor.writes or (editor.live and name not in runner.draft.schema.plain_fields):
                self._flush(runner)
        return editor.having(kind, at, within, fields) if fields else editor.all(kind, at, within, fields)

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
        draft = self._open().draft
        defines, template = making(draft, record, template)
        make = Make(template, at, settings_for_making(record))
        if name is not None:
            make = Make(template, at, make.settings, counters.named_id(template, make.at, print_part(name)))
        return self.get(unchecked(self._run([*defines, make]).id), type(record))

    def do(self, *commands: Cmd) -> None:
        """Run commands now, `Emit` included. If one fails or is refused, it raises and none has happened."""
        self._run([*commands])

    @property
    def random(self) -> random.Random:
        """For `shuffle`, `choice` and the rest, on the world's dice."""
        dice = self._open_dice()
        if dice.random is None:
            dice.random = WorldRandom(dice)
        return dice.random

    @property
    def random_numbers(self) -> RandomNumbers:
        """This event's numbers in [0, 1), as many as are read. The world's stream moves past those."""
        return RandomNumbers(self._open_dice())

    def roll(self, sides: int) -> int:
        """A whole number from 1 to `sides`, from the next unread random number."""
        if type(sides) is not int or sides < 1:
            sides = unboxed(sides)
            if not isinstance(sides, int) or sides < 1:
                raise WorldError(f"a die has a whole number of sides from 1 up, not {sides!r}")
        dice = self._dice if self._runner is not None and self._dice is not None else self._open_dice()
        return 1 + (dice.draw() * sides >> 53)

    def new_id(self, owner: Symbol | str, kind: str) -> Symbol:
        """An id that nothing has had, to pass to `Make` or `MakePlace`. Each call gives another."""
        return unchecked(
            counters.new_id(self._open().draft, (f"{printed_form(owner)}({print_name(kind)}(", "))"))
        )

    def _open(self) -> Executor:
        if self._runner is None:
            raise rule_error(self._rule, "has ended, and its `g` can only be read now")
        return self._runner

    def _editor(self, runner: Executor) -> Editor:
        runner.editor = Editor.of(runner.draft, runner.dispatchers)
        return runner.editor

    def _open_dice(self, given: Sequence[float] = ()) -> Dice:
        if self._dice is None or self._runner is None:
            self._dice = Dice((self._runner or self._open()).draft, given)
        return self._dice

    def _flush(self, runner: Executor) -> None:
        """Give the draft this rule's edits, and tell it how far the dice have moved on."""
        if runner.editor is not None and (writes := runner.editor.flush()):
            runner.log.append((self._rule, writes))
        if self._dice is not None:
            self._dice.store()

    def _run(self, commands: Sequence[Cmd]) -> Any:
        runner = self._runner or self._open()
        self._flush(runner)
        result = runner.run_now(self._rule, commands, self._actor)
        if runner.editor is not None and runner.editor.seen != len(runner.draft.written):
            runner.editor.refresh()
        if self._dice is not None:
            self._dice.follow()
        return result
