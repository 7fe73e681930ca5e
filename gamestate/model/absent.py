"""The value of what is not there. None is a value like any other."""

from typing import Final


class Absent:
    __slots__ = ()

    def __repr__(self) -> str:
        return "ABSENT"

    def __reduce__(self) -> str:
        return "ABSENT"

    def __bool__(self) -> bool:
        return False


ABSENT: Final = Absent()
"""The old value of what is new, and the new value of what is gone."""
