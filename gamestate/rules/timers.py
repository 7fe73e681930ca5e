"""The timers of one step: it starts and cancels waiting lists, and runs those that fall due."""

from collections.abc import Callable, Sequence, Sized
from typing import Any

import msgspec

from gamestate.model.commands import Cancel, Cmd, Emit, Wait
from gamestate.model.errors import LimitError, MessageError, Refused, UnknownAddress, UnknownType
from gamestate.model.events import BUILT_IN_EVENTS, Event, Notice
from gamestate.model.values import MAX_INT
from gamestate.rules.compatibility import unreadable, waiting_command
from gamestate.state.editing import clock
from gamestate.state.editing.draft import Draft
from gamestate.state.editing.effects import waiting_list

Events = Sequence[type[Event]]
Run = Callable[[Sequence[Cmd], str | None], None]
"""Runs commands for an actor, all or nothing."""


class _Running(msgspec.Struct, eq=False, gc=False):
    """A waiting list that has fallen due, within the one that is `outer`."""

    held: Any
    outer: "_Running | None"


class Timers(msgspec.Struct, gc=False):
    draft: Draft
    dropped: tuple[str, ...] = ()
    running: _Running | None = None
    cancelled: tuple[_Running, ...] = ()  # running lists that must not wait again

    def wait(
        self, wait: Wait, commands: list[Cmd], actor: str | None, events: Events, have_waited: bool
    ) -> None:
        """Hold the commands after a `Wait`. If they have waited before, they keep their list's name."""
        name = wait.name
        self._stop_running(name)
        if have_waited and self.running and name is None:
            name = self.running.held.get("name")
            if self.running in self.cancelled:
                return
        held = waiting_list(self.draft, commands, actor, name)
        if place := self._last_place(actor):
            held["place"] = place
        known: tuple[type[Event], ...] = (*events, *BUILT_IN_EVENTS, Notice)
        if any(type(later) is Emit and not isinstance(later.event, known) for later in commands):
            held["unanswered"] = True
        clock.hold(self.draft, wait.ms, held)

    def cancel(self, cancel: Cancel) -> None:
        self._stop_running(cancel.name)
        clock.cancel(self.draft, cancel.name)

    def pass_time(self, ms: int, events: Events, run: Run, log: Sized, limit: int) -> None:
        """Move the clock on. The lists that begin their wait on the way may add `limit` commands to the log."""
        draft = self.draft
        start = clock.now(draft)
        end = start + ms
        if not start <= end < MAX_INT:
            raise MessageError(f"Tick.ms is a number of milliseconds from 0 up, within 64 bits, not {ms}")
        before, fresh = None, 0
        while lists := clock.lists_due(draft, end):
            before = before or draft.snapshot()
            for key, due, held in lists:
                if draft.get(key) is not held:  # an earlier list has cancelled it
                    continue
                logged, is_fresh = len(log), before.get(key) is not held
                if is_fresh and fresh > limit:
                    cause = "Wait(0) repeats for ever" if due == clock.now(draft) else "tick in smaller steps"
                    raise LimitError(f"Tick({ms}) runs over {limit:,} commands: {cause}")
                draft.put(key, None)
                clock.set_clock(draft, due)
                self._release(held, due, events, run)
                if is_fresh:
                    fresh += len(log) - logged
        clock.set_clock(draft, max(end, clock.now(draft)))

    def is_gone(self, error: UnknownAddress, actor: str | None) -> bool:
        """Whether the error is about the starter of a waiting list, who has been removed since."""
        is_actor = self.running is not None and actor is not None and error.address == actor
        return is_actor and self.draft.get(error.address or "") is None

    def located(self, key: str | None) -> str | None:
        """The record whose location chooses rules: this one or, if it is gone, the place where the wait began."""
        place = self.running and self._last_place(key)
        return place.printed if place else key

    def _last_place(self, key: str | None) -> Any:
        if self.running and key and self.draft.get(key) is None:
            return self.running.held.get("place")
        return None

    def _stop_running(self, name: object) -> None:
        running = self.running
        while running is not None:
            if name is not None and running.held.get("name") == name:
                self.cancelled += (running,)
            running = running.outer

    def _release(self, held: Any, due: int, events: Events, run: Run) -> None:
        self.running = _Running(held, self.running)
        try:
            commands = [waiting_command(data, events, held.get("meanings", ())) for data in held["commands"]]
            run(commands, held["actor"].printed if held["actor"] else self.draft.friend())
        except (Refused, UnknownType) as error:
            name = held.get("name")
            label = "the commands" if name is None else f"the commands named {name!r}"
            cause = error if isinstance(error, Refused) else "no rule answers their event."
            sentence = f"{label} due at {due} ms were dropped: {cause}"
            self.dropped += (sentence.encode(errors="backslashreplace").decode(),)
        except MessageError as error:
            raise unreadable(due, error) from None
        finally:
            self.cancelled = tuple([other for other in self.cancelled if other is not self.running])
            self.running = self.running.outer


def log_dropped(sentences: Sequence[str]) -> None:
    import logging  # slow to import, and rarely needed

    logger = logging.getLogger("gamestate.timers")
    if not logger.handlers:  # a drop is part of play, so it is not printed on a player's terminal unasked
        logger.addHandler(logging.NullHandler())
    for sentence in sentences:
        logger.warning("%s", sentence)
