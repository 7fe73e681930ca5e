"""A world that uses every part of the format. The frozen files beside this hold it."""

import gamestate as gs
from tests.house import ADA, BO, CELLAR, DOOR, HALL, KEY, LAMP, YARD, house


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
