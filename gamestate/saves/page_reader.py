"""Decodes one page of a save, and checks all that can be checked without the other pages."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain, compress, pairwise, repeat
from operator import lt
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from gamestate.model.absent import ABSENT
from gamestate.model.errors import SaveError, SettingError
from gamestate.model.field_types import FieldType
from gamestate.model.msgpack_codec import decode, decoder, pack, restored, unpack
from gamestate.model.values import MAX_INT, MIN_INT
from gamestate.saves.pages import Count, Page, Rows, decoded, invalid, split
from gamestate.state.editing.invariants import is_printed
from gamestate.state.storage.chunks import Columns, any_starts_chunk, starts_chunk
from gamestate.state.storage.rows import ASIDE, GAME_KEY, Barrier, Kind, Row, Shape, dir_rank, shape_of
from gamestate.state.storage.schema import Spec
from symbols.parser import PLAIN
from symbols.syntax import MAX_LENGTH

_rows_decoder, _ranks_decoder = decoder(Rows), decoder(tuple[Count, ...])
_columns_decoder = decoder(dict[str, tuple[bytes | None, msgspec.Raw]])
_encoded_decoder = decoder(list[msgspec.Raw])
_all_plain_addresses = re.compile(rf"(?:{PLAIN}\n)*+").fullmatch


class _Checked(NamedTuple):
    """The parts of a page that its rows are made from."""

    shapes: list[Shape]
    shape: tuple[int, ...]
    holder: tuple[int, ...]
    outer: list[str]
    ranks: tuple[int, ...]


class PageReader:
    """Each part is read when it is first needed. `end` is above its ids, and `arrivals` above its ranks."""

    def __init__(self, page: Page, spec: Spec, is_first: bool, end: str, arrivals: int) -> None:
        self.page, self._spec, self._is_first, self._end, self._arrivals = page, spec, is_first, end, arrivals

    @cached_property
    def ids(self) -> tuple[str, ...]:
        header, ids = self.page.header, self._split(self._rows.ids)
        if not is_ascending(bounded := [*ids, self._end]):
            twice = next(b for a, b in pairwise(bounded) if a >= b)
            raise invalid(f"the id {twice!r:.200} is there twice, or out of order")
        if ids[:1] != [header.first] or len(ids) != header.size:
            raise self._invalid("does not match its header")
        if any_starts_chunk(ids[1:]) or not (self._is_first or starts_chunk(ids[0])):
            raise self._invalid("starts or ends at the wrong id")
        require_addresses(ids)
        return tuple(ids)

    @cached_property
    def columns(self) -> Columns:
        columns: Columns = {}
        stored = decoded(self.page.columns, _columns_decoder)
        for name, (present, data) in stored.items():
            ids = self.ids if present is None else list(compress(self.ids, present))
            if not ids or (present is not None and len(present) != len(self.ids)):
                raise self._invalid("has a column that is empty, or has the wrong length")
            columns[name] = self._values(name, ids, data)
            if present is not None:
                values = iter(columns[name])
                columns[name] = tuple([next(values) if has_one else ABSENT for has_one in present])
        for name in self._spec.required:
            if name not in columns or 0 in (stored[name][0] or b""):
                key = self.ids[columns[name].index(ABSENT) if name in columns else 0]
                raise invalid(f"{key}: {self._spec.template} needs the field {name!r}, which has no default")
        return columns

    def held_by(self, holder: str) -> list[int]:
        """The positions of what a holder holds."""
        ids, strays = self.ids, self._strays.get(holder, []) if self.page.header.outer else []
        span = range(bisect_left(ids, holder + "("), bisect_left(ids, holder + ")"))
        codes, length = self._checked.holder if span else (), len(holder)
        return [at for at in span if codes[at] == length] + strays

    def rows(self, positions: Iterable[int]) -> list[Row]:
        ids, (shapes, shape, codes, outer, ranks), found = self.ids, self._checked, []
        ends, starts = self._ways
        holder = ""
        for at in positions:
            key, code = ids[at], codes[at]
            if code > 0 and key[code : code + 1] != "(":
                raise _unsuited(key, shapes[shape[at]].kind)
            if code != len(holder) or not key.startswith(holder):  # most have that of the one before
                holder = outer[~code] if code < 0 else key[:code]
            targets = ends[starts[at] : starts[at + 1]] if ends else ()
            found.append(Row(key, shapes[shape[at]], targets, holder, ranks[at]))
        return found

    def release_rows(self) -> None:
        """Free what only `rows` needs, once every row has been made."""
        for part in ("_rows", "_checked", "_ways"):
            vars(self).pop(part, None)

    @cached_property
    def _rows(self) -> Rows:
        return decoded(self.page.rows, _rows_decoder)  # type: ignore[no-any-return]

    @cached_property
    def _checked(self) -> _Checked:
        header, rows, ids = self.page.header, self._rows, self.ids
        ranks, outer = decoded(self.page.ranks, _ranks_decoder), self._split(header.outer)
        require_addresses([holder for holder in outer if holder != ASIDE])
        if not len(rows.shape) == len(rows.holder) == len(ranks) == len(ids):
            raise self._invalid("has a column with the wrong length")
        shapes = [checked_shape(ids[0], kind, header.template, *ways) for kind, *ways in rows.shapes]
        # Few of these differ, so checking each once costs little.
        cases = list(zip(rows.shape, rows.holder, map(bool, ranks), strict=True))
        for case in sorted(set(cases)):
            number, code, has_rank = case
            if number >= len(shapes):
                raise self._invalid("lacks a shape that it refers to")
            if code < -len(outer):
                raise self._invalid("does not match its header")
            kind, is_aside = shapes[number].kind, code < 0 and outer[~code] == ASIDE
            if (code == 0, is_aside) != (kind in ("game", "place"), kind == "aside"):
                raise _unsuited(ids[cases.index(case)], kind)
            if has_rank != bool(code):
                raise self._invalid("has a rank that is missing, or on a place")
        if max(ranks) >= self._arrivals:
            raise self._invalid("has a rank that is too high")
        self._check_kinds(shapes)
        return _Checked(shapes, rows.shape, rows.holder, outer, ranks)

    @cached_property
    def _strays(self) -> dict[str, list[int]]:
        """The positions of what each outer holder holds."""
        found: dict[str, list[int]] = {}
        outer = self._checked.outer
        for at, code in enumerate(self._checked.holder):
            if code < 0:
                found.setdefault(outer[~code], []).append(at)
        return found

    @cached_property
    def _ways(self) -> tuple[tuple[str, ...], list[int]]:
        """Where all the ways lead, and where each record's start among those."""
        rows, sizes = self._rows, [len(shape.dirs) for shape in self._checked.shapes]
        if not (any(sizes) or rows.targets):
            return (), []
        ends, starts = self._split(rows.ends), list(accumulate(map(sizes.__getitem__, rows.shape), initial=0))
        if len(rows.targets) != starts[-1] or max(rows.targets, default=-1) >= len(ends):
            raise self._invalid("has the wrong number of ways, or lacks an address that it refers to")
        require_addresses(ends)
        return tuple(map(ends.__getitem__, rows.targets)), starts

    def _check_kinds(self, shapes: list[Shape]) -> None:
        ids, shape = self.ids, self._rows.shape
        kinds = [each.kind for each in shapes]
        if "game" in kinds or GAME_KEY in ids:
            games = [key for key, number in zip(ids, shape, strict=True) if kinds[number] == "game"]
            if games != [GAME_KEY]:
                raise invalid(f"{GAME_KEY} is the address of the game's own settings, and of nothing else")
        places = list(map(kinds.__getitem__, shape)).count("place") if "place" in kinds else 0
        if places != self.page.header.places:
            raise self._invalid("does not match its header")

    def _values(self, name: str, ids: Sequence[str], data: msgspec.Raw) -> tuple[Any, ...]:
        spec, key = self._spec, ids[0]
        try:
            spec.require_field(key, name)
            values = _simple_values(data, "Any" if spec.fields is None else spec.fields[name])
            if values is None:
                # Many records have the same value, which is checked once and then shared.
                encoded, checked = list(map(bytes, decode(data, _encoded_decoder))), {}
                users = dict(zip(encoded, chain(ids, repeat("")), strict=False))
                plain = unpack(pack(list(map(msgspec.Raw, users))))
                for (item, key), value in zip(users.items(), plain, strict=True):
                    value = restored(value)
                    checked[item] = value if spec.fields is None else spec.stored(key, name, value)
                values = tuple(map(checked.__getitem__, encoded))
        except SaveError as error:
            raise invalid(f"{key}: {error}") from None
        except SettingError as error:
            raise invalid(error) from None
        if len(values) != len(ids):
            raise self._invalid("has the wrong number of values")
        return values

    def _split(self, text: str) -> list[str]:
        if text[:1] not in ("", "\t", "\n"):
            raise self._invalid("has an address that lacks its separator")
        return split(text, self.page.header.prefix)

    def _invalid(self, fault: str) -> SaveError:
        return invalid(f"the page of {self.page.header.first!r:.200} {fault}")


def _unsuited(key: str, kind: Kind) -> SaveError:
    return invalid(f"{key:.200} has a holder that does not suit its kind, {kind}")


def is_ascending(items: Sequence[Any]) -> bool:
    return all(map(lt, items, items[1:]))


def checked_shape(user: str, kind: Kind, template: str, *ways: Any) -> Shape:
    dirs: tuple[str, ...] = ways[0]
    barriers: tuple[Barrier, ...] = ways[1]
    if not is_ascending(list(map(dir_rank, dirs))):
        raise invalid(f"{user:.200} has a way that is repeated or out of order")
    if len(barriers) != len(dirs) or (dirs and kind != "place"):
        raise invalid(f"{user:.200} has ways and is no place, or has the wrong number of barriers")
    if kind == "game" and template != GAME_KEY:
        raise invalid(f"{GAME_KEY} has the template {template!r:.200}, which is not its own")
    if any(barriers):
        require_addresses([barrier[1] for barrier in barriers if barrier])
    return shape_of(kind, template, dirs, barriers)


def require_addresses(texts: Collection[str]) -> None:
    lines = "\n".join([*texts, ""])
    is_short = len(lines) <= MAX_LENGTH or max(map(len, texts)) <= MAX_LENGTH
    if not (is_short and lines.count("\n") == len(texts) and _all_plain_addresses(lines)):
        for text in sorted(texts):
            if not is_printed(text):
                raise invalid(f"{text!r:.200} is not an address")


_Int = Annotated[int, msgspec.Meta(ge=MIN_INT, le=MAX_INT)]
_Float = Annotated[float, msgspec.Meta(gt=-(2**53), lt=2**53)]  # msgspec would round a larger int to a float
_SIMPLE_TYPES = {
    "bool": bool,
    "int": _Int,
    "float": _Float,
    "str": str,
    "Any": _Int | _Float | bool | str | None,
}


def _simple_values(data: msgspec.Raw, kind: FieldType) -> tuple[Any, ...] | None:
    """A column, if msgspec can check all of it as it decodes it. None leaves that to the `Spec`."""
    try:
        simple = _simple_decoder(kind)
        return None if simple is None else decode(data, simple)
    except SaveError:
        return None


@lru_cache(maxsize=256)
def _simple_decoder(kind: FieldType) -> msgspec.msgpack.Decoder[Any] | None:
    annotation = _simple_type(kind)
    return None if annotation is None else decoder(tuple[annotation, ...])  # type: ignore[valid-type]


def _simple_type(kind: FieldType) -> Any:
    match kind:
        case str():
            return _SIMPLE_TYPES.get(kind)
        case ("literal", *values) if values and all(type(value) is str for value in values):
            return Literal[tuple(values)]
        case ("union", inner, "None") | ("union", "None", inner) if part := _simple_type(inner):
            return part | None
        case ("tuple", *kinds) if None not in (parts := tuple(map(_simple_type, kinds))):
            return tuple[parts]  # type: ignore[valid-type]
    return None
