"""A game in play: its world now, and every step that led there."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import closing, suppress
from threading import RLock
from typing import Self

from msgspec.structs import replace

from gamestate.history import administration, steps, writes
from gamestate.history.arguments import checked_name, require_type
from gamestate.history.databases import Pool
from gamestate.history.entries import (
    Entry,
    Heading,
    edit_step,
    entry_of,
    heading_of,
    known_events,
    last_change,
)
from gamestate.history.memory import MemoryBackend
from gamestate.history.step_rows import is_chosen
from gamestate.history.subscribers import Subscriber, Subscribers
from gamestate.history.timeline import Backend, Line, Point, Timeline, Write
from gamestate.history.trace import Trace, trace_of
from gamestate.history.upgrader import Upgrader
from gamestate.history.waits import Waits
from gamestate.model.errors import Conflict, Refused, StoreError
from gamestate.model.events import BUILT_IN_EVENTS, Event
from gamestate.model.suggest import suggestion
from gamestate.rules.rulebook import Rules
from gamestate.rules.step import Step
from gamestate.saves.files import StrPath
from gamestate.saves.templates import Templates
from gamestate.saves.upgrade import Upgrades
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import printed_form

MEMORY = 2**25


class Store:
    """A world, its rules and its history, in memory. `Store.open` keeps them in a database instead.

    Once old steps take up `memory` bytes, the oldest are forgotten. Threads may share a store.

    >>> from gamestate import Rules, Tick, WorldBuilder
    >>> store = Store(WorldBuilder().build(), Rules())
    >>> store.dispatch(Tick(16)).after.clock
    16
    >>> store.undo().clock, store.redo().clock, store.at(0).clock, store.revision
    (0, 16, 0, 3)
    """

    _is_closed = False
    _rebuilt: tuple[Point, World] | None = None  # the last world that was rebuilt
    _origin: tuple[Store, int] | None = None  # for a copy: the original, and its revision then

    def __init__(self, world: World, rules: Rules, *, memory: int = MEMORY) -> None:
        require_type("a store's world", world, World)
        require_type("memory", memory, int)
        self._start(MemoryBackend(Timeline.start(world), memory), rules, Upgrader())
        rules.check(world)

    @classmethod
    def open(
        cls,
        path_or_url: StrPath | Pool,
        rules: Rules,
        game: str = "default",
        start: World | None = None,
        upgrades: Upgrades | None = None,
        version: int | None = None,
        *,
        templates: Templates | None = None,
        synchronous: bool = True,
    ) -> Self:
        """A game in a SQLite file, at a postgresql:// URL or in a `Pool`. `start` is its world if it is not there yet.

        A move that has returned survives a crash and, unless `synchronous` is false, a power cut. Opening costs
        about one load and reruns no rule. `upgrades`, `version` and `templates` are as for `load`, except that
        `start` also tells the version, and its classes and rows. A game of another version is upgraded or refused.

        A SQLite file in a read-only folder can be read. If one is deleted or replaced while it is open, the next
        write raises `MissingGame`.
        """
        require_type("a store's rules", rules, Rules)
        if start is not None:
            require_type("start", start, World)
        upgrader, start = Upgrader.for_opening(upgrades, version, templates, start)
        store = cls.__new__(cls)
        store._start(
            administration.open_game(path_or_url, game, start, rules, upgrader, synchronous), rules, upgrader
        )
        return store

    games = staticmethod(administration.games)
    delete = staticmethod(administration.delete)
    backup = staticmethod(administration.backup)

    @property
    def world(self) -> World:
        return self._backend.timeline.world

    @property
    def revision(self) -> int:
        """Rises with every write, undo included."""
        return self._backend.timeline.revision

    @property
    def position(self) -> int:
        """How many steps lead from the start to now."""
        return self._backend.timeline.head.position

    @property
    def length(self) -> int:
        """How many steps the current line has, those undone included."""
        return self._backend.timeline.head.length

    @property
    def first(self) -> int:
        """The oldest position that is kept."""
        return self._backend.timeline.head.first

    @property
    def earliest(self) -> int:
        """The oldest position that play can go back to: `first`, or the last upgrade or `clear_undo`."""
        head = self._backend.timeline.head
        return max(head.first, head.floor, head.final)

    @property
    def line(self) -> str:
        """The name of the current line."""
        timeline = self._backend.timeline
        return timeline.branches[timeline.head.line].name

    @property
    def can_undo(self) -> bool:
        return self.position > self.earliest or self._has_only_ticks_to_undo()

    @property
    def can_redo(self) -> bool:
        head = self._backend.timeline.head
        return head.position < head.length

    def dispatch(self, event: Event, actor: Symbol | str | None = None, expect: int | None = None) -> Step:
        """Play an event. After an undo it starts a new line, unless it is an idle tick. If it raises, there is no step.

        It raises `Conflict` if another writer has moved, or if `expect` is given and is not the revision.
        """
        with self._lock:
            timeline = self._open()
            if expect is not None and expect != timeline.revision:
                raise Conflict(
                    f"the move was meant for revision {expect!r}, and the game is at {timeline.revision}"
                )
            try:
                step = self.rules.step(timeline.world, event, actor)
            except Refused:
                self._backend.require_latest()  # what a stale world turns down, the latest may allow
                raise
            if self._backend.timeline is not timeline:
                raise StoreError("a rule wrote to the store that was running it: return Emit(event) instead")
            self._commit(writes.add(timeline, step))
            return step

    def edit(self, id: Symbol | str, name: str, value: object) -> Step:
        """Set one setting, as a `SettingEdited` step. It runs no rule, and is undone and replayed like any other."""
        with self._lock:
            timeline = self._open()
            step = edit_step(timeline.world, id, name, value)
            self._commit(writes.add(timeline, step))
            return step

    def undo(self) -> World:
        """Take back the last event that a player chose, with the ticks after it. It costs what those changed.

        If no player has chosen any, it takes back one step, after searching every step for one.
        """
        with self._lock:
            head = self._open().head
            if head.position > self.earliest:
                chosen = self._first_chosen(head.position, self.earliest) or head.position
                return self._move(head.line, chosen - 1)
            if self._has_only_ticks_to_undo():
                return self._move(head.line, head.position)
            self._backend.require_latest()
            if head.position == head.first:
                raise StoreError("there is nothing to undo")
            return self.goto(head.position - 1)  # which says what stops it

    def redo(self) -> World:
        """Give back what `undo` took: the next step, and those after it up to the next that a player chose."""
        with self._lock:
            head = self._open().head
            if not self.can_redo:
                self._backend.require_latest()
                raise StoreError("there is nothing to redo")
            end = head.position + 1
            if self._first_chosen(end, self.earliest):
                end = (self._first_chosen(end, head.length) or head.length + 1) - 1
            return self._move(head.line, end)

    def goto(self, n: int) -> World:
        """Undo or redo, by single steps, until `position` is n. It is one revision."""
        with self._lock:
            head = self._open().head
            if self._playable(n) < head.final:
                raise StoreError(
                    f"the steps up to {head.final} are final, since clear_undo(); at(n) still reads"
                )
            return (
                self.world if head.idle and 0 < n == head.position == head.final else self._move(head.line, n)
            )

    def clear_undo(self) -> None:
        """Make what has happened final: no undo, `goto` or `switch` goes back past it. History stays readable.

        If any step has been played, the idle ticks that directly follow are final too.
        """
        with self._lock:
            self._commit(writes.make_final(self._open()))

    def at(self, n: int) -> World:
        """The world after n steps of the current line. It costs the steps from now, or from the last one asked for."""
        with self._lock:
            if self._within("position", n, self.first) == self.position:
                return self._backend.timeline.recorded
            return self._world_at((self._open().head.line, n))

    def entry(self, n: int) -> Entry:
        """Step n of the current line, counting from 1."""
        with self._lock:
            return entry_of(self._span(n), self.at, self.rules.events)

    def heading(self, n: int) -> Heading:
        """The event, actor and rule of step n. Unlike `entry`, it rebuilds no world."""
        with self._lock:
            return heading_of(self._span(n), self.rules.events)

    def why(self, id: Symbol | str, setting: str) -> Entry | None:
        """The step that last changed a setting, or None if no kept step did. "where" asks about a move.

        The entry's `rule` is the one that gave the command, which may have answered an emitted event.
        """
        require_type("a setting's name", setting, str)
        with self._lock:
            now = self._open().recorded
            earlier = self._spans(self.position, self.first)
            return last_change(earlier, now, self.at, self.rules.events, printed_form(id), setting)

    def trace(self, start: int | None = None) -> Trace:
        """The steps from position `start` to now, for `replay`. By default, all since the last upgrade."""
        with self._lock:
            head = self._open().head
            start = min(
                max(head.first, head.floor) if start is None else self._playable(start), head.position
            )
            return trace_of(self._spans(start, head.position), self.at(start), start)

    def lines(self) -> list[Line]:
        """Every line of play, in the order that they were started."""
        with self._lock:
            return self._open().lines()

    def name_line(self, name: str) -> None:
        """Rename the current line."""
        with self._lock:
            self._commit(writes.rename(self._open(), checked_name("a line's name", name)))

    def switch(self, name: str) -> World:
        """Go to the end of a line. It costs the steps that the two lines do not share."""
        with self._lock:
            timeline = self._open()
            lines = {branch.name: line for line, branch in timeline.branches.items()}
            if (line := lines.get(checked_name("a line's name", name))) is None:
                raise StoreError(f"no line is named {name!r}{suggestion(name, lines)}")
            final = timeline.head.final
            if final > timeline.head.first and timeline.shared(line, timeline.head.line) < final:
                raise StoreError(
                    f"the line {name!r} forks before step {final}, which is final since clear_undo()"
                )
            write = self._moving(line, timeline.branch(line).length)
            world = write.timeline.world
            upgraded = self._upgrader.of_line(name, world, timeline.world.version)
            self.rules.check(upgraded)
            self._commit(
                write
                if upgraded is world
                else writes.joined(write, writes.add_upgrade(write.timeline, upgraded))
            )
            return upgraded

    def prune(self, keep: int) -> None:
        """Forget all but the last `keep` steps before now, and the lines that fork before those."""
        require_type("keep", keep, int)
        if keep < 0:
            raise StoreError(f"keep is a number of steps from 0 up, not {keep}")
        with self._lock:
            self._commit(writes.prune(self._open(), max(self.first, self.position - keep)))

    def subscribe(self, prefix: Symbol | str | None, fn: Subscriber) -> Callable[[], None]:
        """Call `fn(changes)` with the changes under an address (None for all), whenever the world changes.

        Gives a function that unsubscribes. An error in `fn` is logged, and harms nothing else. It may dispatch up to
        10,000 times in answer to one move. If Ctrl-C keeps it from being called, it hears of that move at the next.
        """
        return self._subscribers.add("" if prefix in (None, "") else printed_form(prefix), fn)

    def refresh(self) -> World:
        """Catch up with other writers. It costs the steps missed or, after eight other writers, as much as opening.

        If a crash of the server took back moves made with `synchronous=False`, it goes back to what was kept.
        """
        with self._lock:
            self._open()
            self._rebuilt = None
            before = self._backend.timeline
            self._backend.refresh()
            if self._backend.timeline is not before:
                self._waits.wake()
            self._subscribers.tell(self.world)
            return self.world

    def wait(self, revision: int, timeout: float | None = None) -> bool:
        """Block until the game has passed a revision, by any thread's or process's move, and catch up with it.

        Gives False if `timeout` seconds pass first. Meanwhile it holds no lock, and no connection of a pool.
        """
        with self._lock:
            if self._subscribers.is_telling:
                raise StoreError("a subscriber cannot wait, since the store is locked while it runs")
        return self._waits.until(revision, timeout, self._catch_up)

    async def wait_async(self, revision: int, timeout: float | None = None) -> bool:
        """`wait` for asyncio. It takes a thread only while it reads, so thousands of tasks can wait at once."""
        return await self._waits.until_async(revision, timeout, self._catch_up)

    def upgrade(
        self, upgrades: Upgrades | None = None, version: int | None = None, templates: Templates | None = None
    ) -> World:
        """Upgrade a running game, as `open` does. If anything changes, it is a step that undo cannot pass.

        With neither `upgrades` nor `version`, the store keeps those that it has, for its older lines.
        """
        with self._lock:
            self._open()
            self._upgrade(self._upgrader.updated(upgrades, version, templates))
            return self.world

    def copy(
        self,
        *,
        upgrades: Upgrades | None = None,
        version: int | None = None,
        templates: Templates | None = None,
    ) -> Store:
        """A store in memory with the same history, to try things on. It costs the history's stored size.

        `upgrades`, `version` and `templates` upgrade the copy alone.
        """
        upgrader = self._upgrader.updated(upgrades, version, templates)
        with self._lock:
            backend, twin = MemoryBackend.copy_of(self._backend, self._open()), Store.__new__(Store)
            self._backend.disconnect()  # the file may be replaced while the copy is played
            twin._start(backend, self.rules, upgrader)
            twin._origin = self, self.revision
            twin._upgrade(upgrader)
            return twin

    def write_back(self) -> None:
        """Make a copy's history that of its original, as one revision, or raise `Conflict` if that has moved."""
        with self._lock:
            if self._origin is None:
                raise StoreError("this store is not a copy, and has nothing to write back to")
            origin, revision = self._origin
            with origin._lock:
                if origin._open().revision != revision:
                    raise Conflict(f"the game has moved past revision {revision}, at which it was copied")
                origin._rebuilt = None
                timeline = replace(self._backend.timeline, revision=revision + 1, run=None)
                origin._commit(Write(timeline, source=self._backend))
                self._origin, origin._upgrader = (origin, revision + 1), self._upgrader
                origin._backend.disconnect()

    def copy_to(self, path_or_url: StrPath | Pool, game: str = "default") -> None:
        """Add this game to a database, with every line and step. A name that is taken there is refused."""
        with self._lock:
            self._open()
            administration.copy_game(self._backend, path_or_url, game)

    def close(self) -> None:
        """End play. Every move is stored already; this may write a fresh save, to speed the next opening."""
        with self._lock:
            if not self._is_closed:
                self._backend.close()
                self._is_closed = True
            self._waits.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return (
            f"<Store: step {self.position:,} of {self.length:,} on {self.line!r}, revision {self.revision:,}>"
        )

    def _start(self, backend: Backend, rules: Rules, upgrader: Upgrader) -> None:
        require_type("a store's rules", rules, Rules)
        self.rules, self._backend, self._upgrader, self._lock = rules, backend, upgrader, RLock()
        self._subscribers, self._waits = Subscribers(backend.timeline.world), Waits(backend)

    def _open(self) -> Timeline:
        if self._is_closed:
            raise StoreError("this store is closed")
        self._backend.recover()
        return self._backend.timeline

    def _upgrade(self, upgrader: Upgrader) -> None:
        if write := upgrader.write(self._backend.timeline, self.rules):
            self._commit(write)
        self._upgrader = upgrader

    def _commit(self, write: Write) -> None:
        try:
            self._backend.commit(write)
        finally:  # an interrupted write may have been stored
            self._waits.wake()
        self._subscribers.tell(self._backend.timeline.world)

    def _catch_up(self, revision: int) -> None:
        with self._lock:
            if self._open().revision <= revision:
                self.refresh()

    def _spans(self, start: int, end: int) -> Generator[steps.Span, None, None]:
        timeline = self._backend.timeline
        return steps.spans(self._backend, timeline, timeline.head.line, start, end)

    def _span(self, n: int) -> steps.Span:
        self._open()
        [span] = self._spans(self._within("step", n, self.first + 1) - 1, n)
        return span

    def _first_chosen(self, start: int, end: int) -> int | None:
        """The first step that a player chose, on the way from one position to another."""
        events = known_events((*self.rules.events, *BUILT_IN_EVENTS))
        # Python ignores a Ctrl-C that lands while it collects an unfinished generator.
        with steps.reading(), closing(self._spans(start, end)) as spans:
            for span in spans:
                if is_chosen(span.row, events):
                    return span.high
        return None

    def _has_only_ticks_to_undo(self) -> bool:
        """Where only ticks were ever played, one that follows an undo can be taken back like the others."""
        with self._lock, suppress(StoreError):  # a store that is closed or stale has none
            head = self._backend.timeline.head
            if head.idle and not head.final:
                self._open()
                return not self._first_chosen(head.position, head.position + 1)
        return False

    def _world_at(self, target: Point) -> World:
        timeline = self._backend.timeline
        starts = [(timeline.point, timeline.recorded)]
        if self._rebuilt and timeline.keeps(self._rebuilt[0]):
            starts.append(self._rebuilt)
        start, world = min(starts, key=lambda known: steps.distance(timeline, known[0], target))
        self._rebuilt = target, steps.world_at(self._backend, timeline, target, start, world)
        return self._rebuilt[1]

    def _moving(self, line: int, position: int) -> Write:
        timeline = self._backend.timeline
        distance = steps.distance(timeline, timeline.point, (line, position))
        write = writes.move(timeline, line, position, self._world_at((line, position)), distance)
        self._rebuilt = timeline.point, timeline.recorded  # so that going straight back costs nothing
        return write

    def _move(self, line: int, position: int) -> World:
        write = self._moving(line, position)
        self.rules.check(write.timeline.world)
        self._commit(write)
        return write.timeline.world

    def _within(self, what: str, n: int, low: int) -> int:
        require_type(f"a {what}", n, int)
        if not low <= n <= self.length:
            kept = f"those kept run from {low} to {self.length}" if low <= self.length else "none is kept"
            raise StoreError(f"this line has no {what} {n}: {kept}")
        return n

    def _playable(self, n: int) -> int:
        floor = self._backend.timeline.head.floor
        if self._within("position", n, self.first) < floor:
            raise StoreError(
                f"step {floor} upgraded the game, and play cannot go back past it; at(n) still reads"
            )
        return n
