"""Decodes one page of a save, and checks all that can be checked without the other pages."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, compress, pairwise
from operator import lt
from typing import Annotated, Any, Literal

import msgspec
from msgspec.structs import replace

from gamestate.model.errors import SaveError, SettingError
from gamestate.model.field_types import FieldType
from gamestate.model.maps import NO_SETTINGS
from gamestate.model.msgpack_codec import decode, decoder, restored
from gamestate.model.values import MAX_INT, MIN_INT
from gamestate.saves.pages import (
    Body,
    Content,
    Count,
    Layout,
    content_decoder,
    decoded,
    header_of,
    invalid,
    packed,
    page_starts,
    positions_by_layout,
    split,
)
from gamestate.state.invariants import is_printed
from gamestate.state.rows import ASIDE, GAME_KEY, METADATA, TEMPLATE, Row, Shape, dir_rank, shape_of
from gamestate.state.schema import Schema, Spec
from symbols.parser import PLAIN
from symbols.syntax import MAX_LENGTH

_ranks_decoder, _values_decoder = decoder(tuple[Count, ...]), decoder(list[list[Any]])
_all_plain_addresses = re.compile(rf"(?:{PLAIN}\n)*+").fullmatch

# The holder that a kind implies. The other kinds are held by a record.
_HOLDER_OF_KIND = {"game": "", "place": "", "aside": ASIDE}
_IMPLIED_HOLDERS = {holder: holder for holder in _HOLDER_OF_KIND.values()}


class Page:
    """Its records are known by their position. Each one's settings are checked when its row is made."""

    def __init__(self, body: Body, number: int, schema: Schema, shapes: dict[Layout, Shape]) -> None:
        """`shapes` holds the layouts that have been checked, and gains those of this page."""
        header, self._schema = body.headers[number], schema
        self._label = f"the page of {header.first!r:.200}"
        self._content: Content = decoded(body.pages[number], content_decoder)
        self.ranks: tuple[int, ...] = decoded(body.ranks[number], _ranks_decoder)
        content = self._content
        ids, outer, others = (
            self._split(text, header.prefix) for text in (content.ids, header.outer, content.others)
        )
        self.ids, self._addresses = tuple(ids), [*ids, *outer, *others, ""]  # a holder of -1 gives the last
        self._sizes = Counter(content.layout)
        self._check_ids(body, number)
        self._check_columns()
        self._check_references(len(outer))
        _require_addresses(ids + others + [holder for holder in outer if holder != ASIDE])
        self.header = header_of(ids, content.layouts, self._sizes.values(), outer, content.holder)
        if self.header != header:
            raise invalid(f"{self._label} does not match its header")
        if not all(layout in shapes for layout in content.layouts):
            for layout, users in zip(content.layouts, self._by_layout.values(), strict=True):
                if layout not in shapes:
                    shapes[layout] = _checked_shape(layout, users[0], schema)
        self._shapes = [shapes[layout] for layout in content.layouts]
        self.holders = tuple(map(self._addresses.__getitem__, content.holder))
        self._check_kinds(body.arrivals)
        self._values: dict[int, list[Any]] = {}

    def shape(self, at: int) -> Shape:
        return self._shapes[self._content.layout[at]]

    def row(self, at: int) -> Row:
        key, number = self.ids[at], self._content.layout[at]
        shape, names = self._shapes[number], self._content.layouts[number].names
        own = dict(zip(names, self._checked_values(number, self._positions[at], key), strict=True))
        targets: tuple[str, ...] = ()
        if shape.dirs:
            positions = self._content.targets[self._target_starts[at] : self._target_starts[at + 1]]
            targets = tuple(map(self._addresses.__getitem__, positions))
        return Row(key, shape, own or NO_SETTINGS, targets, self.holders[at], self.ranks[at])

    @cached_property
    def by_holder(self) -> dict[str, list[str]]:
        return self._grouped(self.holders)

    @cached_property
    def by_template(self) -> dict[str, list[str]]:
        return self._grouped([self._shapes[number].template for number in self._content.layout])

    def of_kind(self, kind: str) -> Iterable[str]:
        is_wanted = [shape.kind == kind for shape in self._shapes]
        return compress(self.ids, map(is_wanted.__getitem__, self._content.layout)) if any(is_wanted) else ()

    def encoded(self) -> msgspec.Raw:
        """The bytes that the writer gives for these records, whose settings are all checked on the way."""
        values = []
        for number in self._sizes:
            found = self._values_of(number)
            if type(found[0]) is list:
                keys = self._by_layout[number]
                found = [self._checked_values(number, position, key) for position, key in enumerate(keys)]
            values.append(packed(found))
        return packed(replace(self._content, values=tuple(values)))

    def _grouped(self, column: Sequence[Any]) -> dict[Any, list[str]]:
        groups: dict[Any, list[str]] = {}
        for key, value in zip(self.ids, column, strict=True):
            groups.setdefault(value, []).append(key)
        return groups

    @cached_property
    def _by_layout(self) -> dict[int, list[str]]:
        return self._grouped(self._content.layout)

    @cached_property
    def _positions(self) -> list[int]:
        return positions_by_layout(self._content)

    @cached_property
    def _target_starts(self) -> list[int]:
        ways = [len(shape.dirs) for shape in self._shapes]
        return list(accumulate(map(ways.__getitem__, self._content.layout), initial=0))

    def _values_of(self, number: int) -> list[Any]:
        """The values of each record of a layout: a tuple if they have been checked, and otherwise a list."""
        if number not in self._values:
            layout, data = self._content.layouts[number], self._content.values[number]
            spec = self._schema[layout.template]
            values = _simple_values(data, spec, layout.names) or decoded(data, _values_decoder)
            if len(values) != self._sizes[number] or set(map(len, values)) != {len(layout.names)}:
                raise invalid(f"{self._label} has the wrong number of values")
            self._values[number] = values
        return self._values[number]

    def _checked_values(self, number: int, position: int, key: str) -> tuple[Any, ...]:
        values, layout = self._values_of(number)[position], self._content.layouts[number]
        if type(values) is tuple:
            return values
        spec = self._schema[layout.template]
        try:
            own = {name: restored(value) for name, value in zip(layout.names, values, strict=True)}
            return tuple((own if spec.fields is None else spec.own_settings(key, own)).values())
        except SaveError as error:
            raise invalid(f"{key}: {error}") from None
        except SettingError as error:
            raise invalid(error) from None

    def _split(self, text: str, prefix: str) -> list[str]:
        if text[:1] not in ("", "\t", "\n") or "\n" + prefix in text:
            raise invalid(f"{self._label} has an address that lacks its separator, or repeats the prefix")
        return split(text, prefix)

    def _check_ids(self, body: Body, number: int) -> None:
        bounded = [*self.ids, body.headers[number + 1].first if number + 1 < len(body.headers) else METADATA]
        if not is_ascending(bounded):
            twice = next(b for a, b in pairwise(bounded) if a >= b)
            raise invalid(f"the id {twice!r:.200} is there twice, or out of order")
        starts = list(page_starts(self.ids))
        if not (starts == [0] or (self.ids and not starts and number == 0)):
            raise invalid(f"{self._label} starts or ends at the wrong id")

    def _check_columns(self) -> None:
        content, used = self._content, len(self._content.layouts)
        if (
            list(self._sizes) != list(range(used))
            or not len(set(content.layouts)) == len(content.values) == used
        ):
            raise invalid(f"{self._label} has a layout that is missing, unused, repeated or out of order")
        ways = sum([len(content.layouts[at].dirs) * size for at, size in self._sizes.items()])
        lengths = {len(self.ids), len(content.layout), len(content.holder), len(self.ranks)}
        if len(lengths) > 1 or len(content.targets) != ways:
            raise invalid(f"a column of {self._label} has the wrong length")

    def _check_references(self, outer: int) -> None:
        """Each address that is no id is listed once, in order of first use. ASIDE is only a holder."""
        content, addresses, start = self._content, self._addresses, len(self.ids)
        used = [at for at in dict.fromkeys(content.holder + content.targets) if at >= start]
        if (
            used != list(range(start, len(addresses) - 1))
            or max(start - 1, *content.holder) != start + outer - 1
            or len(set(addresses)) < len(addresses)
            or (ASIDE in addresses and addresses.index(ASIDE) in content.targets)
        ):
            raise invalid(f"{self._label} has an address that is missing, unused, repeated or out of order")

    def _check_kinds(self, arrivals: int) -> None:
        by_layout = [_HOLDER_OF_KIND.get(shape.kind) for shape in self._shapes]
        implied = list(map(by_layout.__getitem__, self._content.layout))
        if implied != (found := list(map(_IMPLIED_HOLDERS.get, self.holders))):
            at = next(at for at, holder in enumerate(found) if holder != implied[at])
            raise invalid(
                f"{self.ids[at]:.200} has a holder that does not suit its kind, {self.shape(at).kind}"
            )
        if list(self.of_kind("game")) != ([GAME_KEY] if GAME_KEY in self.ids else []):
            raise invalid(f"{GAME_KEY} is the address of the game's own settings, and of nothing else")
        if list(map(bool, self.ranks)) != list(map(bool, self.holders)) or max(self.ranks) >= arrivals:
            raise invalid(f"{self._label} has a rank that is missing, too high, or on a place")


def is_ascending(items: Sequence[Any]) -> bool:
    return all(map(lt, items, items[1:]))


def _checked_shape(layout: Layout, user: str, schema: Schema) -> Shape:
    template, dirs = layout.template, layout.dirs
    if not (template == GAME_KEY if layout.kind == "game" else TEMPLATE + template in schema.metadata):
        raise invalid(f"{user:.200} has the template {template!r:.200}, which is not defined")
    if not (is_ascending(layout.names) and is_ascending(list(map(dir_rank, dirs)))):
        raise invalid(f"{user:.200} has a setting or a way that is repeated or out of order")
    if len(layout.barriers) != len(dirs) or (dirs and layout.kind != "place"):
        raise invalid(f"{user:.200} has ways and is no place, or has the wrong number of barriers")
    if any(layout.barriers):
        _require_addresses([barrier[1] for barrier in layout.barriers if barrier])
    try:
        for name in layout.names:
            schema[template].require_field(user, name)
        schema[template].require_complete(user, layout.names)
    except SettingError as error:
        raise invalid(error) from None
    return shape_of(layout.kind, template, dirs, layout.barriers)


def _require_addresses(texts: Collection[str]) -> None:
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


def _simple_values(data: msgspec.Raw, spec: Spec, names: tuple[str, ...]) -> list[tuple[Any, ...]] | None:
    """A layout's values, if msgspec can check them all as it decodes them. None leaves that to the `Spec`."""
    try:
        kinds = ["Any" if spec.fields is None else spec.fields[name] for name in names]
        simple = _simple_decoder(("tuple", *kinds))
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
