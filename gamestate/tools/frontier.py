"""The order in which a search takes up positions."""

from collections import Counter, deque
from collections.abc import Hashable

from gamestate.state.positions import Position
from gamestate.state.world import World


class Frontier:
    """Nearest first, until it is told to roam. No position is ever dropped, so either order can be exhaustive.

    A few levers make millions of near positions that differ little. Roaming takes a position in a new place at
    once. The rest take turns in three queues, so that an endless counter starves nothing: those with a record in
    a new state, those that bring such a state to a new place (a key to its door), and all the others.
    """

    def __init__(self, start: World) -> None:
        self._start = start
        self._urgent: deque[Position] = deque()
        self._queues: deque[deque[Position]] = deque()
        self._new_state, self._new_here, self._plain = (deque[Position]() for _ in range(3))
        self._met: set[Hashable] = set()
        self.roaming = False

    def roam(self) -> None:
        self.roaming = True
        self._queues += (self._new_state, self._new_here, self._plain)
        for _ in range(len(self._plain)):
            self.push(self._plain.popleft())

    def push(self, position: Position) -> None:
        (self._queue_for(position) if self.roaming else self._plain).append(position)

    def defer(self, position: Position) -> None:
        self._plain.append(position)

    def has_reached(self, place: str) -> bool:
        return place in self._met

    def pop(self) -> tuple[Position, bool]:
        """The next position, and whether it is the first in its place."""
        if self._urgent:
            return self._urgent.popleft(), True
        for _ in range(len(self._queues)):
            self._queues.rotate(-1)
            if self._queues[-1]:
                return self._queues[-1].popleft(), False
        return self._plain.popleft(), False

    def __bool__(self) -> bool:
        return bool(self._urgent or self._plain or self._new_here or self._new_state)

    def _queue_for(self, position: Position) -> deque[Position]:
        here = position.place()
        if self._is_new({here}):
            return self._urgent
        news = list(position.changes(self._start))
        # The counts favour gathering: a door may need every key at once.
        counts = Counter(template for template, _, _ in news)
        new_here = self._is_new({(here, token) for token in (*news, *counts.items(), len(news))})
        if self._is_new({(token,) for token in news}):
            return self._new_state
        return self._new_here if new_here else self._plain

    def _is_new(self, tokens: set[Hashable]) -> bool:
        known = len(self._met)
        self._met |= tokens
        return len(self._met) > known
