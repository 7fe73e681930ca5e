"""A small dungeon with the three kinds of gate, in the old game's form."""

from gamestate import Symbol
from migrations.dressup import import_save
from tests.legacy.saves import cell, chest, passage, plate, save, thing, world


def room(name):
    return Symbol(f"world(dungeon)(square({name}))")


def small_dungeon():
    """In from the cemetery at A1. B1 toggles the way to C1, whose rock holds the way to D1, whose chest has
    the gems for the way to E1. The toggle there shows the ladder to the castle."""

    def end(uid, twin, to, key, **more):
        return passage(uid=uid, twin=twin, dest={"world": to, "key": key, "kind": "dungeon"}, **more)

    rooms = [
        (["E"], [end("in2", "in1", "w1", "0,0")]),
        (["W"], [plate("toggle", opens="E")]),
        ([], [plate("hold", "any", opens="E", glow=3), thing("rock", x=170)]),
        ([], [plate("hold", "gems", opens="E"), chest("gems")]),
        (
            [],
            [
                chest("crown"),
                plate("toggle", shows=["out1", "out2"]),
                end("out2", "out1", "w1", "2,0", hidden=True),
            ],
        ),
    ]
    dungeon = world(
        {f"{col},0": cell("dungeon", *each) for col, each in enumerate(rooms)}, id="w2", name="dungeon"
    )
    start = {
        "0,0": cell("cemetery", things=[end("in1", "in2", "w2", "0,0")]),
        "2,0": cell("castle", things=[end("out1", "out2", "w2", "4,0", hidden=True)]),
    }
    return save(world(start), away=[dungeon]) | {"backpack": []}


def imported_dungeon():
    return import_save(small_dungeon()).world
