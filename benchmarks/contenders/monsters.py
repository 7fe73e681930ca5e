"""A turn in which every monster reads three fields and writes two, in each store."""

import pickle
import sqlite3
from collections import deque
from dataclasses import dataclass
from random import Random
from typing import Protocol

import tcod.ecs

from gamestate import Cmd, Event, Globals, Rules, Store, Template, World, WorldBuilder

MONSTERS = 300
UNDO_DEPTH = 200
SAVEPOINT_DEPTH = 10
Fields = tuple[int, int, int, int]  # x, y, hp and speed


class Game(Protocol):
    def turn(self) -> None: ...
    def state(self) -> list[Fields]: ...


def start() -> list[Fields]:
    dice = Random(1)
    return [
        (dice.randrange(80), dice.randrange(43), dice.randint(1, 97), dice.randint(1, 3))
        for _ in range(MONSTERS)
    ]


class Monster(Template):
    x: int
    y: int
    hp: int
    speed: int


class Turn(Event):
    pass


rules = Rules()


@rules.on(Turn)
def turn(world: World, g: Globals, e: Turn) -> list[Cmd]:
    for m in g.all(Monster):
        m.x = (m.x + m.speed) % 80
        m.hp = m.hp % 97 + 1
    return []


def _world() -> World:
    builder = WorldBuilder(seed=1)
    floor = builder.place("dungeon(floor(1))", "floor")
    for x, y, hp, speed in start():
        builder.make(Monster(x=x, y=y, hp=hp, speed=speed), at=floor)
    builder.play_as(builder.make("person", at=floor))
    return builder.build()


def _state(world: World) -> list[Fields]:
    return [(m.x, m.y, m.hp, m.speed) for m in world.all(Monster)]


class Dispatches:
    def __init__(self) -> None:
        self.store = Store(_world(), rules)

    def turn(self) -> None:
        self.store.dispatch(Turn())

    def state(self) -> list[Fields]:
        return _state(self.store.world)


class _Database:
    def __init__(self) -> None:
        self.db, self.turns = sqlite3.connect(":memory:", isolation_level=None).cursor(), 0
        self.db.execute("create table monster (id integer primary key, x, y, hp, speed)")
        self.db.executemany("insert into monster values (null, ?, ?, ?, ?)", start())

    def state(self) -> list[Fields]:
        return self.db.execute("select x, y, hp, speed from monster order by id").fetchall()

    def _update(self) -> None:
        rows = self.db.execute("select id, x, hp, speed from monster").fetchall()
        changes = [((x + speed) % 80, hp % 97 + 1, id) for id, x, hp, speed in rows]
        self.db.executemany("update monster set x = ?, hp = ? where id = ?", changes)


class Savepoints(_Database):
    """Undo is `rollback to`. Open savepoints slow every write, so only a few are kept."""

    def turn(self) -> None:
        if self.turns and self.turns % SAVEPOINT_DEPTH == 0:
            self.db.execute("commit")
        self.db.execute("savepoint turn")
        self.turns += 1
        self._update()


class OneStatement(Savepoints):
    """The rule is in SQL, which only a rule as simple as this one allows."""

    def _update(self) -> None:
        self.db.execute("update monster set x = (x + speed) % 80, hp = hp % 97 + 1")


class UndoTrigger(_Database):
    """A trigger copies the old values to a table, in one transaction that stays open."""

    def __init__(self) -> None:
        super().__init__()
        self.db.executescript("""
            create table undo (monster, x, hp);
            create trigger log after update on monster begin
                insert into undo values (old.id, old.x, old.hp);
            end;
            begin;
        """)

    def turn(self) -> None:
        if self.turns % UNDO_DEPTH == 0:
            self.db.execute("delete from undo")
        self.turns += 1
        self._update()


@dataclass(slots=True)
class Body:
    x: int
    y: int
    hp: int
    speed: int


class Dataclasses:
    def __init__(self) -> None:
        self.monsters = [Body(*fields) for fields in start()]

    def turn(self) -> None:
        for m in self.monsters:
            m.x = (m.x + m.speed) % 80
            m.hp = m.hp % 97 + 1

    def state(self) -> list[Fields]:
        return [(m.x, m.y, m.hp, m.speed) for m in self.monsters]


@dataclass
class PickledBody:
    """Without slots, since those make pickling slower."""

    x: int
    y: int
    hp: int
    speed: int


class Pickles:
    def __init__(self) -> None:
        self.monsters = [PickledBody(*fields) for fields in start()]
        self.past: deque[bytes] = deque(maxlen=UNDO_DEPTH)

    def turn(self) -> None:
        self.past.append(pickle.dumps(self.monsters, pickle.HIGHEST_PROTOCOL))
        for m in self.monsters:
            m.x = (m.x + m.speed) % 80
            m.hp = m.hp % 97 + 1

    def state(self) -> list[Fields]:
        return [(m.x, m.y, m.hp, m.speed) for m in self.monsters]


class Tcod:
    """One component a monster, changed in place. Assigning a component for each field is far slower."""

    def __init__(self) -> None:
        self.registry = tcod.ecs.Registry()
        for id, fields in enumerate(start()):
            self.registry[id].components[Body] = Body(*fields)

    def turn(self) -> None:
        for (m,) in self.registry.Q[(Body,)]:
            m.x = (m.x + m.speed) % 80
            m.hp = m.hp % 97 + 1

    def state(self) -> list[Fields]:
        bodies = (self.registry[id].components[Body] for id in range(MONSTERS))
        return [(m.x, m.y, m.hp, m.speed) for m in bodies]
