"""A store against lists of worlds. GAMESTATE_TEST_GAMES sets how many games are played."""

import os
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from gamestate import ABSENT, Store, StoreError, Tick, diff, dumps, patch, replay, same
from tests.history.game import Drip, Stir, new_world, rules
from tests.house import LAMP

numbers = st.integers(0, 10_000)
events = numbers.map(Stir) | st.sampled_from([Drip(), Tick(0), Tick(1), Tick(1), Tick(2)])
games = count()


class Playing(RuleBasedStateMachine):
    def __init__(self, database):
        super().__init__()
        self.database, self.game, world = database, f"game {next(games)}", new_world()
        self.store = self.open(world) if database else Store(world, rules)
        self.watcher = self.open() if database else None
        self.lines, self.line, self.position, self.first = {"main": [world]}, "main", 0, 0
        self.revision, self.drawn, self.final = 0, world, 0
        self.chosen, self.now = {"main": [False]}, world  # `now` is after any idle ticks since an undo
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

    def stand_at(self, position):
        self.position, self.now, self.revision = position, self.worlds[position], self.revision + 1

    def add(self, world, is_chosen):
        self.worlds.append(world)
        self.chosen[self.line].append(is_chosen)

    def chosen_between(self, low, high):
        return [n for n in range(low + 1, high + 1) if self.chosen[self.line][n]]

    @property
    def earliest(self):
        return max(self.first, self.final)

    @rule(events=st.lists(events, min_size=1, max_size=12))
    def dispatch(self, events):
        for event in events:
            step = rules.step(self.now, event)
            self.store.dispatch(event)
            if self.position < len(self.worlds) - 1:
                if type(event) is Tick and not (step.commands or step.dropped or len(step.changes) > 1):
                    self.now, self.revision = step.after, self.revision + 1
                    continue
                assert self.store.line not in self.lines
                for lists in (self.lines, self.chosen):
                    lists[self.store.line] = lists[self.line][: self.position + 1]
                self.line = self.store.line
                if self.now.clock != self.worlds[-1].clock:
                    self.add(self.now, False)
            self.add(step.after, event.chosen)
            self.stand_at(len(self.worlds) - 1)

    @precondition(lambda self: self.position > self.earliest)
    @rule()
    def undo(self):
        self.store.undo()
        self.stand_at(max(self.chosen_between(self.earliest, self.position), default=self.position) - 1)

    @precondition(lambda self: self.position < len(self.worlds) - 1)
    @rule()
    def redo(self):
        self.store.redo()
        end, last = self.position + 1, len(self.worlds) - 1
        if self.chosen_between(self.earliest, end):
            end = min(self.chosen_between(end, last), default=last + 1) - 1
        self.stand_at(end)

    @rule(n=numbers)
    def goto(self, n):
        if (n := self.kept(n)) < self.final:
            with pytest.raises(StoreError, match="final"):
                self.store.goto(n)
        else:
            self.store.goto(n)
            self.stand_at(n)

    @rule(n=numbers)
    def switch(self, n):
        line = list(self.lines)[n % len(self.lines)]
        worlds = self.lines[line]
        if len(worlds) > self.final and worlds[self.final] is self.worlds[self.final]:
            self.store.switch(line)
            self.line = line
            self.stand_at(len(worlds) - 1)
        else:
            with pytest.raises(StoreError, match="final"):
                self.store.switch(line)

    @precondition(lambda self: self.revision % 3 == 0)  # seldom, since it stops so much
    @rule()
    def clear_undo(self):
        self.store.clear_undo()
        self.final, self.revision = self.position, self.revision + 1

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
        assert self.watcher.refresh() == self.now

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
        assert store.world == self.drawn == self.now
        assert (store.can_undo, store.can_redo) == (
            self.position > self.earliest,
            self.position < len(self.worlds) - 1,
        )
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


def test_a_store_agrees_with_lists_of_worlds(anywhere, frequent_snapshots):
    examples = int(os.environ.get("GAMESTATE_TEST_GAMES", 15 if anywhere else 30))
    run_state_machine_as_test(
        lambda: Playing(anywhere),
        settings=settings(max_examples=examples, stateful_step_count=40),
    )
