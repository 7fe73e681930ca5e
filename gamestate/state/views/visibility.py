"""Which of a world's records one player may see, and the ids that stand in for the others."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import Final, TypeAlias

from gamestate.model.records import HIDDEN
from gamestate.state.metadata import ids
from gamestate.state.queries.areas import places_under
from gamestate.state.queries.queries import find
from gamestate.state.queries.reach import OutOfReach, in_reach, out_of_reach
from gamestate.state.storage.rows import ASIDE, GAME_KEY, Row
from gamestate.state.storage.table import ARRIVAL
from gamestate.state.world import World
from symbols.syntax import cached_heads

STAND_IN: Final = f"({HIDDEN}("  # in the id of each

Verdict: TypeAlias = bool | frozenset[str]
"""Whether a record is shown, or the names of the settings that are."""


class Visibility:
    """`judge` takes the id and template of a record of one of `templates`. Each record is judged once, when needed."""

    def __init__(
        self, world: World, templates: Collection[str], judge: Callable[[str, str], Verdict]
    ) -> None:
        self.table, self.templates, self._judge = world._table, templates, judge
        self._verdicts: dict[str, Verdict] = {}
        self._shown = {"": True, ASIDE: True}
        self._stand_ins: dict[str, dict[str, str]] = {}
        self._real_ids: dict[str, str] = {}

    def verdict(self, row: Row) -> Verdict:
        """On the record itself, whatever it lies in."""
        verdict = self._verdicts.get(row.id)
        if verdict is None:
            verdict = self._judge(row.id, row.shape.template)
            if verdict is False and row.id == GAME_KEY:  # every world has this record
                verdict = frozenset()
            self._verdicts[row.id] = verdict
        return verdict

    def shows(self, key: str) -> bool:
        """Whether there is such a record, and neither it nor anything that it lies in is hidden."""
        get, known, chain = self.table.get, self._shown, []
        while key not in known:
            row = get(key)
            if row is None or self.verdict(row) is False:
                known[key] = False
            else:
                chain.append(key)
                key = row.holder or next((head for head in cached_heads(key)[1:] if _is_place(get(head))), "")
        for inner in chain:
            known[inner] = known[key]
        return known[key]

    def hides(self, key: str) -> bool:
        return self.table.get(key) is not None and not self.shows(key)

    def shows_setting(self, key: str, name: str) -> bool:
        verdict = self.shows(key) and self.verdict(self.table.row(key))
        return verdict if isinstance(verdict, bool) else name in verdict

    def hides_way(self, place: str, direction: str) -> bool:
        """Whether a place has a way in this direction whose door or barrier is a secret."""
        barrier = self.table.row(place).links().get(direction, (None, None))[1]
        return barrier is not None and self.is_secret_door(barrier[1])

    def is_secret_door(self, key: str) -> bool:
        """True if it is judged hidden, or is gone and so may have been. False if it only lies in a hidden room."""
        door = self.table.get(key)
        return door is None or self.verdict(door) is False

    def seen_id(self, key: str) -> str | None:
        """A record's id in the view: its own, its stand-in's, or None if it is absent."""
        if self.shows(key):
            return key
        row = self.table.get(key)
        return self._stand_ins_at(row.holder).get(key) if row and row.holder else None

    def seen_in_reach(self, near: dict[str, str], viewer: str) -> dict[str, str]:
        """The templates of what is in reach by id, as the viewer sees them. A secret door is not in their reach."""
        table, seen = self.table, {}
        for key, template in near.items():
            if self.shows(key):
                seen[key] = template
            elif (id := self.seen_id(key)) and in_reach(
                table, table.row(viewer), table.row(key), as_door=False
            ):
                seen[id] = HIDDEN
        return seen

    def real_id(self, key: str, viewer: str, needs_reach: bool, is_trusted: bool) -> str:
        """The record that the viewer's event means by an address. What they may not name is refused as nothing is.

        A trusted event may name a hidden thing that is in reach by its own id.
        """
        table, real = self.table, self.behind(key)
        if (row := table.get(real)) is not None:
            is_near = in_reach(table, table.row(viewer), row, as_door=real == key)
            if (is_near and is_trusted) or (
                (is_near or not needs_reach) and (real != key or self.shows(key))
            ):
                return real
        raise self.refusal(key, viewer, needs_reach)

    def refusal(self, key: str, viewer: str, needs_reach: bool) -> OutOfReach:
        return out_of_reach(self.table, key, viewer, needs_reach, self.shows)

    @cached_property
    def judged(self) -> list[Row]:
        """Every record that a rule has to judge."""
        table = self.table
        rows = {row.id: row for template in self.templates for row in table.of_template(template)}
        return list((rows | ({GAME_KEY: table.row(GAME_KEY)} if GAME_KEY in self.templates else {})).values())

    @cached_property
    def hidden(self) -> dict[str, Row]:
        """Every record that is not shown."""
        table = self.table
        found = {row.id: row for row in self.judged if self.verdict(row) is False}
        for row in [row for row in found.values() if not row.holder]:
            found |= {place.id: place for place in places_under(table, row.id)}
        pending = list(found)
        for key in pending:
            for row in list(table.holding(key)):
                if row.id not in found:
                    found[row.id] = row
                    pending.append(row.id)
        return found

    def stand_ins(self) -> dict[str, Row]:
        """The hidden record behind each stand-in's id."""
        hidden = self.hidden
        holders = {row.holder for row in hidden.values() if row.holder and row.holder not in hidden}
        return {seen: hidden[key] for holder in holders for key, seen in self._stand_ins_at(holder).items()}

    def behind(self, key: str) -> str:
        """The id of the thing that a stand-in's id means. Any other id means itself."""
        holder, found, _ = key.rpartition(STAND_IN)
        if not found:
            return key
        self._stand_ins_at(ASIDE if holder == GAME_KEY else holder)
        return self._real_ids.get(key, key)

    def _stand_ins_at(self, holder: str) -> dict[str, str]:
        """The stand-in's id for each hidden thing, numbered in order of arrival and past any id that is shown."""
        if holder not in self._stand_ins:
            table, series, number, found = self.table, ids.series_at(holder, HIDDEN), 0, {}
            keys = {key for template in self.templates for key in find(table, template, holder, None, {})}
            for row in sorted(table.rows(keys) if self.shows(holder) else (), key=ARRIVAL):
                if self.verdict(row) is False:
                    while self.shows(seen := ids.id_in(series, number := number + 1)):
                        pass
                    found[row.id], self._real_ids[seen] = seen, row.id
            self._stand_ins[holder] = found
        return self._stand_ins[holder]


def _is_place(row: Row | None) -> bool:
    return row is not None and row.shape.kind == "place"
