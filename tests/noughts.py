"""Noughts and crosses: a game for two, with no friend and no template classes."""

from gamestate import GAME, Cmd, Event, Globals, Refused, Rules, Set, Symbol, World, WorldBuilder

BOARD = Symbol("board")
PLAYERS = {mark: BOARD.child("person", mark) for mark in "XO"}
CELLS = [BOARD.child("cell", number) for number in range(1, 10)]
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class Mark(Event):
    cell: Symbol


def new_world() -> World:
    b = WorldBuilder()
    b.template("cell", {"mark": None})
    b.place(BOARD, "board")
    for cell in CELLS:
        b.make("cell", at=BOARD, id=cell)
    for player in PLAYERS.values():
        b.make("person", at=BOARD, id=player)
    b.set(GAME, "turn", "X")
    return b.build()


def outcome(world: World) -> str | None:
    """The winner's mark, "draw", or None while the game goes on."""
    marks: list[str | None] = [world.setting(cell, "mark") for cell in CELLS]
    winners = (marks[a] for a, b, c in LINES if marks[a] and marks[a] == marks[b] == marks[c])
    return next(winners, "draw" if all(marks) else None)


rules = Rules()


@rules.on(Mark, "cell")
def mark(world: World, g: Globals, e: Mark) -> list[Cmd]:
    turn = world.setting(GAME, "turn")
    if outcome(world):
        raise Refused("The game is over.")
    if g.actor != PLAYERS[turn]:
        raise Refused("It is not your turn.")
    if world.setting(e.cell, "mark"):
        raise Refused("That cell is taken.")
    return [Set(e.cell, "mark", turn), Set(GAME, "turn", "O" if turn == "X" else "X")]
