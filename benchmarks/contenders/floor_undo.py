"""The roguelike on dataclasses, with an undo written for this game: it pickles only the floor that a turn changes."""

import pickle
from collections.abc import Callable
from dataclasses import replace

from benchmarks.contenders.roguelike import Refused, Session, descend, end_turn, won


class FloorSession(Session):
    def play(self, action: Callable[..., None], *arguments: object) -> None:
        game = self.game
        if game.hp <= 0 or won(game):
            raise Refused("The game is over.")
        number = game.depth if action is descend else game.depth - 1
        changing = game.floors[number : number + 1]
        before = pickle.dumps((number, replace(game, floors=changing)), pickle.HIGHEST_PROTOCOL)
        action(game, *arguments)
        end_turn(game, game.floor)
        self.past.append(before)

    def undo(self) -> None:
        floors = self.game.floors
        number, self.game = pickle.loads(self.past.pop())
        floors[number : number + 1] = self.game.floors
        self.game.floors = floors
