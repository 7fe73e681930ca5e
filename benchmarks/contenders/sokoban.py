"""Sokoban as a plain breadth-first search on tuples, and as a game that holds positions in fields.

The plain search numbers the cells, and keeps the crates sorted, so swapped crates are one position. It knows only
this game, and has no rules to call.
"""

from collections import deque
from collections.abc import Callable

import gamestate as gs
from examples.sokoban.game import STEPS
from gamestate import Cmd, Globals, Refused, Template, World

Position = tuple[int, tuple[int, ...]]
Pos = tuple[int, int]


def cells(level: str, marks: str) -> list[Pos]:
    rows = level.strip("\n").splitlines()
    return [(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark in marks]


def on_tuples(level: str) -> tuple[int | None, int]:
    """The length of a shortest solution, and the number of positions that were reached."""
    width = max(map(len, level.splitlines()))
    walls, (player,), crates, goals = (
        tuple(y * width + x for x, y in cells(level, marks)) for marks in ("#", "@+", "$*", ".*+")
    )
    blocked, steps = set(walls), (-width, 1, width, -1)
    parents: dict[Position, Position | None] = {(player, crates): None}
    queue = deque(parents)
    while queue:
        player, crates = position = queue.popleft()
        for step in steps:
            ahead, moved = player + step, crates
            if ahead in blocked:
                continue
            if ahead in crates:
                beyond = ahead + step
                if beyond in blocked or beyond in crates:
                    continue
                moved = tuple(sorted([beyond if crate == ahead else crate for crate in crates]))
            if (found := (ahead, moved)) not in parents:
                parents[found] = position
                if moved == goals:
                    return _depth(parents, found), len(parents)
                queue.append(found)
    return None, len(parents)


def _depth(parents: dict[Position, Position | None], position: Position) -> int:
    depth = 0
    while parent := parents[position]:
        position, depth = parent, depth + 1
    return depth


class Box(Template):
    pos: Pos


class Pusher(gs.Person):
    pos: Pos


class Walk(gs.Event):
    dx: int
    dy: int


def in_fields(level: str) -> tuple[World, gs.Rules, Callable[[World], bool]]:
    """The arguments for `solve`. All is in one place, and the walls and goals are constants."""
    walls, goals = set(cells(level, "#")), cells(level, ".*+")
    b, rules, walks = gs.WorldBuilder(seed=0), gs.Rules(), [Walk(*step) for step in STEPS.values()]
    floor = b.place("floor", "room")
    for pos in cells(level, "$*"):
        b.make(Box(pos=pos), at=floor)
    b.play_as(b.make(Pusher(pos=cells(level, "@+")[0]), at=floor))
    rules.offer(lambda world, actor: walks)

    @rules.on(Walk)
    def walk(world: World, g: Globals, e: Walk) -> list[Cmd]:
        pusher = g.get(g.actor, Pusher)
        ahead = x, y = pusher.pos[0] + e.dx, pusher.pos[1] + e.dy
        if ahead in walls:
            raise Refused("A wall.")
        for box in g.all(Box, pos=ahead):
            beyond = x + e.dx, y + e.dy
            if beyond in walls or g.all(Box, pos=beyond):
                raise Refused("The box will not move.")
            box.pos = beyond
        pusher.pos = ahead
        return []

    return b.build(), rules, lambda world: all(world.all(Box, pos=goal) for goal in goals)
