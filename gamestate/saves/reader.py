"""The body of a save as the base of a table. Each page is decoded, and checked, when it is first used."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from operator import lt
from typing import Annotated, Any

import msgspec

from gamestate.model.errors import GameStateError, SaveError
from gamestate.model.packing import unpack
from gamestate.model.values import all_plain, freeze_fact, freeze_setting
from gamestate.saves.writer import MOST_SHARED, PAGE
from gamestate.state import invariants
from gamestate.state.base import between, matching
from gamestate.state.invariants import is_printed
from gamestate.state.rows import ASIDE, FACTS, GAME_KEY, TEMPLATE, VERSION, Row, Shape, dir_rank
from gamestate.state.settled import Settled
from gamestate.state.table import Table
from symbols.parser import PLAIN
from symbols.syntax import MAX_LENGTH

_Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
_IdPage = tuple[
    Annotated[str, msgspec.Meta(max_length=MOST_SHARED)], Annotated[list[str], msgspec.Meta(max_length=PAGE)]
]
_all_plain_ids = re.compile(rf"(?:{PLAIN} )*+").fullmatch


class _Body(msgspec.Struct, forbid_unknown_fields=True):
    facts: msgspec.Raw
    shapes: tuple[Shape, ...]
    shape: tuple[_Count, ...]
    holder: tuple[Annotated[int, msgspec.Meta(ge=-1)], ...]
    rank: tuple[_Count, ...]
    first: tuple[str, ...]
    ids: list[msgspec.Raw]
    rows: list[msgspec.Raw]


def table_of(version: int, body: memoryview) -> Table:
    base = SavedBase(version, _decode(body, _Body))
    table = Table({}, Settled.on(base), base.arrivals)
    for fault in invariants.broken(table, dict.fromkeys([*invariants.REQUIRED, *base.facts])):
        raise _unsound(fault)
    return table


class SavedBase:
    """A `Base`. Rows are known by their number, which is their position in the order of their ids' texts."""

    def __init__(self, version: int, body: _Body) -> None:
        self._body = body
        count, pages = len(body.shape), -(-len(body.shape) // PAGE)
        if {len(body.holder), len(body.rank)} != {count} or {
            len(body.first),
            len(body.ids),
            len(body.rows),
        } != {pages}:
            raise _unsound("its columns differ in length")
        uses = Counter(body.shape)
        if not count or max(uses) >= len(body.shapes) or max(body.holder) >= count:
            raise _unsound("it refers to a row or a shape that it lacks")
        if not _ascending([*body.first, FACTS]):
            raise _unsound("its pages are out of order")
        self.entries = _facts(body.facts) | {VERSION: version}
        self.facts = tuple(sorted(self.entries))
        self.size = count + len(self.facts)
        self.places = sum(times for shape, times in uses.items() if body.shapes[shape].kind == "place")
        self.instances = count - self.places - 1
        self.arrivals = max(body.rank) + 1
        self._id_pages: dict[int, tuple[str, ...]] = {}
        self._read_pages: set[int] = set()
        self._sound_shapes: set[int] = set()
        self._grounded: set[int] = set()

    def fetch(self, key: str) -> Any:
        page = bisect_right(self._body.first, key) - 1
        if page < 0 or key >= FACTS:
            return None
        if page not in self._read_pages:
            self._read(page)
        return self.entries.get(key)

    def keys(self, low: str, high: str) -> Iterator[str]:
        first = self._body.first
        pages = range(max(0, bisect_right(first, low) - 1), bisect_left(first, high)) if low < FACTS else ()
        ids = chain.from_iterable(between(self._ids(page), low, high) for page in pages)
        return chain(ids, between(self.facts, low, high))

    def whole(self) -> dict[str, Any]:
        for page in range(len(self._body.first)):
            if page not in self._read_pages:
                self._read(page)
        return self.entries

    def held_by(self, holder: str) -> Iterator[str]:
        if holder == ASIDE:
            return self._with_shapes(self._shapes_by_group.get(ASIDE, ()))
        if (self.entries.get(holder) or self.fetch(holder)) is None:
            return iter(())
        page = bisect_right(self._body.first, holder) - 1
        number = page * PAGE + bisect_left(self._ids(page), holder)
        return map(self._id, matching(self._by_holder, self._body.holder.__getitem__, number))

    def of_template(self, template: str) -> Iterator[str]:
        return self._with_shapes(self._shapes_by_group.get(template, ()))

    def _with_shapes(self, shapes: Sequence[int]) -> Iterator[str]:
        for shape in shapes:
            yield from map(self._id, matching(self._by_shape, self._body.shape.__getitem__, shape))

    @cached_property
    def _by_holder(self) -> tuple[int, ...]:
        return _sorted_by(self._body.holder)

    @cached_property
    def _by_shape(self) -> tuple[int, ...]:
        return _sorted_by(self._body.shape)

    @cached_property
    def _shapes_by_group(self) -> dict[str, list[int]]:
        groups: dict[str, list[int]] = {}
        for number, shape in enumerate(self._body.shapes):
            for group in (shape.template, ASIDE) if shape.kind == "aside" else (shape.template,):
                groups.setdefault(group, []).append(number)
        return groups

    def _id(self, number: int) -> str:
        page = number // PAGE
        return (self._id_pages.get(page) or self._ids(page))[number % PAGE]

    def _ids(self, page: int) -> tuple[str, ...]:
        if page not in self._id_pages:
            body = self._body
            start, rests = _decode(body.ids[page], _IdPage)
            ids = [start + rest for rest in rests]
            bounded = [*ids, *(body.first[page + 1 : page + 2] or [FACTS])]
            if len(ids) != min(PAGE, len(body.shape) - page * PAGE) or ids[0] != body.first[page]:
                raise _unsound(f"the page of {body.first[page]!r:.200} has the wrong ids")
            if not _ascending(bounded):
                twice = next(b for a, b in pairwise(bounded) if a >= b)
                raise _unsound(f"the id {twice!r:.200} is there twice, or out of order")
            joined = " ".join(ids)
            if (
                max(map(len, ids)) > MAX_LENGTH
                or joined.count(" ") >= len(ids)
                or not _all_plain_ids(joined + " ")
            ):
                _require_addresses(ids)
            self._id_pages[page] = tuple(ids)
        return self._id_pages[page]

    def _read(self, page: int) -> None:
        body, ids = self._body, self._ids(page)
        span = slice(page * PAGE, page * PAGE + PAGE)
        for number in set(body.shape[span]) - self._sound_shapes:
            self._check_shape(number, ids[body.shape[span].index(number)])
        shapes = list(map(body.shapes.__getitem__, body.shape[span]))
        values, tos = self._columns(page, shapes)
        plain = all_plain(values)
        rows, value_at, to_at = {}, 0, 0
        for number, (key, shape) in enumerate(zip(ids, shapes, strict=True), span.start):
            own = values[value_at : (value_at := value_at + len(shape.names))]
            if not plain:
                own = tuple(
                    _frozen(freeze_setting, key, name, value)
                    for name, value in zip(shape.names, own, strict=True)
                )
            if shape.kind == "place" and key != GAME_KEY and body.holder[number] < 0:
                rows[key] = Row(key, shape, own, tos[to_at : (to_at := to_at + len(shape.dirs))], "", 0)
            else:
                holder = self._holder(number, key, shape)
                rows[key] = Row(key, shape, own, (), holder, body.rank[number] if holder else 0)
        self.entries.update(rows)
        self._read_pages.add(page)

    def _columns(self, page: int, shapes: list[Shape]) -> tuple[tuple[Any, ...], tuple[str, ...]]:
        """The values and the ways' targets of all the rows on a page."""
        lengths = sum(len(shape.names) for shape in shapes), sum(len(shape.dirs) for shape in shapes)
        match unpack(memoryview(self._body.rows[page])):
            case (tuple() as values, tuple() as tos) if (len(values), len(tos)) == lengths:
                count = len(self._body.shape)
                _require_addresses([to for to in tos if type(to) is not int or not 0 <= to < count])
                ids = {page: self._ids(page) for page in {to // PAGE for to in tos if type(to) is int}}
                return values, tuple([ids[to // PAGE][to % PAGE] if type(to) is int else to for to in tos])
        raise _unsound(f"the page of {self._body.first[page]} has the wrong number of values or ways")

    def _holder(self, number: int, key: str, shape: Shape) -> str:
        body = self._body
        at = body.holder[number]
        if (at >= 0) != (shape.kind in ("placed", "carried")) or (shape.kind == "game") != (key == GAME_KEY):
            raise _unsound(f"{key} has a holder or an address that does not suit its kind, {shape.kind}")
        if shape.kind != "game" and not body.rank[number]:
            raise _unsound(f"{key} has no rank")
        if at < 0:
            return ASIDE if shape.kind == "aside" else ""
        holder, outer = self._id(at), body.shapes[body.shape[at]]
        if outer.kind != "place" or shape.kind != "placed":
            if fault := invariants.holder_fault(key, shape.kind, holder, outer):
                raise _unsound(fault)
            path = set()
            while at >= 0 and at not in self._grounded:
                if at in path:
                    raise _unsound(f"{self._id(at)} is inside itself")
                path.add(at)
                at = body.holder[at]
            self._grounded |= path
        return holder

    def _check_shape(self, number: int, user: str) -> None:
        shape = self._body.shapes[number]
        if not (
            shape.template == GAME_KEY if shape.kind == "game" else TEMPLATE + shape.template in self.entries
        ):
            raise _unsound(f"{user} has the template {shape.template!r:.200}, which is not defined")
        in_order = _ascending(shape.names) and _ascending(list(map(dir_rank, shape.dirs)))
        if not in_order or len(shape.gates) != len(shape.dirs) or (shape.dirs and shape.kind != "place"):
            raise _unsound(f"{user} has settings or ways that are there twice, out of order or out of place")
        _require_addresses([shape.template, *(gate[1] for gate in shape.gates if gate)])
        self._sound_shapes.add(number)


def _facts(raw: msgspec.Raw) -> dict[str, Any]:
    facts = unpack(memoryview(raw))
    if type(facts) is not dict or not all(
        type(key) is str and value is not None for key, value in facts.items()
    ):
        raise _unsound("its facts are not a map of texts to values")
    return {FACTS + key: _frozen(freeze_fact, key, value) for key, value in facts.items()}


def _frozen(freeze: Callable[..., Any], *arguments: object) -> Any:
    try:
        return freeze(*arguments)
    except GameStateError as error:
        raise _unsound(str(error)) from None


def _require_addresses(texts: Sequence[Any]) -> None:
    for text in texts:
        if not is_printed(text):
            raise _unsound(f"{text!r:.200} is not an address")


def _decode(data: memoryview | msgspec.Raw, kind: Any) -> Any:
    try:
        # msgspec allocates an array by the length that it claims, so first walk the data without allocating.
        return msgspec.msgpack.decode(msgspec.msgpack.decode(data, type=msgspec.Raw), type=kind)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise _unsound(str(error)) from None


def _ascending(items: Sequence[Any]) -> bool:
    return all(map(lt, items, items[1:]))


def _sorted_by(column: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted(range(len(column)), key=column.__getitem__))


def _unsound(fault: str) -> SaveError:
    return SaveError(f"the save is unsound: {fault}")
