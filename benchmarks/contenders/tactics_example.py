"""Plays one recorded battle on examples/tactics and on its dataclass twin."""

import json
from pathlib import Path
from typing import Any

from benchmarks.contenders import tactics_twin
from examples.tactics import data, game, plans
from gamestate import Event, Globals, Store, Symbol

SEED = 1


def repeated_level(folder: Path, copies: int) -> Path:
    """The example's level, several times from top to bottom."""
    level = json.loads(data.LEVEL.read_text(encoding="utf-8"))
    (terrain, pieces), height = level["layers"], level["height"] * level["tileheight"]
    terrain["data"], level["height"] = terrain["data"] * copies, level["height"] * copies
    pieces["objects"] = [
        each | {"y": each["y"] + n * height} for n in range(copies) for each in pieces["objects"]
    ]
    (path := folder / "level.json").write_text(json.dumps(level), encoding="utf-8")
    return path


def battle(level: Path, turns: int) -> list[Event]:
    """The enemy plays both teams, and each unit advances at once."""
    store = Store(game.new_world(level, seed=SEED), game.rules)
    return [step.event for _ in range(turns) for step in plans.play_turn(store, alert=20)]


class Dispatches:
    def __init__(self, level: Path, events: list[Event]) -> None:
        self.store, self._events = Store(game.new_world(level, seed=SEED), game.rules), events

    def play(self) -> list[list[Any]]:
        return [self.store.dispatch(event).notices for event in self._events]

    def state(self) -> list[object]:
        return [
            (_number(unit.id), unit.pos, unit.wounds, unit.grudge and _number(unit.grudge))
            for unit in self.store.world.all(game.Unit)
        ]


class Pickles:
    def __init__(self, level: Path, events: list[Event]) -> None:
        numbers = Globals(game.new_world(level, seed=SEED)).random_numbers[: len(events)]
        self.game = tactics_twin.Game(level, (), list(numbers))
        self._moves = list(map(self._move, events))

    def play(self) -> list[list[Any]]:
        return [self.game.play(*move) for move in self._moves]

    def state(self) -> list[object]:
        units = self.game.battle.units.values()
        return [(unit.id, unit.pos, unit.wounds, unit.grudge and unit.grudge.id) for unit in units]

    def _move(self, event: Event) -> tuple[Any, ...]:
        match event:
            case game.Walk(unit, to):
                return self.game.walk, _number(unit), to
            case game.Attack(unit, victim):
                return self.game.attack, _number(unit), _number(victim)
        return (self.game.end_turn,)


def _number(unit: Symbol) -> object:
    return unit.name
