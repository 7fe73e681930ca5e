"""The order in which a search expands positions."""

from collections import Counter, deque
from collections.abc import Hashable
from heapq import heappop, heappush
from itertools import count

from gamestate.state.positions import Position
from gamestate.state.world import World


class Frontier:
    """Nearest first, until it is told to roam. No position is ever dropped, so either order can be exhaustive.

    A few levers make millions of near positions that differ little, so roaming takes a position in a new place
    first. It then takes from four queues in turn: positions with a record in a new state, those that bring such a
    state to a new place (a key to its door), those of either sort in the places found last, and all others. So an
    endless counter cannot block any queue, and things that can be carried anywhere do not hold up the next door.
    """

    def __init__(self, start: World) -> None:
        self._start = start
        self._new_place: deque[Position] = deque()
        self._others: deque[Position] = deque()
        # A novel position is in two heaps, as a priority and its number. Whichever comes to it first takes it.
        self._novel: dict[int, Position] = {}
        self._new_state, self._new_here, self._latest = (list[tuple[int, int]]() for _ in range(3))
        self._numbers, self._turns = count(), count()
        self._places: dict[str | None, int] = {}  # numbered in the order in which they were found
        self._seen: set[Hashable] = set()
        self.roaming = False

    def roam(self) -> None:
        self.roaming = True
        for _ in range(len(self._others)):
            self.push(self._others.popleft())

    def push(self, position: Position) -> None:
        if not self.roaming:
            self._others.append(position)
        elif (here := position.place()) not in self._places:
            self._places[here] = len(self._places)
            self._new_place.append(position)
        elif (heap := self._heap_for(position)) is None:
            self._others.append(position)
        else:
            self._novel[number := next(self._numbers)] = position
            heappush(heap, (0, number))
            heappush(self._latest, (-self._places[here], number))

    def defer(self, position: Position) -> None:
        self._others.append(position)

    def has_reached(self, place: str) -> bool:
        return place in self._places

    def pop(self) -> tuple[Position, bool]:
        """The next position, and whether it is the first in its place."""
        if self._new_place:
            return self._new_place.popleft(), True
        while self._novel:
            heap = (self._new_state, self._new_here, self._latest, None)[next(self._turns) % 4]
            if heap is None and self._others:
                break
            while heap:
                if position := self._novel.pop(heappop(heap)[1], None):
                    return position, False
        return self._others.popleft(), False

    def __bool__(self) -> bool:
        return bool(self._new_place or self._others or self._novel)

    def _heap_for(self, position: Position) -> list[tuple[int, int]] | None:
        here, changes = position.place(), list(position.changes(self._start))
        # A new number of changed records counts too, since a door may need every key at once.
        counts = Counter(template for template, _, _ in changes)
        new_here = self._is_new({(here, feature) for feature in (*changes, *counts.items(), len(changes))})
        if self._is_new({(feature,) for feature in changes}):
            return self._new_state
        return self._new_here if new_here else None

    def _is_new(self, features: set[Hashable]) -> bool:
        known = len(self._seen)
        self._seen |= features
        return len(self._seen) > known
