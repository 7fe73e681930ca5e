"""Runs one step: the event, the events that it raises, and the commands that fall due."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

import msgspec

from gamestate.model.commands import Cancel, Cmd, Define, Emit, Go, Make, MakePlace, Set, Unset, Wait
from gamestate.model.errors import (
    BrokenReference,
    GameStateError,
    LimitError,
    MessageError,
    Refused,
    RuleError,
    SettingError,
    UnknownAddress,
    UnknownType,
)
from gamestate.model.events import BUILT_IN_EVENTS, Arrive, Event, Notice, Tick
from gamestate.model.references import fits, wanted
from gamestate.model.values import MAX_INT, symbols_in
from gamestate.rules.compatibility import unreadable, waiting_command
from gamestate.rules.dispatch import Dispatcher, Dispatchers, Rule
from gamestate.rules.nesting import DEEP, MAX_NESTING, deep_stack
from gamestate.state.editing.draft import Draft, Snapshot
from gamestate.state.editing.editor import Editor
from gamestate.state.editing.effects import as_logged, perform, waiting_list
from gamestate.state.queries.reach import actor_of, locations
from gamestate.state.world import World, broken_reference
from symbols import Symbol, SymbolError

MAX_COMMANDS = 100_000
# In place of the rule's name, for commands that waited. It is not interned, so `is` tells it from a rule of that name.
WAITED = b"waiting".decode()
NO_RULE = ""  # in the same place, for the commands of a test's own `Globals`. Their errors are not wrapped.
_new = object.__new__
_WITH_SETTINGS = frozenset({Make, MakePlace, Define})
_WROTE_AND_PASSED = (
    "wrote to the world and returned None, which passes the event on: return [] to keep its writes"
)
_GUARD_ANSWERED = "is a guard, so it writes nothing and returns None: it raises Refused to turn an event down"


class _Running(msgspec.Struct, eq=False, gc=False):
    """A waiting list that has fallen due, within the one that is `outer`."""

    held: Any
    outer: "_Running | None"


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
    allowance: int = MAX_COMMANDS  # how long the log may grow
    dropped: tuple[str, ...] = ()
    nesting: int = 0
    running: _Running | None = None
    cancelled: tuple[_Running, ...] = ()  # running lists that must not wait again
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
        draft, subject, find = self.draft, None, dispatcher.find
        needs_reach = not is_emitted and event.reach
        for name in dispatcher.addresses:
            if isinstance(address := getattr(event, name), Symbol):
                found = find(draft, address, actor, needs_reach)
                if subject is None:
                    subject, template = address.printed, template or found
        if dispatcher.has_more_checks:
            for name in dispatcher.collections:
                for address in symbols_in(getattr(event, name)):
                    find(draft, address, actor, needs_reach)
            for address, targets in dispatcher.references(event):
                if (found := find(draft, address, None, False)) and not fits(
                    targets, draft.schema[found].lineage
                ):
                    raise Refused(f"{address} is not a {wanted(targets)}.")
        if dispatcher.is_tick:
            self._pass_time(cast(Tick, event).ms)
            if dispatcher.rules:
                world = World(draft.snapshot())
        lineage = draft.schema[template].lineage if template else ()
        rule_list = dispatcher.by_lineage.get(lineage) or dispatcher.learn(lineage)
        rules: Sequence[Rule] = (
            rule_list.at(self._location(subject or actor)) if rule_list.located else rule_list.anywhere
        )
        if dispatcher.guards and not is_emitted:
            rules = (*dispatcher.guards, *rules)
        for rule in rules:
            g = _new(self.globals)
            g._world, g._actor, g._rule, g._runner, g._dice = world, actor, rule.name, self, None
            g._age, logged = len(draft.written) + draft.edits, len(self.log)
            if self.editor is not None and self.editor.seen != len(draft.written):
                self.editor.refresh()
            try:
                commands = rule.on_event(world if rule.view is None else rule.view(world, event), g, event)
                if self.editor is not None or g._dice is not None:
                    g._flush(self)
            except (Refused, LimitError):
                raise
            except Exception as error:
                if type(error) is RuleError and str(error).startswith("the rule "):
                    raise  # from `g.do`, and it names its rule already
                raise self._failure(rule, event, actor, error) from error
            finally:
                g._runner = None
                if g._dice is not None:
                    g._dice.is_open = False
            if commands is not None:
                if dispatcher.is_plain:
                    return rule.name, commands
                if rule not in dispatcher.guards:
                    if dispatcher.listeners:
                        commands = _with_listeners(commands, dispatcher, event, lineage)
                    return rule.name, commands
            if commands is not None or len(self.log) > logged:
                problem = _GUARD_ANSWERED if rule in dispatcher.guards else _WROTE_AND_PASSED
                raise RuleError(f"the rule {rule.name} {problem}")
            if g._age != draft.age or g._world is not world:
                world = World(draft.snapshot())
        if dispatcher.is_tick or dispatcher.is_notice or (is_emitted and isinstance(event, Arrive)):
            return None, _with_listeners([], dispatcher, event, lineage)
        raise Refused(f"Nothing happens: no rule answers {event}.")

    def run(self, rule: Any, commands: Any, actor: str | None) -> Any:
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
                    elif kind is Wait or kind is Cancel:
                        self._time(rule, command, rest, actor)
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
                    if isinstance(error, UnknownAddress) and (rule is WAITED or self._is_gone(error, actor)):
                        raise Refused(f"{error.address} is gone.") from error
                    raise RuleError(
                        f"the rule {rule} gave {command!s:.600}, which cannot apply: {error}"
                    ) from error
                if draft.unchecked:
                    self.check_fields(rule)
                outer, rest = (rule, None, rest, actor, outer), None
                dispatcher, actor = self.dispatchers[type(event)], doer
                rule, commands = self.answer(dispatcher, World(draft.snapshot()), event, actor, True)
                break
            else:
                if outer is None:
                    return result
                rule, commands, rest, actor, outer = outer

    def run_now(self, rule: str, commands: Sequence[Cmd], actor: str | None) -> Any:
        if len(commands) == 1 and type(commands[0]) is Make:  # it checks all before it writes
            return self._nested(rule, commands, actor, None)
        return self._nested(rule, commands, actor, self.draft.snapshot())

    def check_fields(self, rule: str | None) -> None:
        try:
            self.draft.check_fields()
        except SettingError as error:
            if rule == NO_RULE:
                raise
            raise RuleError(
                f"the rule {rule} left a record that does not fit its template: {error}"
            ) from error

    def check_references(self, rule: str | None, before: World) -> None:
        if fault := broken_reference(self.draft, before):
            if rule is WAITED and fault.is_removed:
                raise Refused(f"{fault.target} is gone.")
            raise BrokenReference(f"the rule {rule or WAITED} left a broken reference: {fault.sentence}")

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

    def _nested(self, rule: str, commands: Sequence[Cmd], actor: str | None, before: Snapshot | None) -> Any:
        """Run commands within others. If they fail, go back to `before`."""
        logged, dropped, cancelled = len(self.log), self.dropped, self.cancelled
        checkpoint = self.editor.checkpoint() if self.editor and before else None
        if self.nesting >= MAX_NESTING:
            raise LimitError(
                f"the rule {rule} runs inside {MAX_NESTING:,} others: is it a loop? If not, return its Emit"
            )
        self.nesting += 1
        try:
            if self.nesting == DEEP:
                with deep_stack():
                    result = self.run(rule, commands, actor)
            else:
                result = self.run(rule, commands, actor)
            if self.draft.unchecked:
                self.check_fields(rule)
            if rule is WAITED and self.draft.schema.references and before:
                self.check_references(rule, World(before))
        except Exception:
            if before is not None:
                self.draft.roll_back(before)
                if self.editor is not None:
                    self.editor.roll_back(
                        checkpoint, [ran for _, ran in self.log[logged:] if type(ran) is dict]
                    )
            del self.log[logged:]
            self.dropped, self.cancelled = dropped, cancelled
            raise
        finally:
            self.nesting -= 1
        return result

    def _check_commands(self, rule: str | None, commands: Sequence[Cmd]) -> None:
        if not isinstance(commands, list | tuple):
            raise RuleError(f"the rule {rule} gave {commands!r:.200}, not a list of commands or None")
        if len(self.log) + len(commands) > self.allowance:
            raise LimitError(f"the rule {rule} took the step past {MAX_COMMANDS:,} commands: is it a loop?")

    def _failure(self, rule: Rule, event: Event, actor: str | None, error: Exception) -> GameStateError:
        if isinstance(error, UnknownAddress) and self._is_gone(error, actor):
            return Refused(f"{actor} is gone.")
        return RuleError(f"the rule {rule.name} failed on {event}: {type(error).__name__}: {error}")

    def _is_gone(self, error: UnknownAddress, actor: str | None) -> bool:
        """Whether the error is about the starter of a waiting list, who has been removed since."""
        is_actor = self.running is not None and actor is not None and error.address == actor
        return is_actor and self.draft.get(error.address or "") is None

    def _location(self, key: str | None) -> tuple[str, ...] | None:
        if key is not None and self.running and self.draft.get(key) is None and "place" in self.running.held:
            key = self.running.held["place"].printed
        return locations(self.draft, key)

    def _time(self, rule: str, command: Any, rest: Iterator[Cmd], actor: str | None) -> None:
        """Carry out a `Wait` or a `Cancel`. Either may name a list that is running now."""
        name, running = command.name, self.running
        while running is not None:
            if name is not None and running.held.get("name") == name:
                self.cancelled += (running,)
            running = running.outer
        if type(command) is Cancel:
            return self.draft.cancel(name)
        commands = list(rest)
        if rule is WAITED and self.running and name is None:
            name = self.running.held.get("name")
            if self.running in self.cancelled:
                return None
        held = waiting_list(self.draft, commands, actor, name)
        if self.running and actor and self.draft.get(actor) is None and "place" in self.running.held:
            held["place"] = self.running.held["place"]
        known: tuple[type[Event], ...] = (*self.dispatchers.events, *BUILT_IN_EVENTS, Notice)
        if any(type(later) is Emit and not isinstance(later.event, known) for later in commands):
            held["unanswered"] = True
        return self.draft.hold(command.ms, held)

    def _pass_time(self, ms: int) -> None:
        draft = self.draft
        start = draft.clock
        end = start + ms
        if not start <= end < MAX_INT:
            raise MessageError(f"Tick.ms is a number of milliseconds from 0 up, within 64 bits, not {ms}")
        before, fresh = None, 0  # `fresh` counts the commands of lists that began their wait within this tick
        while lists := draft.lists_due(end):
            before = before or draft.snapshot()
            for key, due, held in lists:
                if draft.get(key) is not held:  # an earlier list has cancelled it
                    continue
                logged, is_fresh = len(self.log), before.get(key) is not held
                if is_fresh and fresh > MAX_COMMANDS:
                    cause = "Wait(0) repeats for ever" if due == draft.clock else "tick in smaller steps"
                    raise LimitError(f"Tick({ms}) runs over {MAX_COMMANDS:,} commands: {cause}")
                draft.put(key, None)
                draft.set_clock(due)
                self._release(held, due)
                if is_fresh:
                    fresh += len(self.log) - logged
        draft.set_clock(max(end, draft.clock))

    def _release(self, held: Any, due: int) -> None:
        """Run one waiting list, all or nothing. It has its own allowance, so that no backlog can jam the clock."""
        logged, allowance, name = len(self.log), self.allowance, held.get("name")
        self.allowance, self.running = logged + MAX_COMMANDS, _Running(held, self.running)
        try:
            commands = [waiting_command(data, self.dispatchers.events) for data in held["commands"]]
            actor = held["actor"].printed if held["actor"] else self.draft.friend()
            self._nested(WAITED, commands, actor, self.draft.snapshot())
        except (Refused, UnknownType) as error:
            label = "the commands" if name is None else f"the commands named {name!r}"
            cause = error if isinstance(error, Refused) else "no rule answers their event."
            sentence = f"{label} due at {due} ms were dropped: {cause}"
            self.dropped += (sentence.encode(errors="backslashreplace").decode(),)
        except MessageError as error:
            raise unreadable(due, error) from None
        finally:
            self.cancelled = tuple([other for other in self.cancelled if other is not self.running])
            self.allowance, self.running = allowance + len(self.log) - logged, self.running.outer


def _with_listeners(commands: Any, dispatcher: Dispatcher, event: Event, lineage: tuple[str, ...]) -> Any:
    listeners = [each.dispatcher for each in dispatcher.listeners if each.template in (None, *lineage)]
    return _Answer(commands, event, listeners) if listeners else commands


def log_dropped(sentences: Sequence[str]) -> None:
    import logging  # slow to import, and rarely needed

    logger = logging.getLogger("gamestate.timers")
    if not logger.handlers:  # a drop is part of play, so it is not printed on a player's terminal unasked
        logger.addHandler(logging.NullHandler())
    for sentence in sentences:
        logger.warning("%s", sentence)
