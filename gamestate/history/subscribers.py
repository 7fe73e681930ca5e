"""Who is told of changes, and in what order."""

from collections import deque
from collections.abc import Callable

from gamestate.model.changes import Change
from gamestate.state.patching import diff
from gamestate.state.world import World
from symbols.syntax import extends

Subscriber = Callable[[list[Change]], object]


class Subscribers(dict[object, tuple[str | None, Subscriber]]):
    """Each subscriber with its prefix, under a token that removes it."""

    def __init__(self) -> None:
        self._queue: deque[tuple[World, World]] = deque()

    def tell(self, before: World, after: World) -> None:
        """A subscriber may itself move. Everyone then hears of this move first, and of that one after."""
        self._queue.append((before, after))
        if len(self._queue) == 1:
            try:
                while self._queue:
                    self._deliver(diff(*self._queue[0]))
                    self._queue.popleft()
            finally:
                self._queue.clear()

    def _deliver(self, changes: list[Change]) -> None:
        for token, (prefix, subscriber) in list(self.items()):
            wanted = [
                change for change in changes if prefix is None or extends(change.address.printed, prefix)
            ]
            if wanted and token in self:
                try:
                    subscriber(wanted)
                except Exception:
                    import logging  # slow to import, and rarely needed

                    logging.getLogger("gamestate").exception("the subscriber %r failed", subscriber)
