"""Instances that a search treats as interchangeable, until something can tell them apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Self

from gamestate.model.values import same, symbols_in
from gamestate.state.queries import order_of
from gamestate.state.rows import FRIEND, Row
from gamestate.state.world import World
from symbols.symbol import unchecked
from symbols.syntax import heads


class Symmetry:
    """Groups of instances. Two worlds that differ only by an exchange of ids within a group are one position.

    Members may differ in settings and holder, since those count towards the position. Only their ids do not.
    """

    def __init__(self, groups: Iterable[list[str]] = ()) -> None:
        self.members = {f"~{number}": ids for number, ids in enumerate(groups)}
        self.group_of = {id: group for group, ids in self.members.items() for id in ids}
        self.used: set[str] = set()  # the groups that some position has relied on
        self.is_broken = False  # one of those has been split, so the positions so far are not valid
        self._ranges: dict[str, tuple[Any, Any]] = {}

    @classmethod
    def of(cls, world: World) -> Self:
        """A group for each template, of the instances that nothing in the world names. It reads the whole world."""
        entries = world._table.whole()
        named = {id for key, entry in entries.items() for id in _named_by(key, entry)}
        groups = defaultdict(list)
        for key, row in entries.items():
            if type(row) is Row and row.holder and key not in named:
                groups[row.shape.template, type(unchecked(key))].append(key)
        return cls(ids for ids in groups.values() if len(ids) > 1)

    def split(self, *groups: str | None) -> None:
        """From now on, the members of these groups count by their ids."""
        for group in self.members.keys() & groups:
            self.is_broken |= group in self.used
            for id in self.members.pop(group):
                del self.group_of[id]

    def split_all(self) -> None:
        self.split(*self.members)

    def may_swap(self, first: str, second: str) -> bool:
        """Whether an exchange of ids could reverse these two, which are in the order of their ids."""
        return bool(self._range(first)[1] > self._range(second)[0])

    def unlike(self, rows: Iterable[Row]) -> Iterator[str]:
        """The groups whose members among these rows differ in more than their ids."""
        firsts: dict[str, Row] = {}
        for row in rows:
            if group := self.group_of.get(row.id):
                first = firsts.setdefault(group, row)
                if first.shape != row.shape or not same(first.own, row.own):
                    yield group

    def _range(self, id: str) -> tuple[Any, Any]:
        """The least and the greatest sort key that an exchange of ids could give to a record."""
        if (group := self.group_of.get(id)) is None:
            return order_of(id), order_of(id)
        if group not in self._ranges:
            keys = list(map(order_of, self.members[group]))
            self._ranges[group] = min(keys), max(keys)
        return self._ranges[group]


def _named_by(key: str, entry: Any) -> Iterator[str]:
    if type(entry) is Row:
        yield entry.holder
        yield from heads(key)[1:] if not entry.holder else ()
        yield from (barrier[1] for barrier in entry.shape.barriers if barrier)
        entry = [value for value in entry.own.values() if not isinstance(value, (int, str, float))]
    if key == FRIEND:
        yield entry
    elif entry:
        yield from (symbol.printed for symbol in symbols_in(entry))
