"""Decodes one page of a save, and checks all that can be checked without the other pages."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, compress, groupby, pairwise
from operator import lt
from typing import Annotated, Any, Literal

import msgspec

from gamestate.model.absent import ABSENT
from gamestate.model.errors import SaveError, SettingError
from gamestate.model.field_types import FieldType
from gamestate.model.msgpack_codec import decode, decoder, restored
from gamestate.model.values import MAX_INT, MIN_INT
from gamestate.saves.pages import Count, Page, Rows, decoded, invalid, split
from gamestate.state.editing.invariants import is_printed
from gamestate.state.storage.chunks import Columns, any_starts_chunk, starts_chunk
from gamestate.state.storage.rows import ASIDE, GAME_KEY, Barrier, Kind, Row, Shape, dir_rank, shape_of
from gamestate.state.storage.schema import Spec
from symbols.parser import PLAIN
from symbols.syntax import MAX_LENGTH

_rows_decoder, _ranks_decoder = decoder(Rows), decoder(tuple[Count, ...])
_columns_decoder, _values_decoder = decoder(dict[str, tuple[bytes | None, msgspec.Raw]]), decoder(list[Any])
_all_plain_addresses = re.compile(rf"(?:{PLAIN}\n)*+").fullmatch

# The holder that a kind implies. The other kinds are held by a record.
_HOLDER_OF_KIND = {"game": "", "place": "", "aside": ASIDE}
_IMPLIED_HOLDERS = {holder: holder for holder in _HOLDER_OF_KIND.values()}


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
        for name, (present, data) in decoded(self.page.columns, _columns_decoder).items():
            ids = self.ids if present is None else list(compress(self.ids, present))
            if not ids or (present is not None and len(present) != len(self.ids)):
                raise self._invalid("has a column that is empty, or has the wrong length")
            values = iter(self._values(name, ids, data))
            columns[name] = tuple(
                values if present is None else [next(values) if p else ABSENT for p in present]
            )
        for name in self._spec.required:
            if name not in columns or ABSENT in columns[name]:
                key = self.ids[columns[name].index(ABSENT) if name in columns else 0]
                raise invalid(f"{key}: {self._spec.template} needs the field {name!r}, which has no default")
        return columns

    @cached_property
    def holders(self) -> list[str]:
        header, rows, ids = self.page.header, self._rows, self.ids
        outer = self._split(header.outer)
        require_addresses([holder for holder in outer if holder != ASIDE])
        if {len(rows.shape), len(rows.holder), len(self._ranks)} != {len(ids)}:
            raise self._invalid("has a column with the wrong length")
        strays = Counter(filter((0).__gt__, rows.holder))
        if list(strays.items()) != list(zip(range(-1, -1 - len(outer), -1), header.held, strict=False)):
            raise self._invalid("does not match its header")
        holders: list[str] = []
        holder, start, last = "", "", 0
        for key, n in zip(ids, rows.holder, strict=True):
            if n != last or not key.startswith(start):  # most records have the holder of the one before
                holder = outer[~n] if n < 0 else key[:n] if not n or key[n : n + 1] == "(" else "~"
                start, last = key[: n + 1] if n > 0 else "", n
            holders.append(holder)
        self._check_kinds(holders)
        return holders

    @cached_property
    def by_holder(self) -> dict[str, list[int]]:
        """The positions of what each holds."""
        groups: dict[str, list[int]] = {}
        for holder, run in groupby(range(len(self.ids)), self.holders.__getitem__):
            groups.setdefault(holder, []).extend(run)
        return groups

    def instances(self, positions: Iterable[int]) -> list[Row]:
        """As `row`, for records that have no ways."""
        ids, shapes, shape, holders, ranks = (
            self.ids,
            self._shapes,
            self._rows.shape,
            self.holders,
            self._ranks,
        )
        return [Row(ids[at], shapes[shape[at]], (), holders[at], ranks[at]) for at in positions]

    def row(self, at: int) -> Row:
        holder, shape = self.holders[at], self._shapes[self._rows.shape[at]]
        targets: tuple[str, ...] = ()
        if shape.dirs or self._rows.targets:
            ends, starts = self._ways
            targets = tuple(map(ends.__getitem__, self._rows.targets[starts[at] : starts[at + 1]]))
        return Row(self.ids[at], shape, targets, holder, self._ranks[at])

    def release_rows(self) -> None:
        """Free what only `row` needs, once every row has been made."""
        for part in ("holders", "_rows", "_ranks", "_ways"):
            vars(self).pop(part, None)

    @cached_property
    def _rows(self) -> Rows:
        return decoded(self.page.rows, _rows_decoder)  # type: ignore[no-any-return]

    @cached_property
    def _ranks(self) -> tuple[int, ...]:
        return decoded(self.page.ranks, _ranks_decoder)  # type: ignore[no-any-return]

    @cached_property
    def _shapes(self) -> list[Shape]:
        rows = self._rows
        if max(rows.shape) >= len(rows.shapes):
            raise self._invalid("lacks a shape that it refers to")
        return [checked_shape(self.ids[0], kind, self._spec.template, *ways) for kind, *ways in rows.shapes]

    @cached_property
    def _ways(self) -> tuple[list[str], list[int]]:
        """The addresses that ways lead to, and where each record's ways start among the targets."""
        rows, sizes = self._rows, [len(shape.dirs) for shape in self._shapes]
        ends, starts = self._split(rows.ends), list(accumulate(map(sizes.__getitem__, rows.shape), initial=0))
        if len(rows.targets) != starts[-1] or max(rows.targets) >= len(ends):
            raise self._invalid("has the wrong number of ways, or lacks an address that it refers to")
        require_addresses(ends)
        return ends, starts

    def _check_kinds(self, holders: list[str]) -> None:
        ids, kinds = self.ids, list(map([shape.kind for shape in self._shapes].__getitem__, self._rows.shape))
        implied, found = list(map(_HOLDER_OF_KIND.get, kinds)), list(map(_IMPLIED_HOLDERS.get, holders))
        if implied != found or "~" in holders:
            at = next(at for at, holder in enumerate(found) if holder != implied[at] or holders[at] == "~")
            raise invalid(f"{ids[at]:.200} has a holder that does not suit its kind, {kinds[at]}")
        if kinds.count("game") != (GAME_KEY in ids) or (
            GAME_KEY in ids and kinds[ids.index(GAME_KEY)] != "game"
        ):
            raise invalid(f"{GAME_KEY} is the address of the game's own settings, and of nothing else")
        if kinds.count("place") != self.page.header.places:
            raise self._invalid("does not match its header")
        if list(map(bool, self._ranks)) != list(map(bool, holders)) or max(self._ranks) >= self._arrivals:
            raise self._invalid("has a rank that is missing, too high, or on a place")

    def _values(self, name: str, ids: Sequence[str], data: msgspec.Raw) -> Sequence[Any]:
        spec, key = self._spec, ids[0]
        try:
            spec.require_field(key, name)
            values = _simple_values(data, "Any" if spec.fields is None else spec.fields[name])
            if values is None:
                values, plain = [], decode(data, _values_decoder)
                for key, value in zip((*ids, ""), plain, strict=False):
                    value = restored(value)
                    values.append(value if spec.fields is None else spec.stored(key, name, value))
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


def _simple_values(data: msgspec.Raw, kind: FieldType) -> list[Any] | None:
    """A column, if msgspec can check all of it as it decodes it. None leaves that to the `Spec`."""
    try:
        simple = _simple_decoder(kind)
        return None if simple is None else decode(data, simple)
    except SaveError:
        return None


@lru_cache(maxsize=256)
def _simple_decoder(kind: FieldType) -> msgspec.msgpack.Decoder[Any] | None:
    annotation = _simple_type(kind)
    return None if annotation is None else decoder(list[annotation])  # type: ignore[valid-type]


def _simple_type(kind: FieldType) -> Any:
    match kind:
        case str():
            return _SIMPLE_TYPES.get(kind)
        case ("literal", *values) if values and all(type(value) is str for value in values):
            return Literal[tuple(values)]
        case ("tuple", *kinds) if None not in (parts := tuple(map(_simple_type, kinds))):
            return tuple[parts]  # type: ignore[valid-type]
    return None
