"""The body of a save as the base of a table. Each page is decoded, and checked, when it is first used."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, pairwise, starmap
from operator import lt
from typing import Annotated, Any

import msgspec

from gamestate.model.errors import SaveError, SettingError
from gamestate.model.maps import NO_SETTINGS
from gamestate.model.msgpack_codec import decode, decoder, restored, unpack
from gamestate.model.values import MAX_FACT_DEPTH, all_plain
from gamestate.saves import format1
from gamestate.saves.envelope import SaveInfo
from gamestate.saves.writer import MAX_SHARED
from gamestate.state import invariants
from gamestate.state.base import PAGE, Base, Members, matching
from gamestate.state.invariants import is_printed
from gamestate.state.rows import (
    ASIDE,
    FACTS,
    GAME_KEY,
    TEMPLATE,
    VERSION,
    Gate,
    Kind,
    Row,
    Shape,
    dir_rank,
    shape_of,
)
from gamestate.state.schema import Schema, is_schema_key
from gamestate.state.table import Table
from symbols.parser import PLAIN
from symbols.syntax import MAX_LENGTH

_Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
_IdPage = tuple[
    Annotated[str, msgspec.Meta(max_length=MAX_SHARED)], Annotated[list[str], msgspec.Meta(max_length=PAGE)]
]
_all_plain_ids = re.compile(rf"(?:{PLAIN} )*+").fullmatch


class _Layout(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """A shape, with the names of its records' own settings."""

    kind: Kind
    template: str
    names: tuple[str, ...]
    dirs: tuple[str, ...]
    gates: tuple[Gate, ...]


class _Body(msgspec.Struct, forbid_unknown_fields=True):
    facts: msgspec.Raw
    shapes: tuple[_Layout, ...]
    shape: tuple[_Count, ...]
    holder: tuple[Annotated[int, msgspec.Meta(ge=-1)], ...]
    rank: tuple[_Count, ...]
    first: tuple[str, ...]
    ids: list[msgspec.Raw]
    rows: list[msgspec.Raw]


_body_decoder, _id_page_decoder = decoder(_Body), decoder(_IdPage)


def base_of(info: SaveInfo, body: memoryview) -> "SavedBase":
    return SavedBase(info, _decode(body, _body_decoder))


def checked_schema(facts: dict[str, Any]) -> Schema:
    schema = Schema({key: facts[key] for key in filter(is_schema_key, facts)})
    if fault := invariants.schema_fault(schema.facts):
        raise _unsound(fault)
    return schema


def checked_table(base: Base, arrivals: int) -> Table:
    """A table on a base that came from a file. Its facts are checked now, and its records when they are read."""
    table = Table.on(base, arrivals)
    for fault in invariants.broken(table, dict.fromkeys([*base.facts, *invariants.REQUIRED])):
        raise _unsound(fault)
    for fault in invariants.mistyped_defaults(table):
        raise _unsound(fault)
    return table


class SavedBase(Base):
    """Rows are known by their number, which is their position in the order of their ids' texts."""

    def __init__(self, info: SaveInfo, body: _Body) -> None:
        super().__init__()
        self._body = body
        self._restored: Callable[..., Any] = format1.restored if info.format == 1 else restored
        count, pages = len(body.shape), -(-len(body.shape) // PAGE)
        by_row, by_page = (body.holder, body.rank), (body.first, body.ids, body.rows)
        if set(map(len, by_row)) != {count} or set(map(len, by_page)) != {pages}:
            raise _unsound("its columns differ in length")
        uses = Counter(body.shape)
        if not count or max(uses) >= len(body.shapes) or max(body.holder) >= count:
            raise _unsound("it refers to a row or a shape that it lacks")
        if not _ascending([*body.first, FACTS]):
            raise _unsound("its pages are out of order")
        facts = _facts(body.facts, self._restored)
        if info.format == 1:
            facts = dict(starmap(format1.current_fact, facts.items()))
        self.entries = facts | {VERSION: info.version}
        self.facts = tuple(sorted(self.entries))
        self.firsts = (*body.first, *self.facts[::PAGE])
        self._schema = checked_schema(self.entries)
        self.size = count + len(self.facts)
        self.places = sum(times for shape, times in uses.items() if body.shapes[shape].kind == "place")
        self.instances = count - self.places - 1
        self.arrivals = max(body.rank) + 1
        self._id_pages: dict[int, tuple[str, ...]] = {}
        self._read_pages: set[int] = set()
        self._shapes: dict[int, Shape] = {}  # those that have been checked
        self._grounded: set[int] = set()

    def fetch(self, key: str) -> Any:
        page = bisect_right(self._body.first, key) - 1
        if page < 0 or key >= FACTS:
            return None
        if page not in self._read_pages:
            self._read(page)
        return self.entries.get(key)

    def page(self, number: int) -> Sequence[str]:
        start = (number - len(self._body.first)) * PAGE
        return self._ids(number) if start < 0 else self.facts[start : start + PAGE]

    def whole(self) -> dict[str, Any]:
        for page in range(len(self._body.first)):
            if page not in self._read_pages:
                self._read(page)
        return self.entries

    def held_by(self, holder: str) -> Members:
        if holder == ASIDE:
            return self._with_shapes(self._shapes_by_group.get(ASIDE, ()))
        if self.get(holder) is None:
            return 0, ()
        page = bisect_right(self._body.first, holder) - 1
        number = page * PAGE + bisect_left(self._ids(page), holder)
        span = matching(self._by_holder, self._body.holder.__getitem__, number)
        return len(span), (self._id(self._by_holder[at]) for at in span)

    def of_template(self, template: str) -> Members:
        return self._with_shapes(self._shapes_by_group.get(template, ()))

    def _with_shapes(self, shapes: Sequence[int]) -> Members:
        spans = [matching(self._by_shape, self._body.shape.__getitem__, shape) for shape in shapes]
        return sum(map(len, spans)), (self._id(self._by_shape[at]) for at in chain(*spans))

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
            start, rests = _decode(body.ids[page], _id_page_decoder)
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
        for number in set(body.shape[span]) - self._shapes.keys():
            self._check_shape(number, ids[body.shape[span].index(number)])
        layouts = list(map(body.shapes.__getitem__, body.shape[span]))
        values, tos = self._columns(page, layouts)
        plain = all_plain(values)
        rows, value_at, to_at = {}, 0, 0
        for number, (key, layout) in enumerate(zip(ids, layouts, strict=True), span.start):
            shape, names = self._shapes[body.shape[number]], layout.names
            given = values[value_at : (value_at := value_at + len(names))]
            own = self._settings(
                key, shape, dict(zip(names, given, strict=True)) if names else NO_SETTINGS, plain
            )
            if shape.kind == "place" and key != GAME_KEY and body.holder[number] < 0:
                rows[key] = Row(key, shape, own, tos[to_at : (to_at := to_at + len(shape.dirs))], "", 0)
            else:
                holder = self._holder(number, key, shape)
                rows[key] = Row(key, shape, own, (), holder, body.rank[number] if holder else 0)
        self.entries.update(rows)
        self._read_pages.add(page)

    def _settings(self, key: str, shape: Shape, own: dict[str, Any], is_plain: bool) -> dict[str, Any]:
        spec = self._schema[shape.template]
        try:
            if not is_plain and not all_plain(own.values()):
                own = {name: self._restored(value) for name, value in own.items()}
            return own if spec.fields is None else spec.own_settings(key, own)
        except (SaveError, SettingError) as error:
            raise _unsound(f"{key}: {error}" if isinstance(error, SaveError) else str(error)) from None

    def _columns(self, page: int, shapes: list[_Layout]) -> tuple[list[Any], tuple[str, ...]]:
        """The values and the ways' targets of all the rows on a page."""
        lengths = sum(len(shape.names) for shape in shapes), sum(len(shape.dirs) for shape in shapes)
        match unpack(memoryview(self._body.rows[page])):
            case (list() as values, list() as tos) if (len(values), len(tos)) == lengths:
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
            if fault := invariants.holder_fault(
                key, shape.kind, holder, shape_of(outer.kind, outer.template)
            ):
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
            raise _unsound(f"{user} has a repeated or unsorted setting or way, or has ways and is no place")
        _require_addresses([shape.template, *(gate[1] for gate in shape.gates if gate)])
        self._shapes[number] = shape_of(shape.kind, shape.template, shape.dirs, shape.gates)


def _facts(raw: msgspec.Raw, restore: Callable[..., Any]) -> dict[str, Any]:
    facts = unpack(raw)
    if type(facts) is not dict or not all(
        type(key) is str and value is not None for key, value in facts.items()
    ):
        raise _unsound("its facts are not a map of texts to values")
    try:
        return {FACTS + key: restore(value, MAX_FACT_DEPTH) for key, value in facts.items()}
    except SaveError as error:
        raise _unsound(str(error)) from None


def _require_addresses(texts: Sequence[Any]) -> None:
    for text in texts:
        if not is_printed(text):
            raise _unsound(f"{text!r:.200} is not an address")


def _decode(data: memoryview | msgspec.Raw, reader: Any) -> Any:
    try:
        return decode(data, reader)
    except SaveError as error:
        raise _unsound(str(error)) from None


def _ascending(items: Sequence[Any]) -> bool:
    return all(map(lt, items, items[1:]))


def _sorted_by(column: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted(range(len(column)), key=column.__getitem__))


def _unsound(fault: str) -> SaveError:
    return SaveError(f"the save is unsound: {fault}")
