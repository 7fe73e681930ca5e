"""Push every crate onto a goal. Each floor tile is a place, and a wall is where there is no way."""

from gamestate import (
    Cmd,
    Globals,
    Go,
    Leave,
    Move,
    Placed,
    Refused,
    Rules,
    Symbol,
    World,
    WorldBuilder,
)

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


def tile_at(x: int, y: int) -> Symbol:
    return Symbol("level").child("tile", f"x{x}y{y}")


def new_world(level: str = LEVELS[0]) -> World:
    b = WorldBuilder(seed=0)
    rows = level.strip("\n").splitlines()
    marks = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row) if mark != "#"}
    for (x, y), mark in marks.items():
        tile = b.place(tile_at(x, y), "tile(goal)" if mark in ".*+" else "tile", {"x": x, "y": y})
        for direction, (dx, dy) in STEPS.items():
            if (x + dx, y + dy) in marks:
                b.way(tile, direction, tile_at(x + dx, y + dy))
        if mark in "$*":
            b.make("crate", at=tile, name="crate")
        if mark in "@+":
            b.play_as(b.make("person", at=tile, name="player"))
    return b.build()


def crate_on(world: World, tile: Symbol) -> Symbol | None:
    return next((thing for thing in world.contents(tile) if world.is_a(thing, "crate")), None)


def won(world: World) -> bool:
    return all(crate_on(world, goal) for goal in world.find("tile(goal)"))


rules = Rules()


@rules.on(Leave)
def push(world: World, g: Globals, e: Leave) -> list[Cmd] | None:
    ahead = world.leads(e.place, e.dir)
    crate = ahead and crate_on(world, ahead)
    if not ahead or not crate:
        return None  # the built-in rule walks, or refuses at a wall
    beyond = world.leads(ahead, e.dir)
    if not beyond or crate_on(world, beyond):
        raise Refused("The crate will not move.")
    return [Move(crate, Placed(beyond)), Go(ahead)]
