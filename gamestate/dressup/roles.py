"""What a place or a fixture is, apart from where it is."""

from functools import lru_cache
from typing import NamedTuple

from gamestate import Call, Symbol, Text

NUMBERED_BY = {"castleroom": "castleRoom", "treeroom": "inside", "tent": "tent"}
"""The kinds of place that come in numbers, and the old game's name for each number."""


class Role(NamedTuple):
    """Room 3 of castle N is one role, on however many squares."""

    part: str
    castle: str = ""
    number: int | str = ""
    side: int | str = ""


@lru_cache(maxsize=256)
def place_key(role: Role) -> str:
    """The old game's name for a place that is not a square.

    >>> place_key(Role("castleroom", "N", 3)), place_key(Role("tent", number=2)), place_key(Role("cave"))
    ('castleroom:N:3', 'tent:2', 'cave')
    """
    return ":".join([role.part, *(str(part) for part in (role.castle, role.number) if part)])


@lru_cache(maxsize=256)
def place_kind(template: str) -> str | None:
    """
    >>> place_kind("place(castleroom)(style(trap))"), place_kind("world")
    ('castleroom', None)
    """
    head = Symbol(template)
    while isinstance(head, Call) and isinstance(head.head, Call):
        head = head.head
    is_place = head.kind == "place" and isinstance(head, Call) and isinstance(head.arg, Text)
    return str(head.name) if is_place else None
