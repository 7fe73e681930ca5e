"""One difference between two worlds."""

import json
from itertools import chain
from typing import Any, Literal, TypeAlias

import msgspec

from gamestate.model.absent import ABSENT, Absent
from gamestate.model.frozen import FrozenList, FrozenSet
from gamestate.model.grid import Grid
from gamestate.model.json_codec import setting_to_json
from gamestate.model.message import Message
from gamestate.model.message_codec import message_to_json
from gamestate.model.records import Carried, Instance, Open, Placed, PlaceState, SetAside, Way
from gamestate.model.values import same
from symbols import Symbol

Part: TypeAlias = Literal[
    "record",
    "template",
    "where",
    "way",
    "setting",
    "order",
    "world",
    "defaults",
    "fields",
    "bases",
    "sources",
    "counter",
    "retired",
    "waiting",
]


class Change(msgspec.Struct, frozen=True):
    """One `part` of what is at `address` went from `old` to `new`. docs/reference.md lists the parts.

    >>> print(Change(Symbol("house(1)(hatch)"), "setting", "open", False, True))
    house(1)(hatch): open false → true
    """

    address: Symbol
    part: Part
    name: str
    old: Any
    new: Any
    inherited: bool = False  # the new value of a setting is not the record's own

    @property
    def is_bookkeeping(self) -> bool:
        """Whether a player never sees it: counters, dice, waiting commands, sources, or a default written as it was."""
        if self.part == "setting":
            return same(self.old, self.new)
        if self.part == "world":
            return self.name == "draws"
        return self.part in ("counter", "retired", "waiting", "sources")

    def to_json(self) -> dict[str, Any]:
        """JSON data. `old` or `new` is left out where it is absent."""
        sides = {
            side: _to_json(value)
            for side, value in (("old", self.old), ("new", self.new))
            if value is not ABSENT
        }
        return {"address": self.address.printed, "part": self.part, "name": self.name, **sides}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Change) and same(
            msgspec.structs.astuple(self), msgspec.structs.astuple(other)
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.address, self.part, self.name))

    def __str__(self) -> str:
        if self.part == "record" and (self.old is ABSENT or self.new is ABSENT):
            return f"{self.address}: " + ("removed" if self.new is ABSENT else f"made, {describe(self.new)}")
        if (
            type(self.old) is Grid is type(self.new)
            and self.old.shape == self.new.shape
            and self.old != self.new
        ):
            return f"{self.address}: {self.name}{_describe_cells(self.old, self.new)}"
        if self.part == "setting" and self.is_bookkeeping:
            source = "its template's" if self.inherited else "its own"
            return f"{self.address}: {self.name} stays {describe(self.new)}, now as {source}"
        label = self.name if self.part in ("setting", "world") else f"{self.part} {self.name}".rstrip()
        return f"{self.address}: {label} {describe(self.old)} → {describe(self.new)}"


def _describe_cells(old: Grid, new: Grid) -> str:
    """The first cell that differs, and how many others do."""
    pairs = zip(chain(*old.tolist()), chain(*new.tolist()), strict=True)
    cells = [number for number, pair in enumerate(pairs) if not same(*pair)]
    if not cells:
        return f" {old!r} → {new!r}"
    x, y = divmod(cells[0], old.shape[1])
    more = f", and {len(cells) - 1:,} more" if len(cells) > 1 else ""
    return f"[{x}, {y}] {describe(old[x, y])} → {describe(new[x, y])}{more}"


def describe(value: Any) -> str:
    """A setting, a `Where`, a way or a record, in a few words."""
    match value:
        case Absent():
            return "(none)"
        case Symbol() | Placed():
            return str(value.at if isinstance(value, Placed) else value)
        case Carried(by):
            return f"carried by {by}"
        case SetAside():
            return "set aside"
        case Way(_, to, via):
            return str(to) if isinstance(via, Open) else f"{to} via {via}"
        case Instance():
            return (
                f"{value.template}, {'at ' if isinstance(value.where, Placed) else ''}{describe(value.where)}"
            )
        case PlaceState():
            return value.template
        case Grid() | bytes():
            return repr(value)
        case tuple():
            return f"({', '.join(map(describe, value))})"
        case FrozenSet():
            return f"{{{', '.join(map(describe, value))}}}"
        case dict():
            return "{" + ", ".join(f"{describe(key)}: {describe(item)}" for key, item in value.items()) + "}"
    if type(value) is FrozenList:
        return f"[{', '.join(map(describe, value))}]"
    return json.dumps(value, ensure_ascii=False, default=repr)


def record_to_json(record: PlaceState | Instance) -> dict[str, Any]:
    """A place (without `owns`) or an instance as JSON data."""
    data: dict[str, Any] = {"id": record.id.printed, "template": record.template}
    match record:
        case PlaceState():
            data["ways"] = {way.dir: _way_to_json(way) for way in record.ways}
        case Instance(where=Placed(at)):
            data["at"] = at.printed
        case Instance(where=Carried(by)):
            data["carried_by"] = by.printed
        case _:
            data["set_aside"] = True
    return data | {"settings": {name: setting_to_json(value) for name, value in record.settings.items()}}


def _way_to_json(way: Way) -> object:
    if isinstance(way.via, Open):
        return way.to.printed
    return {"to": way.to.printed, type(way.via).__name__.lower(): way.via.id.printed}


def _to_json(value: Any) -> Any:
    if isinstance(value, PlaceState | Instance):
        return record_to_json(value)
    return message_to_json(value) if isinstance(value, Message) else setting_to_json(value)
