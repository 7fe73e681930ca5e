"""What an index lists each entry under. Each layer of a table keeps its own part of every index in use."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Literal, TypeAlias

import msgspec

from gamestate.model.absent import ABSENT
from gamestate.state.rows import ASIDE, WAITING, Row
from symbols.syntax import cached_heads, extends, heads

Get: TypeAlias = Callable[[str], Any]
NESTED = (
    "~nested"  # in an area index: inside another instance, so that its area can change without a write to it
)


class Unwritten(msgspec.Struct, frozen=True, gc=False):
    """In place of a value, for a setting that follows this template's default."""

    template: str


class Index(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
    """The last two kinds cover only `template` and those that extend it.

    By `values`, a record is listed under its holder (if `with_holder`) and its values for `names`, as one tuple. By
    `area`, it is listed under the place that it is in, and under each head of that place's address.
    """

    by: Literal["holder", "template", "timer", "values", "area"]
    template: str = ""
    names: tuple[str, ...] = ()
    with_holder: bool = False
    others: frozenset[str] = frozenset()  # those that extend `template` through a base, and not by name

    def values_of(self, key: str, entry: Any, get: Get) -> Sequence[Hashable]:
        by = self.by
        if type(entry) is not Row:
            is_timer = by == "timer" and entry is not None and key.startswith(WAITING) and "name" in entry
            return (entry["name"],) if is_timer else ()
        if by == "holder":
            return (entry.holder,) if entry.holder else ()
        template = entry.shape.template
        if by == "template":
            return (template,)
        if by == "timer" or not (
            template == self.template or template in self.others or extends(template, self.template)
        ):
            return ()
        if by == "values":
            own = entry.own
            values = [own[name] if name in own else Unwritten(template) for name in self.names]
            return ((entry.holder, *values) if self.with_holder else tuple(values),)
        if not entry.holder:
            return heads(key)
        holder = None if entry.holder == ASIDE else get(entry.holder)
        return (NESTED,) if holder is None or holder.holder else cached_heads(holder.id)

    def scan(self, entries: dict[str, Any], value: Any, get: Get) -> list[str]:
        """The keys that it would list under one value. This takes a tenth of the time that indexing them all does."""
        pairs = entries.items()
        if self.by == "holder":
            return [key for key, row in pairs if type(row) is Row and row.holder == value]
        if self.by == "template":
            return [key for key, row in pairs if type(row) is Row and row.shape.template == value]
        if self.names:
            name, wanted = self.names[-1], ABSENT if type(value[-1]) is Unwritten else value[-1]
            near = [key for key, row in pairs if type(row) is Row and row.own.get(name, ABSENT) == wanted]
        else:
            near = list(entries)
        return [key for key in near if value in self.values_of(key, entries[key], get)]


BY_HOLDER, BY_TEMPLATE, BY_TIMER = Index("holder"), Index("template"), Index("timer")
