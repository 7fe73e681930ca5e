"""Worlds that use every part of formats 1 and 2. The frozen files beside this hold them."""

import pickle

import gamestate as gs
from tests.house import ADA, BO, CELLAR, DOOR, HALL, KEY, LAMP, YARD, house
from tests.model.hoard import CHANGED, Hoard


def rebuilt(world):
    """An equal world that has never been saved or loaded."""
    return pickle.loads(pickle.dumps(world))


def sample():
    rules = gs.Rules()
    rules.on(gs.Tick)(lambda world, g, e: [gs.Set(gs.GAME, "roll", g.roll(6))])
    world = house().apply(
        *[gs.Make("lamp(red)", YARD)] * 6,
        gs.Remove(YARD.child("lamp", 2)),
        gs.Remove(BO),
        gs.Move(KEY, gs.Carried(ADA)),
        gs.Move(YARD.child("lamp", 1), gs.SetAside()),
        gs.Move(LAMP, gs.Placed(HALL)),
        gs.MakePlace('house("Zoë\'s")', "room"),
        gs.SetWay(CELLAR, "W", YARD, gs.Shut(DOOR)),
        gs.Set(LAMP, "all", [1, 1.0, True, None, "é", HALL, {"$symbol": -(2**63)}]),
        gs.Wait(100),
        gs.Emit(gs.Pull(LAMP)),
    )
    return rules.step(world, gs.Tick(16)).after


def typed_sample():
    g = gs.Globals(sample())
    g.make(Hoard(), at=HALL)
    hoard = g.make(Hoard(**CHANGED), at=HALL)
    return g.world.apply(
        *(gs.Make("key", CELLAR, id=CELLAR.child("key", number)) for number in (5, 6, 7)),
        *(gs.Remove(CELLAR.child("key", number)) for number in (5, 6)),
        gs.Set(LAMP, "more", {"z": (), "a": b"\0", HALL: {(1, "a"), None}, (1, 2): gs.Grid([[-1, 2**40]])}),
        gs.Wait(200, name="later"),
        gs.Set(hoard.id, "effect", CHANGED["effect"]),
    )
