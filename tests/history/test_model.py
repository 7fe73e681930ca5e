"""A store against lists of worlds."""

from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from gamestate import ABSENT, Store, diff, dumps, patch, replay, same
from tests.history.game import Stir, new_world, rules
from tests.house import LAMP

numbers = st.integers(0, 10_000)
games = count()


class Playing(RuleBasedStateMachine):
    def __init__(self, database):
        super().__init__()
        self.database, self.game, world = database, f"game {next(games)}", new_world()
        self.store = self.open(world) if database else Store(world, rules)
        self.watcher = self.open() if database else None
        self.lines, self.line, self.position, self.first = {"main": [world]}, "main", 0, 0
        self.revision, self.drawn = 0, world
        self.store.subscribe(None, self.draw)

    def open(self, start=None):
        return Store.open(self.database, rules, self.game, start, synchronous=False)

    def draw(self, changes):
        self.drawn = patch(self.drawn, changes)

    @property
    def worlds(self):
        return self.lines[self.line]

    def kept(self, n):
        return self.first + n % (len(self.worlds) - self.first)

    @rule(ns=st.lists(numbers, min_size=1, max_size=12))
    def dispatch(self, ns):
        for n in ns:
            after = rules.step(self.worlds[self.position], Stir(n)).after
            self.store.dispatch(Stir(n))
            if self.position < len(self.worlds) - 1:
                assert self.store.line not in self.lines
                self.lines[self.store.line] = self.worlds[: self.position + 1]
                self.line = self.store.line
            self.worlds.append(after)
            self.position += 1
            self.revision += 1

    @precondition(lambda self: self.position > self.first)
    @rule()
    def undo(self):
        self.store.undo()
        self.position, self.revision = self.position - 1, self.revision + 1

    @precondition(lambda self: self.position < len(self.worlds) - 1)
    @rule()
    def redo(self):
        self.store.redo()
        self.position, self.revision = self.position + 1, self.revision + 1

    @rule(n=numbers)
    def goto(self, n):
        self.position, self.revision = self.kept(n), self.revision + 1
        self.store.goto(self.position)

    @rule(n=numbers)
    def switch(self, n):
        self.line = list(self.lines)[n % len(self.lines)]
        self.store.switch(self.line)
        self.position, self.revision = len(self.worlds) - 1, self.revision + 1

    @rule(keep=st.integers(0, 40))
    def prune(self, keep):
        self.store.prune(keep=keep)
        first = self.first = max(self.first, self.position - keep)
        self.lines = {
            name: worlds
            for name, worlds in self.lines.items()
            if len(worlds) > first and worlds[first] is self.worlds[first]
        }
        self.revision += 1

    @precondition(lambda self: self.database)
    @rule()
    def reopen(self):
        self.store.close()
        self.store = self.open(new_world())
        self.store.subscribe(None, self.draw)

    @precondition(lambda self: self.database)
    @rule()
    def watch(self):
        assert self.watcher.refresh() == self.worlds[self.position]

    @rule()
    def copy_and_write_back(self):
        twin = self.store.copy()
        assert twin.at(self.first) == self.worlds[self.first]
        twin.write_back()
        self.revision += 1

    @rule(n=numbers)
    def look_back(self, n):
        n = self.kept(n)
        assert dumps(self.store.at(n)) == dumps(self.worlds[n])
        assert self.store.at(n).check() == []
        if n > self.first:
            assert self.store.entry(n).changes == diff(self.worlds[n - 1], self.worlds[n])

    @rule(name=st.sampled_from(["on", "a", "colour"]))
    def ask_why(self, name):
        read = [world.setting(LAMP, name, ABSENT) for world in self.worlds]
        steps = [n for n in range(self.first + 1, self.position + 1) if not same(read[n - 1], read[n])]
        entry = self.store.why(LAMP, name)
        assert (entry and entry.step) == max(steps, default=None)

    @invariant()
    def agrees(self):
        store = self.store
        assert store.world == self.drawn == self.worlds[self.position]
        assert (store.position, store.first, store.revision) == (self.position, self.first, self.revision)
        assert {line.name: line.length + 1 for line in store.lines()} == {
            name: len(worlds) for name, worlds in self.lines.items()
        }

    def teardown(self):
        try:
            assert replay(self.store.trace(), rules) is None
        finally:
            self.store.close()
            if self.watcher:
                self.watcher.close()


def test_a_store_agrees_with_lists_of_worlds(anywhere, small_chunks):
    run_state_machine_as_test(
        lambda: Playing(anywhere),
        settings=settings(max_examples=20 if anywhere else 40, stateful_step_count=40),
    )
