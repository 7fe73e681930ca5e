"""Runs one step: the event, the events that it raises, and their commands."""

from collections.abc import Sequence
from typing import Any, cast

import msgspec

from gamestate.model.commands import Cancel, Cmd, Define, Emit, Go, Make, MakePlace, Set, Unset, Wait
from gamestate.model.errors import (
    BrokenReference,
    GameStateError,
    LimitError,
    Refused,
    RuleError,
    SettingError,
    UnknownAddress,
    rule_error,
)
from gamestate.model.events import Arrive, Event, Tick
from gamestate.rules.dispatch import Dispatcher, Dispatchers, Rule, wrong_kind
from gamestate.rules.nesting import DEEP, MAX_NESTING, deep_stack
from gamestate.rules.timers import Timers
from gamestate.state.editing.draft import Draft
from gamestate.state.editing.editor import Editor
from gamestate.state.editing.effects import as_logged, perform
from gamestate.state.queries.reach import actor_of, locations
from gamestate.state.world import World, broken_reference
from symbols import Symbol, SymbolError

MAX_COMMANDS = 100_000
WAITED = "waiting"  # in place of the rule's name, for commands that waited
NO_RULE = ""  # in the same place, for the commands of a test's own `Globals`. Their errors are not wrapped.
_new = object.__new__
_WITH_SETTINGS = frozenset({Make, MakePlace, Define})
_WROTE_AND_PASSED = (
    "wrote to the world and returned None, which passes the event on: return [] to keep its writes"
)
_GUARD_ANSWERED = "is a guard, so it writes nothing and returns None: it raises Refused to turn an event down"


class _Answer(msgspec.Struct, gc=False):
    """In place of the commands for an event that has listeners: those commands, and the listeners yet to run."""

    commands: Any
    event: Event
    listeners: list[Dispatcher]


class Executor(msgspec.Struct, gc=False):
    dispatchers: Dispatchers
    globals: type[Any]  # the class of a rule's `g`
    draft: Draft
    log: list[tuple[str, Any]]
    timers: Timers
    allowance: int = MAX_COMMANDS  # how long the log may grow
    nesting: int = 0
    editor: Editor | None = None  # most steps edit no record, and need none

    def answer(
        self,
        dispatcher: Dispatcher,
        world: World,
        event: Event,
        actor: str | None,
        is_emitted: bool,
        template: str | None = None,
    ) -> tuple[str | None, Any]:
        """The name of the rule that answers an event, and its commands. `world` reads as the draft does.

        `template` chooses the rules, in place of the subject's own.
        """
        draft, subject = self.draft, None
        needs_reach = not is_emitted and event.reach
        for name, taken in dispatcher.targeted:
            if isinstance(address := getattr(event, name), Symbol):
                row = None if needs_reach else draft.get(address.printed)
                found = row.shape.template if row else dispatcher.find(draft, address, actor, needs_reach)
                if taken and found and taken.isdisjoint(draft.schema[found].lineage):
                    raise wrong_kind(address, dispatcher.targets[name])
                if subject is None:
                    subject, template = address.printed, template or found
        if dispatcher.has_inner_checks:
            dispatcher.check_inner_addresses(draft, event, actor, needs_reach)
        if dispatcher.is_tick:
            self.timers.pass_time(
                cast(Tick, event).ms, self.dispatchers.events, self._run_waited, self.log, MAX_COMMANDS
            )
            if dispatcher.rules:
                world = World(draft.snapshot())
        lineage = draft.schema[template].lineage if template else ()
        rule_list = dispatcher.by_lineage.get(lineage) or dispatcher.learn(lineage)
        rules: Sequence[Rule] = (
            rule_list.at(locations(draft, self.timers.located(subject or actor)))
            if rule_list.located
            else rule_list.anywhere
        )
        if dispatcher.guards and not is_emitted:
            rules = (*dispatcher.guards, *rules)
        for rule in rules:
            g = _new(self.globals)
            g._world, g._actor, g._rule, g._runner, g._dice = world, actor, rule.name, self, None
            logged = len(self.log)
            if self.editor is not None and self.editor.seen != len(draft.written):
                self.editor.refresh()
            try:
                given = event._unshared() if event._may_hold_lists else event
                commands = rule.on_event(world if rule.view is None else rule.view(world, given), g, given)
                if self.editor is not None or g._dice is not None:
                    g._flush(self)
            except (Refused, LimitError):
                raise
            except Exception as error:
                if type(error) is RuleError and error._rule:
                    raise  # from `g.do`
                raise self._failure(rule, event, actor, error) from error
            finally:
                g._runner = None
                if g._dice is not None:
                    g._dice.is_open = False
            if commands is not None and rule not in dispatcher.guards:
                if dispatcher.listeners:
                    commands = _with_listeners(commands, dispatcher, event, lineage)
                return rule.name, commands
            if commands is not None or len(self.log) > logged:
                problem = _GUARD_ANSWERED if rule in dispatcher.guards else _WROTE_AND_PASSED
                raise rule_error(rule.name, problem)
            if draft.written or draft.edited:
                world = World(draft.snapshot())
        if dispatcher.is_tick or dispatcher.is_notice or (is_emitted and isinstance(event, Arrive)):
            return None, _with_listeners([], dispatcher, event, lineage)
        raise Refused(f"Nothing happens: no rule answers {event}.")

    def run(self, rule: Any, commands: Any, actor: str | None, have_waited: bool = False) -> Any:
        """Run commands, and those of the events that they raise, depth first. Gives the last one's result."""
        log, draft, result = self.log, self.draft, None
        # What goes on after these commands: a rule, its remaining commands or listeners, its actor and its `outer`.
        outer: Any = None
        rest: Any = None
        while True:
            if rest is None:
                if type(commands) is not list or len(log) + len(commands) > self.allowance:
                    if type(commands) is _Answer:
                        rule, commands, outer = self._next_part(rule, commands, actor, outer)
                    self._check_commands(rule, commands)
                rest = iter(commands)
            for command in rest:
                log.append((rule, command))
                kind = type(command)
                try:
                    if kind is Emit:
                        event, doer = (
                            command.event,
                            actor_of(draft, command.actor) if command.actor else actor,
                        )
                    elif kind is Cancel:
                        self.timers.cancel(command)
                        continue
                    elif kind is Wait:
                        self.timers.wait(
                            command, list(rest), actor, self.dispatchers.events, have_waited and outer is None
                        )
                        continue
                    else:
                        result = perform(draft, command, rest, actor)
                        if self.editor is not None and (kind is Set or kind is Unset):
                            self.editor.replaced(command.id.printed, command.name)
                        if type(result) is dict:
                            log[-1] = rule, result
                        elif kind in _WITH_SETTINGS and command.settings:
                            log[-1] = rule, as_logged(command)
                        if kind is not Go or not self.dispatchers.has_arrivals:
                            continue
                        event, doer = Arrive(command.place), actor
                except (GameStateError, SymbolError) as error:
                    if rule == NO_RULE:
                        raise
                    if isinstance(error, UnknownAddress) and (
                        (have_waited and outer is None) or self.timers.is_gone(error, actor)
                    ):
                        raise Refused(f"{error.address} is gone.") from error
                    raise rule_error(rule, f"gave {command!s:.600}, which cannot apply: {error}") from error
                if draft.unchecked:
                    self.check_fields(rule)
                dispatcher = self.dispatchers[type(event)]
                name, commands = self.answer(dispatcher, World(draft.snapshot()), event, doer, True)
                if commands or type(commands) is not list:
                    outer, rest = (rule, None, rest, actor, outer), None
                    rule, actor = name, doer
                    break
            else:
                if outer is None:
                    return result
                rule, commands, rest, actor, outer = outer

    def check_fields(self, rule: str | None) -> None:
        try:
            self.draft.check_fields()
        except SettingError as error:
            if rule == NO_RULE:
                raise
            raise rule_error(rule, f"left a record that does not fit its template: {error}") from error

    def check_references(self, rule: str | None, before: World, have_waited: bool = False) -> None:
        if fault := broken_reference(self.draft, before):
            if have_waited and fault.is_removed:
                raise Refused(f"{fault.target} is gone.")
            raise rule_error(rule or WAITED, f"left a broken reference: {fault.sentence}", BrokenReference)

    def _next_part(self, rule: Any, answer: _Answer, actor: str | None, outer: Any) -> tuple[Any, Any, Any]:
        """The rule's own commands or else the next listener's, with its name and what goes on after them."""
        commands, event, listeners = answer.commands, answer.event, answer.listeners
        if commands is None:
            if self.draft.unchecked:
                self.check_fields(rule)
            rule, commands = self.answer(listeners.pop(0), World(self.draft.snapshot()), event, actor, True)
        if listeners:
            outer = rule, _Answer(None, event, listeners), None, actor, outer
        return rule, commands, outer

    def _run_waited(self, commands: Sequence[Cmd], actor: str | None) -> None:
        """A waiting list has its own allowance, so that no backlog can jam the clock."""
        logged, allowance = len(self.log), self.allowance
        self.allowance = logged + MAX_COMMANDS
        try:
            self.run_now(WAITED, commands, actor, have_waited=True)
        finally:
            self.allowance = allowance + len(self.log) - logged

    def run_now(
        self, rule: str, commands: Sequence[Cmd], actor: str | None, have_waited: bool = False
    ) -> Any:
        """Run commands within others. If they fail, none has happened."""
        # A `Make` checks all before it writes.
        is_safe = len(commands) == 1 and type(commands[0]) is Make and not have_waited
        before = None if is_safe else self.draft.snapshot()
        logged, dropped, cancelled = len(self.log), self.timers.dropped, self.timers.cancelled
        checkpoint = self.editor.checkpoint() if self.editor and before else None
        if self.nesting >= MAX_NESTING:
            problem = f"runs inside {MAX_NESTING:,} others: is it a loop? If not, return its Emit"
            raise rule_error(rule, problem, LimitError)
        self.nesting += 1
        try:
            if self.nesting == DEEP:
                with deep_stack():
                    result = self.run(rule, commands, actor, have_waited)
            else:
                result = self.run(rule, commands, actor, have_waited)
            if self.draft.unchecked:
                self.check_fields(rule)
            if have_waited and self.draft.schema.references and before:
                self.check_references(rule, World(before), have_waited)
        except Exception:
            if before is not None:
                self.draft.roll_back(before)
                if self.editor is not None:
                    self.editor.roll_back(
                        checkpoint, [ran for _, ran in self.log[logged:] if type(ran) is dict]
                    )
            del self.log[logged:]
            self.timers.dropped, self.timers.cancelled = dropped, cancelled
            raise
        finally:
            self.nesting -= 1
        return result

    def _check_commands(self, rule: str | None, commands: Sequence[Cmd]) -> None:
        if not isinstance(commands, list | tuple):
            raise rule_error(rule, f"gave {commands!r:.200}, not a list of commands or None")
        if len(self.log) + len(commands) > self.allowance:
            raise rule_error(rule, f"took the step past {MAX_COMMANDS:,} commands: is it a loop?", LimitError)

    def _failure(self, rule: Rule, event: Event, actor: str | None, error: Exception) -> GameStateError:
        if isinstance(error, UnknownAddress) and self.timers.is_gone(error, actor):
            return Refused(f"{actor} is gone.")
        return rule_error(rule.name, f"failed on {event}: {type(error).__name__}: {error}")


def _with_listeners(commands: Any, dispatcher: Dispatcher, event: Event, lineage: tuple[str, ...]) -> Any:
    listeners = [each.dispatcher for each in dispatcher.listeners if each.template in (None, *lineage)]
    return _Answer(commands, event, listeners) if listeners else commands
