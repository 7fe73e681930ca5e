"""Where a history keeps its pages: the little that memory and a database must both offer."""

from typing import Protocol


class Log(Protocol):
    """Pages of bytes, each known by a kind and a number."""

    def get(self, kind: str, number: int) -> bytes | None: ...

    def scan(self, kind: str) -> dict[int, bytes]:
        """Every page of one kind, by number."""

    def put(self, kind: str, number: int, data: bytes | None) -> None:
        """Write a page, or remove it with None."""

    def begin(self) -> None:
        """Start a write, all of which happens unless it is rolled back."""

    def roll_back(self) -> None: ...


class MemoryLog:
    def __init__(self) -> None:
        self.size = 0  # in bytes
        self._kinds: dict[str, dict[int, bytes]] = {}
        self._replaced: list[tuple[str, int, bytes | None]] = []  # by the latest write

    def get(self, kind: str, number: int) -> bytes | None:
        return self._kinds.get(kind, {}).get(number)

    def scan(self, kind: str) -> dict[int, bytes]:
        return dict(self._kinds.get(kind, {}))

    def put(self, kind: str, number: int, data: bytes | None) -> None:
        pages = self._kinds.setdefault(kind, {})
        self._replaced.append((kind, number, pages.get(number)))
        self.size += _cost(data) - _cost(pages.pop(number, None))
        if data is not None:
            pages[number] = data

    def begin(self) -> None:
        self._replaced = []

    def roll_back(self) -> None:
        for page in self._replaced[::-1]:
            self.put(*page)
        self._replaced = []


def _cost(data: bytes | None) -> int:
    return 0 if data is None else len(data) + 120  # with the object's header, its number and its slot
