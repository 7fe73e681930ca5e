"""Reading addresses back, after the player has deleted, reordered, moved and copied things in the old game."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from gamestate import ABSENT, GAME, Change, Symbol, SymbolError, World, patch
from gamestate.dressup.legacy import Json
from migrations.dressup.ids import (
    ADDRESS,
    MAX_NUMBER,
    NOT_THINGS,
    REGISTER,
    bookkeeping,
    fingerprint,
    id_in,
    series_at,
    series_of,
)
from migrations.dressup.ids.extras import Extras, read_extras
from migrations.dressup.report import Report, note

_MAX_ADDRESS = 2000
_REASONS = {
    "copy": "a thing is a copy of another, so it got a new id",
    "damaged": f"a thing's {ADDRESS} is damaged, or is not that of a thing of the last export, so it got a new id",
}


class Holding(NamedTuple):
    """A place or a person, and the old things that they hold."""

    holder: Symbol
    things: list[Json]
    kinds: list[str]


class IdReader:
    """Takes the marks out of a save, and says which id each thing has."""

    def __init__(self, holders: Iterable[Json], things: Iterable[Json], report: Report) -> None:
        self._report = report
        registers = [holder.pop(REGISTER) for holder in holders if REGISTER in holder]
        self.extras = Extras()
        self._exported: dict[str, Any] | None = None
        self._counters: dict[str, int] = {}
        self._retired: set[str] = set()
        is_whole = bool(registers) and self._read(registers[0])
        spare = (thing for copy in self.extras.copies.values() for thing in copy.things)
        self._marks = {id(thing): thing.pop(ADDRESS) for thing in chain(things, spare) if ADDRESS in thing}
        self.found = bool(self._marks or registers)
        if self.found and not is_whole:
            report.renamed.append(
                note(
                    f"{REGISTER} is missing or damaged, so the id of a thing that was removed may be used again"
                )
            )

    def holder_of(self, thing: Json) -> str:
        """Where a thing was when it was exported, if it has a mark."""
        return self._record(self._marks.get(id(thing)))[0]

    def assign(self, holdings: Sequence[Holding], taken: Collection[Symbol]) -> list[list[Symbol]]:
        """The id of each thing. `taken` are those of places, fixtures and people."""
        # A thing of the kind "house" is numbered after the tree's houses, which no counter may retire.
        reserved = dict(sorted(numbered for id in taken if (numbered := series_of(id.printed))))
        self._counters |= reserved
        ids: dict[tuple[int, int], Symbol] = {}
        lost: dict[tuple[int, int], str] = {}
        given: set[Symbol] = set()
        for _, spot, text in sorted(self._claims(holdings), key=lambda claim: claim[:2]):
            address = _address(text)
            if address is None or address in taken or not self._may_be(text, reserved):
                lost[spot] = "damaged"
            elif address in given:
                lost[spot] = "copy"
            else:
                given.add(ids.setdefault(spot, address))
                self._count(text)
        self._retired -= {id.printed for id in (*given, *taken)}
        for number, (holder, _, kinds) in enumerate(holdings):
            for index, kind in enumerate(kinds):
                if (number, index) not in ids:
                    series = series_at(holder, kind)
                    self._counters[series] = self._counters.get(series, 0) + 1
                    ids[number, index] = Symbol(id_in(series, self._counters[series]))
        for reason, what in _REASONS.items():
            if renamed := [ids[spot] for spot in sorted(lost) if lost[spot] == reason]:
                self._report.renamed.append(note(what, *renamed))
        return [[ids[number, i] for i in range(len(held.things))] for number, held in enumerate(holdings)]

    def retire(self, world: World) -> World:
        """The world in which no id of a thing that is gone can be made."""
        kept = {change.name: change.new for change in bookkeeping(world) if change.part == "counter"}
        changes = [
            Change(GAME, "retired", name, ABSENT, True) for name in sorted(self._retired) if name not in world
        ]
        for series, last in self._counters.items():
            if not all(id_in(series, number) in world for number in range(last, 0, -1)):
                changes.append(Change(GAME, "counter", series, kept.get(series, ABSENT), [last, last]))
        return patch(world, changes)

    def _read(self, register: Any) -> bool:
        """Take what is valid of a register, and tell whether all of it is."""
        if not isinstance(register, dict):
            return False
        things, counters, retired = (register.get(name) for name in ("things", "counters", "retired"))
        for series, last in counters.items() if isinstance(counters, dict) else ():
            if type(last) is int and 0 < last <= MAX_NUMBER and _is_series(series):
                self._counters[series] = last
        is_whole = isinstance(counters, dict) and len(counters) == len(self._counters)
        self._exported = things if isinstance(things, dict) else None
        for text in (*(self._exported or ()), *(retired if isinstance(retired, list) else ())):
            if _address(text):
                self._count(text)
            else:
                is_whole = False
        extras = read_extras(register)
        self.extras = extras or Extras()
        return is_whole and isinstance(things, dict) and isinstance(retired, list) and extras is not None

    def _may_be(self, id: str, reserved: Collection[str]) -> bool:
        if self._exported is not None:
            return id in self._exported
        return (series_of(id) or ("",))[0] not in reserved

    def _count(self, id: str) -> None:
        if numbered := series_of(id):
            self._counters[numbered[0]] = max(self._counters.get(numbered[0], 0), numbered[1])
        else:
            self._retired.add(id)

    def _claims(
        self, holdings: Sequence[Holding]
    ) -> Iterator[tuple[tuple[bool, bool], tuple[int, int], Any]]:
        """The id that each mark gives, after whether its thing has moved and has changed."""
        for number, (holder, things, _) in enumerate(holdings):
            for index, thing in enumerate(things):
                if id(thing) in self._marks:
                    text = self._marks[id(thing)]
                    if isinstance(text, dict) and text:
                        text = text.get(holder.printed, next(iter(text.values())))
                    place, look = self._record(text)
                    yield (place != holder.printed, look != fingerprint(thing)), (number, index), text

    def _record(self, text: object) -> tuple[str, str]:
        """A thing's holder and fingerprint when it was exported."""
        record = (self._exported or {}).get(text) if isinstance(text, str) else None
        return (str(record[0]), str(record[1])) if isinstance(record, list) and len(record) == 2 else ("", "")


def _address(text: object) -> Symbol | None:
    """The address that a text is, if it is as the exporter prints one and could be a thing's."""
    if not isinstance(text, str) or len(text) > _MAX_ADDRESS or (series_of(text) or ("", 0))[1] > MAX_NUMBER:
        return None
    try:
        address = Symbol(text)
    except SymbolError:
        return None
    return address if address.printed == text and address.kind not in NOT_THINGS else None


def _is_series(series: str) -> bool:
    return series_of(first := id_in(series, 1)) == (series, 1) and _address(first) is not None
