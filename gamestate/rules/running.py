"""Runs one step: the event, the events that it raises, and the commands that fall due."""

from collections.abc import Sequence
from typing import Any, cast

import msgspec

from gamestate.model.commands import Cmd, Emit, Go, Wait
from gamestate.model.errors import (
    GameStateError,
    LimitError,
    MessageError,
    Refused,
    RuleError,
    UnknownAddress,
    UnknownType,
)
from gamestate.model.events import Arrive, Event, Tick
from gamestate.model.values import MAX_INT, symbols_in
from gamestate.rules.choosing import Choosers, Rule
from gamestate.rules.compatibility import unreadable, waiting_command
from gamestate.rules.globals import Globals
from gamestate.rules.reach import named
from gamestate.state import waiting
from gamestate.state.draft import Draft
from gamestate.state.effects import perform
from gamestate.state.rows import CLOCK, FRIEND, Row
from gamestate.state.table import Table
from gamestate.state.world import World
from symbols import Symbol, SymbolError

MAX_COMMANDS = 100_000
MAX_EMIT_DEPTH = 100
WAITED = "waiting"  # stands for the rule's name, for commands that waited


class Run(msgspec.Struct, gc=False):
    choosers: Choosers
    events: Sequence[type[Event]]
    draft: Draft
    log: list[tuple[str, Cmd]]
    allowance: int = MAX_COMMANDS  # how long the log may grow
    dropped: tuple[str, ...] = ()

    def event(self, world: World, event: Event, actor: str | None, depth: int) -> str | None:
        """Answer an event on `world`, which reads as the draft does. Gives the name of the rule that did."""
        kind = type(event)
        chooser, table = self.choosers[kind], world.table
        subject: Row | None = None
        needs_reach = kind.reach and not depth
        for name in chooser.addresses:
            if isinstance(address := getattr(event, name), Symbol):
                row = named(table, address, actor, needs_reach)
                subject = subject or row
        for name in chooser.collections:
            for address in symbols_in(getattr(event, name)):
                named(table, address, actor, needs_reach)
        if chooser.is_tick:
            self._pass_time(cast(Tick, event).ms, depth)
            world = World(self.draft.snapshot())
            table = world.table
        template = None if subject is None else subject.shape.template
        chain = chooser.chains.get(template) or chooser.learn(template)
        rules: Sequence[Rule] = chain.anywhere
        if chain.located:
            near = subject or (table.get(actor) if actor else None)
            rules = chain.at(table, near and table.place_of(near))
        for rule in rules:
            g = Globals(world, actor)
            try:
                commands = rule.on_event(world if rule.view is None else rule.view(world, event), g, event)
            except Refused:
                raise
            except Exception as error:
                if isinstance(error, UnknownAddress) and _is_gone_actor(error, actor, table):
                    raise Refused(f"{actor} is gone.") from error
                raise RuleError(
                    f"the rule {rule.name} failed on {event}: {type(error).__name__}: {error}"
                ) from error
            if g.spent:
                g.spent.record(self.draft)
            if commands is not None:
                self.commands(rule.name, commands, actor, depth)
                return rule.name
            if g.spent:
                world = World(self.draft.snapshot())
        if chooser.is_tick or (depth and isinstance(event, Arrive)):
            return None
        raise Refused(f"Nothing happens: no rule answers {event}.")

    def commands(self, rule: str, commands: Sequence[Cmd], actor: str | None, depth: int) -> None:
        if type(commands) is not list and not isinstance(commands, list | tuple):
            raise RuleError(f"the rule {rule} gave {commands!r:.200}, not a list of commands or None")
        log = self.log
        if len(log) + len(commands) > self.allowance:
            raise LimitError(f"the rule {rule} took the step past {MAX_COMMANDS:,} commands")
        rest = iter(commands)
        for command in rest:
            log.append((rule, command))
            try:
                if type(command) is Emit:
                    event, doer = (
                        command.event,
                        actor_of(self.draft, command.actor) if command.actor else actor,
                    )
                else:
                    perform(self.draft, command, rest, actor)
                    if type(command) is not Go or not self.choosers[Arrive].rules:
                        continue
                    event, doer = Arrive(command.place), actor
            except (GameStateError, SymbolError) as error:
                if isinstance(error, UnknownAddress) and (
                    rule is WAITED or _is_gone_actor(error, actor, self.draft)
                ):
                    raise Refused(f"{error.address} is gone.") from error
                raise RuleError(
                    f"the rule {rule} gave {command!s:.600}, which cannot apply: {error}"
                ) from error
            if depth >= MAX_EMIT_DEPTH:
                raise LimitError(
                    f"the rule {rule} raised {event} inside {MAX_EMIT_DEPTH} other events: is it a loop?"
                )
            self.event(World(self.draft.snapshot()), event, doer, depth + 1)

    def _pass_time(self, ms: int, depth: int) -> None:
        start = self.draft.get(CLOCK)
        end = start + ms
        if not start <= end < MAX_INT:
            raise MessageError(f"Tick.ms is a number of milliseconds from 0 up, within 64 bits, not {ms}")
        before = self.draft.snapshot()
        fresh = 0  # commands run by lists that began their wait within this tick
        while key := waiting.first_due(self.draft, end):
            due, held = waiting.due_of(key), self.draft.get(key)
            logged, is_fresh = len(self.log), before.get(key) is not held
            if is_fresh and fresh > MAX_COMMANDS:
                cause = (
                    "Wait(0) repeats for ever" if due == self.draft.get(CLOCK) else "tick in smaller steps"
                )
                raise LimitError(f"Tick({ms}) runs over {MAX_COMMANDS:,} commands: {cause}")
            self.draft.put(key, None)
            self.draft.put(CLOCK, due)
            self._release(held, due, depth)
            fresh += (len(self.log) - logged) * is_fresh
        self.draft.put(CLOCK, max(end, self.draft.get(CLOCK)))

    def _release(self, held: Any, due: int | None, depth: int) -> None:
        """Run one waiting list, all or nothing. It has its own allowance, so that no backlog can jam the clock."""
        table, logged, allowance = self.draft.snapshot(), len(self.log), self.allowance
        self.allowance, name, dropped = logged + MAX_COMMANDS, held.get("name"), self.dropped
        try:
            commands = [waiting_command(data, self.events) for data in held["commands"]]
            if name is not None:
                commands = [Wait(c.ms, name) if type(c) is Wait and c.name is None else c for c in commands]
            actor = held["actor"].printed if held["actor"] else table.get(FRIEND)
            self.commands(WAITED, commands, actor, depth + 1)
        except (Refused, UnknownType) as error:
            self.draft = Draft.of(table)
            del self.log[logged:]
            label = "the commands" if name is None else f"the commands named {name!r}"
            cause = error if isinstance(error, Refused) else "no rule answers their event."
            self.dropped = (*dropped, f"{label} due at {due} ms were dropped: {cause}")
        except MessageError as error:
            raise unreadable(due, error) from None
        self.allowance = allowance + len(self.log) - logged


def log_dropped(sentences: Sequence[str]) -> None:
    import logging  # slow to import, and rarely needed

    logger = logging.getLogger("gamestate.timers")
    if not logger.handlers:  # a drop is part of play, so it is not printed on a player's terminal unasked
        logger.addHandler(logging.NullHandler())
    for sentence in sentences:
        logger.warning("%s", sentence)


def _is_gone_actor(error: UnknownAddress, actor: str | None, table: Table) -> bool:
    """Whether the error is about the starter of a waiting list, who has been removed since."""
    return actor is not None and error.address == actor and table.get(actor) is None


def actor_of(table: Table, actor: Symbol | str | None) -> str | None:
    """The address of who acts: the person named, or else the friend, if there is one."""
    if actor is None:
        return table.get(FRIEND)  # type: ignore[no-any-return]
    row = table.row_at(actor)
    if not row.holder:
        raise Refused(f"{row.id} cannot act: it is not an instance.")
    return row.id
