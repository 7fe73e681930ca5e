"""Where a history keeps its pages: the little that memory and a database must both offer."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol


class Log(Protocol):
    """Pages of bytes, each known by a kind and a number."""

    def get(self, kind: str, number: int) -> bytes | None: ...

    def scan(self, kind: str) -> dict[int, bytes]:
        """Every page of one kind, by number."""

    def put(self, kind: str, number: int, data: bytes | None) -> None:
        """Write a page, or remove it with None."""

    def writing(self) -> AbstractContextManager[None]:
        """All the writes within it happen, or none does."""


class MemoryLog:
    def __init__(self) -> None:
        self.size = 0  # in bytes
        self._kinds: dict[str, dict[int, bytes]] = {}
        self._replaced: list[tuple[str, int, bytes | None]] | None = None

    def get(self, kind: str, number: int) -> bytes | None:
        return self._kinds.get(kind, {}).get(number)

    def scan(self, kind: str) -> dict[int, bytes]:
        return dict(self._kinds.get(kind, {}))

    def put(self, kind: str, number: int, data: bytes | None) -> None:
        pages = self._kinds.setdefault(kind, {})
        old = pages.pop(number, None)
        if data is not None:
            pages[number] = data
        self.size += _cost(data) - _cost(old)
        if self._replaced is not None:
            self._replaced.append((kind, number, old))

    @contextmanager
    def writing(self) -> Iterator[None]:
        replaced: list[tuple[str, int, bytes | None]] = []
        self._replaced = replaced
        try:
            yield
        except BaseException:
            self._replaced = None
            for page in reversed(replaced):
                self.put(*page)
            raise
        self._replaced = None


def _cost(data: bytes | None) -> int:
    return 0 if data is None else len(data) + 120  # with the object's header, its number and its slot
