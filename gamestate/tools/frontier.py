"""The order in which a search expands positions."""

from collections import Counter, deque
from collections.abc import Hashable

from gamestate.state.positions import Position
from gamestate.state.world import World


class Frontier:
    """Nearest first, until it is told to roam. No position is ever dropped, so either order can be exhaustive.

    A few levers make millions of near positions that differ little, so roaming takes a position in a new place
    first. It then takes from three queues in turn: positions with a record in a new state, those that bring such a
    state to a new place (a key to its door), and all others. So an endless counter cannot block any queue.
    """

    def __init__(self, start: World) -> None:
        self._start = start
        self._new_place: deque[Position] = deque()
        self._queues: deque[deque[Position]] = deque()
        self._new_state, self._new_here, self._others = (deque[Position]() for _ in range(3))
        self._seen: set[Hashable] = set()
        self.roaming = False

    def roam(self) -> None:
        self.roaming = True
        self._queues += (self._new_state, self._new_here, self._others)
        for _ in range(len(self._others)):
            self.push(self._others.popleft())

    def push(self, position: Position) -> None:
        (self._queue_for(position) if self.roaming else self._others).append(position)

    def defer(self, position: Position) -> None:
        self._others.append(position)

    def has_reached(self, place: str) -> bool:
        return place in self._seen

    def pop(self) -> tuple[Position, bool]:
        """The next position, and whether it is the first in its place."""
        if self._new_place:
            return self._new_place.popleft(), True
        for _ in range(len(self._queues)):
            self._queues.rotate(-1)
            if self._queues[-1]:
                return self._queues[-1].popleft(), False
        return self._others.popleft(), False

    def __bool__(self) -> bool:
        return bool(self._new_place or self._others or self._new_here or self._new_state)

    def _queue_for(self, position: Position) -> deque[Position]:
        here = position.place()
        if self._is_new({here}):
            return self._new_place
        changes = list(position.changes(self._start))
        # A new number of changed records counts too, since a door may need every key at once.
        counts = Counter(template for template, _, _ in changes)
        new_here = self._is_new({(here, feature) for feature in (*changes, *counts.items(), len(changes))})
        if self._is_new({(feature,) for feature in changes}):
            return self._new_state
        return self._new_here if new_here else self._others

    def _is_new(self, features: set[Hashable]) -> bool:
        known = len(self._seen)
        self._seen |= features
        return len(self._seen) > known
