"""A game in play: its world now, and every step that led there."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from functools import partial
from threading import RLock
from typing import Self

from gamestate.history import lines, sql
from gamestate.history.databases import database_at
from gamestate.history.durable import DurableKeeper
from gamestate.history.entries import Entry, Heading, entry_at, heading_at, last_change
from gamestate.history.keeper import Keeper, MemoryKeeper
from gamestate.history.lines import Line
from gamestate.history.subscribers import Subscriber, is_deferred
from gamestate.history.trace import Trace, trace_of
from gamestate.model.errors import Conflict, MissingGame, Refused, StoreError
from gamestate.model.events import Event
from gamestate.rules.rulebook import Rules
from gamestate.rules.step import Step
from gamestate.saves.files import StrPath
from gamestate.saves.upgrading import Upgrades, upgrade, version_of
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import printed_form

MEMORY = 2**25
MAX_NAME = 200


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

    _origin: tuple[Store, int] | None = None  # for a copy: the original, and its revision then

    def __init__(self, world: World, rules: Rules, *, memory: int = MEMORY) -> None:
        _require("a store's world", world, World)
        _require("memory", memory, int)
        self._start(MemoryKeeper(world, memory), rules)
        rules.check(world)

    @classmethod
    def open(
        cls,
        path_or_url: StrPath,
        rules: Rules,
        game: str = "default",
        start: World | None = None,
        upgrades: Upgrades | None = None,
        version: int | None = None,
        *,
        synchronous: bool = True,
    ) -> Self:
        """A game in a SQLite file or at a postgresql:// URL. `start` is its world only if it is not there yet.

        A move that has returned survives a crash and, unless `synchronous` is false, a power cut. Opening costs
        about one load and reruns no rule. `upgrades` and `version` are as for `load`, except that `start` also
        tells the version. A game of another version is upgraded or refused.
        """
        _require("a store's rules", rules, Rules)
        if start is not None:
            _require("start", start, World)
        version = version_of(upgrades, version, start)

        def upgrader(world: World) -> World:
            world = upgrade(world, upgrades, version)
            rules.check(world)  # before the upgrade is stored, so that a forgotten step can still be added
            return world

        database = database_at(path_or_url, create=start is not None, synchronous=synchronous)
        try:
            log = sql.SqlLog(
                database, _name("a game's name", game, MissingGame if start is None else StoreError)
            )
            store = cls.__new__(cls)
            store._start(DurableKeeper.opened(log, start, version, upgrader), rules)
        except BaseException:
            database.close()
            raise
        return store

    @staticmethod
    def games(path_or_url: StrPath) -> list[str]:
        """The names of the games in a database, in order."""
        with closing(database_at(path_or_url)) as database:
            return sql.games(database)

    @staticmethod
    def delete(path_or_url: StrPath, game: str) -> None:
        """Remove a game, and all its history, from a database."""
        with closing(database_at(path_or_url)) as database:
            sql.SqlLog(database, _name("a game's name", game, MissingGame)).delete()

    @property
    def world(self) -> World:
        return self._keeper.world

    @property
    def revision(self) -> int:
        """Rises with every write, undo included."""
        return self._keeper.revision

    @property
    def position(self) -> int:
        """How many steps lead from the start to now."""
        return self._keeper.timeline.head.position

    @property
    def length(self) -> int:
        """How many steps the current line has, those undone included."""
        return self._keeper.timeline.head.length

    @property
    def first(self) -> int:
        """The oldest position that is kept."""
        return self._keeper.timeline.head.first

    @property
    def line(self) -> str:
        """The name of the current line."""
        return self._keeper.timeline.head.name

    @property
    def can_undo(self) -> bool:
        head = self._keeper.timeline.head
        return head.position > max(head.first, head.floor)

    @property
    def can_redo(self) -> bool:
        head = self._keeper.timeline.head
        return head.position < head.length

    def dispatch(self, event: Event, actor: Symbol | str | None = None, expect: int | None = None) -> Step:
        """Play an event. After an undo it starts a new line. If it raises, there is no step.

        It raises `Conflict` if another writer has moved, or if `expect` is given and is not the revision.
        """
        with self._lock:
            keeper = self._keeper
            revision = keeper.revision
            if expect is not None and expect != revision:
                raise Conflict(f"the move was meant for revision {expect!r}, and the game is at {revision}")
            try:
                step = self.rules.step(keeper.world, event, actor)
            except Refused:
                keeper.require_latest()  # what a stale world turns down, the latest may allow
                raise
            if keeper.revision != revision:
                raise StoreError("a rule wrote to the store that was running it: return Emit(event) instead")
            keeper.add(step)
            return step

    def undo(self) -> World:
        """Go back one step. It costs what that step changed."""
        with self._lock:
            if self.position == self.first:
                self._keeper.require_latest()
                raise StoreError("there is nothing to undo")
            return self.goto(self.position - 1)

    def redo(self) -> World:
        """Go forward one step along the current line."""
        with self._lock:
            if not self.can_redo:
                self._keeper.require_latest()
                raise StoreError("there is nothing to redo")
            return self.goto(self.position + 1)

    def goto(self, n: int) -> World:
        """Undo or redo until `position` is n, as one revision."""
        with self._lock:
            return self._keeper.goto(self._playable(n))

    def at(self, n: int) -> World:
        """The world after n steps of the current line. It costs what differs, and the log of the distance."""
        with self._lock:
            return self._keeper.at(self._within("position", n, self.first))

    def entry(self, n: int) -> Entry:
        """Step n of the current line, counting from 1."""
        with self._lock:
            keeper = self._open()
            return entry_at(
                keeper.timeline, keeper.at, self.rules.events, self._within("step", n, self.first + 1)
            )

    def heading(self, n: int) -> Heading:
        """The event, actor and rule of step n. Unlike `entry`, it rebuilds no world."""
        with self._lock:
            return heading_at(
                self._open().timeline, self.rules.events, self._within("step", n, self.first + 1)
            )

    def why(self, id: Symbol | str, setting: str) -> Entry | None:
        """The step that last changed a setting, or None if no kept step did. "where" asks about a move.

        The entry's `rule` is the one that gave the command, which may have answered an emitted event.
        """
        _require("a setting's name", setting, str)
        with self._lock:
            keeper = self._open()
            return last_change(keeper.timeline, keeper.at, self.rules.events, printed_form(id), setting)

    def trace(self, start: int | None = None) -> Trace:
        """The steps from position `start` to now, for `replay`. By default, as far back as undo goes."""
        with self._lock:
            keeper = self._open()
            start = max(self.first, keeper.timeline.head.floor) if start is None else self._playable(start)
            return trace_of(keeper.timeline, keeper.at, min(start, self.position))

    def lines(self) -> list[Line]:
        """Every line of play, in the order that they were started."""
        with self._lock:
            return lines.listed(self._open().timeline)

    def name_line(self, name: str) -> None:
        """Rename the current line."""
        with self._lock:
            self._keeper.name_line(_name("a line's name", name))

    def switch(self, name: str) -> World:
        """Go to the end of a line. It costs the steps that the two lines do not share."""
        with self._lock:
            self._keeper.switch(_name("a line's name", name))
            return self.world

    def prune(self, keep: int) -> None:
        """Forget all but the last `keep` steps before now, and the lines that fork before those."""
        _require("keep", keep, int)
        if keep < 0:
            raise StoreError(f"keep is a number of steps from 0 up, not {keep}")
        with self._lock:
            self._keeper.prune(max(self.first, self.position - keep))

    def subscribe(self, prefix: Symbol | str | None, fn: Subscriber) -> Callable[[], None]:
        """Call `fn(changes)` with the changes under an address (None for all), whenever the world changes.

        Gives a function that unsubscribes. An error in `fn` is logged, and harms nothing else.
        """
        if not callable(fn):
            raise StoreError(f"a subscriber is a function, not a {type(fn).__name__}")
        if is_deferred(fn):
            raise StoreError(
                f"the subscriber {fn!r} is async or a generator, so calling it would run nothing: "
                "subscribe a plain function, which may start a task"
            )
        return self._keeper.subscribers.add("" if prefix in (None, "") else printed_form(prefix), fn)

    def refresh(self) -> World:
        """Catch up with other writers of the same database."""
        with self._lock:
            self._keeper.refresh()
            return self.world

    def copy(self, *, upgrades: Upgrades | None = None, version: int | None = None) -> Store:
        """A store in memory with the same history, to try things on. It costs the history's compressed size.

        `upgrades` and `version` upgrade the copy alone.
        """
        wanted = upgrades is not None or version is not None
        upgrader = partial(upgrade, upgrades=upgrades, version=version) if wanted else None
        with self._lock:
            twin = Store.__new__(Store)
            twin._start(self._open().copy(upgrader), self.rules)
            twin._origin = self, self.revision
            self.rules.check(twin.world)
            return twin

    def write_back(self) -> None:
        """Make a copy's history that of its original, as one revision, or raise `Conflict` if that has moved."""
        with self._lock:
            if self._origin is None:
                raise StoreError("this store is not a copy, and has nothing to write back to")
            origin, revision = self._origin
            with origin._lock:
                if origin.revision != revision:
                    raise Conflict(f"the game has moved past revision {revision}, at which it was copied")
                origin._keeper.become(self._keeper)
                self._origin = origin, revision + 1

    def close(self) -> None:
        """End play. Every move is in the log already; this may write a fresh save, to speed the next opening."""
        with self._lock:
            self._keeper.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return (
            f"<Store: step {self.position:,} of {self.length:,} on {self.line!r}, revision {self.revision:,}>"
        )

    def _start(self, keeper: Keeper, rules: Rules) -> None:
        _require("a store's rules", rules, Rules)
        self.rules, self._keeper, self._lock = rules, keeper, RLock()

    def _open(self) -> Keeper:
        self._keeper.require_open()
        return self._keeper

    def _within(self, what: str, n: int, low: int) -> int:
        _require(f"a {what}", n, int)
        if not low <= n <= self.length:
            kept = f"those kept run from {low} to {self.length}" if low <= self.length else "none is kept"
            raise StoreError(f"this line has no {what} {n}: {kept}")
        return n

    def _playable(self, n: int) -> int:
        floor = self._keeper.timeline.head.floor
        if self._within("position", n, self.first) < floor:
            raise StoreError(
                f"step {floor} upgraded the game, and play cannot go back past it; at(n) still reads"
            )
        return n


def _require(what: str, value: object, kind: type) -> None:
    if not isinstance(value, kind) or isinstance(value, bool):
        raise StoreError(f"{what} must be of type {kind.__name__}, not {type(value).__name__}")


def _name(what: str, name: str, error: type[StoreError] = StoreError) -> str:
    _require(what, name, str)
    if not 0 < len(name) <= MAX_NAME or any(
        letter < " " or "\ud800" <= letter <= "\udfff" for letter in name
    ):
        raise error(f"{what} is 1 to {MAX_NAME} characters, with no control character, not {name!r:.240}")
    return name
