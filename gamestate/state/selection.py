"""The ids that a query gives, kept for as long as they are right, with what makes their objects quick to build."""

from collections.abc import Sequence
from functools import cached_property
from itertools import count
from operator import is_
from typing import Any

from gamestate.state.rows import in_order
from gamestate.state.table import MAX_READ, Table

_MAX_KEPT = 256


class Selection:
    def __init__(self, ids: Sequence[str], holds_for: Sequence[object] = ()) -> None:
        self.ids = ids
        self.holds_for = holds_for  # it is right for any version that has these very objects
        self.plan: Any = None  # how its objects were last built

    @cached_property
    def positions(self) -> dict[str, int]:
        return dict(zip(self.ids, count()))


def selection_of(table: Table, template: str, holder: str | None) -> Selection | None:
    """All the records of a template, or all those at a holder. None if that holds too many things to read."""
    family, query = table.schema.family(template), (template, holder)
    if holder is None:
        chunks = table.settle() if table.records else table.chunks
        holds_for: list[object] = [family, *[chunks[member].firsts for member in family if member in chunks]]
    elif table.holds_over(holder, MAX_READ):
        return None
    else:
        holds_for = [family, table.contents(holder)]
    found: Selection | None = table.selections.get(query)
    if (
        found is None
        or len(found.holds_for) != len(holds_for)
        or not all(map(is_, found.holds_for, holds_for))
    ):
        if holder is None:
            ids = [key for member in family if member in chunks for key in chunks[member].ids()]
        else:
            members = set(family)
            ids = [row.id for row in table.held(holder) if row.shape.template in members]
        if len(table.selections) >= _MAX_KEPT:
            table.selections.clear()
        found = table.selections[query] = Selection(in_order(ids), holds_for)
    return found
