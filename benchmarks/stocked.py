"""A grid with two things on each square, as a world and as plain objects."""

import random
from collections.abc import Iterator
from typing import Any

from benchmarks.board import middle, squares
from benchmarks.contenders.plain import Objects, Place, Thing
from gamestate import World, WorldBuilder

KINDS = ("rock", "shell")


def settings(side: int) -> Iterator[dict[str, Any]]:
    dice = random.Random(side)
    while True:
        yield {
            "x": dice.randint(-400, 400),
            "z": dice.randint(240, 410),
            "seed": dice.randint(1, 9999),
            "mirror": dice.random() < 0.5,
        }


def stocked_world(side: int) -> World:
    builder, looks = WorldBuilder(seed=1), settings(side)
    for name, ways in squares(side):
        square = builder.place(name, "place(forest)")
        for dir, to in ways.items():
            builder.way(square, dir, to)
        for kind in KINDS:
            builder.make(kind, at=square, settings=next(looks))
    builder.play_as(builder.make("person", at=middle(side)))
    return builder.build()


def stocked_objects(side: int) -> Objects:
    game, looks = Objects({}, {}, middle(side)), settings(side)
    for name, ways in squares(side):
        game.places[name] = Place(name, "place(forest)", ways)
        for kind in KINDS:
            id = f"{name}({kind}(1))"
            game.things[id] = Thing(id, kind, name, next(looks))
    return game
