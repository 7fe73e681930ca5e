"""Push every crate onto a goal. Each floor tile is a place, and a wall is where there is no way."""

import gamestate as gs
from gamestate import Cmd, Globals, Leave, Refused, Symbol, Template, World

# The usual notation: # wall, . goal, $ crate, * crate on a goal, @ player, + player on a goal.
LEVELS = (
    """
#######
#     #
# $#. #
#@$ . #
#     #
#######
""",
    """
########
#   #  #
# $    #
#.## $ #
#.  @  #
########
""",
    """
########
##  .  #
#  $#$ #
# .*@  #
##   ###
########
""",
)
STEPS = {"N": (0, -1), "E": (1, 0), "S": (0, 1), "W": (-1, 0)}


class Tile(Template):
    x: int
    y: int


class Goal(Tile): ...


class Crate(Template): ...


def tile_at(x: int, y: int) -> Symbol:
    return Symbol("level").child("tile", f"x{x}y{y}")


def new_world(level: str = LEVELS[0]) -> World:
    b = gs.WorldBuilder(seed=0)
    rows = level.strip("\n").splitlines()
    marks = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row) if mark != "#"}
    for (x, y), mark in marks.items():
        tile = b.place(tile_at(x, y), Goal(x=x, y=y) if mark in ".*+" else Tile(x=x, y=y))
        for direction, (dx, dy) in STEPS.items():
            if (x + dx, y + dy) in marks:
                b.way(tile, direction, tile_at(x + dx, y + dy))
        if mark in "$*":
            b.make(Crate(), at=tile, name="crate")
        if mark in "@+":
            b.play_as(b.make(gs.Person(), at=tile, name="player"))
    return b.build()


def won(world: World) -> bool:
    return all(world.all(Crate, at=goal) for goal in world.find(Goal))


rules = gs.Rules()
interchangeable = [Crate]  # for `gamestate solve`: it makes no difference which crate is where


@rules.on(Leave)
def push(world: World, g: Globals, e: Leave) -> list[Cmd] | None:
    ahead = world.leads(e.place, e.dir)
    if not ahead or not (crates := world.all(Crate, at=ahead)):
        return None  # the built-in rule walks, or refuses at a wall
    beyond = world.leads(ahead, e.dir)
    if not beyond or world.all(Crate, at=beyond):
        raise Refused("The crate will not move.")
    return [gs.Move(crates[0].id, gs.Placed(beyond)), gs.Go(ahead)]
