"""The world as one player may see it. Records are redacted as they are read, so a view costs only those judged."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import compress, count
from typing import Any

from msgspec.structs import replace

from gamestate.model.absent import ABSENT
from gamestate.model.changes import Change
from gamestate.model.field_types import UNDECLARED, has_any
from gamestate.model.frozen import NO_SETTINGS, FrozenList, FrozenMap
from gamestate.model.records import HIDDEN
from gamestate.model.references import cleared
from gamestate.model.values import NO_SYMBOLS, replace_symbols, same, symbols_in
from gamestate.state.changes.delta import delta_at
from gamestate.state.changes.diff import changes_between
from gamestate.state.metadata import ids
from gamestate.state.metadata.defaults import Defaults, defaults_of
from gamestate.state.storage.base import Base, Members
from gamestate.state.storage.chunks import Chunk, Chunks, LazyChunk, between
from gamestate.state.storage.rows import (
    BASES,
    CLOCK,
    COUNTER,
    DRAWS,
    END,
    FIELDS,
    FRIEND,
    GAME_KEY,
    METADATA,
    RETIRED,
    SEED,
    TEMPLATE,
    VERSION,
    Row,
    shape_of,
)
from gamestate.state.storage.schema import PARTIAL, Schema, is_schema_key
from gamestate.state.storage.table import Table
from gamestate.state.storage.versions import changed_entries
from gamestate.state.views.visibility import Visibility
from gamestate.state.world import World
from symbols.series import Series, series_of
from symbols.symbol import unchecked


def redacted(visibility: Visibility) -> World:
    base = RedactedBase(visibility)
    table = Table.on(base, base.chunks(), visibility.table.arrivals)
    table.classes().update(visibility.table.classes())
    return World(table)


def changes_seen(before: World, after: World) -> list[Change]:
    """As `diff` of two views, without their counters. It redacts only the records that may differ."""
    a, b = before._table, after._table
    old, new = a.layer.base, b.layer.base
    assert isinstance(old, RedactedBase) and isinstance(new, RedactedBase)
    return list(changes_between(a, b, delta_at(a, b, old.may_differ(new))))


class RedactedBase(Base):
    """`metadata` lacks the counters, which are worked out from the ids that are shown."""

    def __init__(self, visibility: Visibility) -> None:
        super().__init__()
        self._source = source = visibility.table
        self._has_secrets, self._hidden = bool(visibility.templates), visibility.hidden
        self._is_secret_door = visibility.is_secret_door
        verdicts = (
            (row.id, visibility.verdict(row)) for row in visibility.judged if row.id not in self._hidden
        )
        self._shown_settings = {key: names for key, names in verdicts if not isinstance(names, bool)}
        self._stand_ins = {
            key: Row(key, shape_of(row.shape.kind, HIDDEN), (), row.holder, row.sequence)
            for key, row in visibility.stand_ins().items()
        }
        self._stand_in_keys = sorted(self._stand_ins)
        self._withheld: dict[str, dict[str, Any]] = {}
        metadata = self._metadata(self._allowed_defaults(visibility.judged))
        self._seen_schema = Schema({key: value for key, value in metadata.items() if is_schema_key(key)})
        self.entries, self.metadata = metadata | self._stand_ins, sorted(metadata)
        self.firsts = (METADATA, COUNTER, COUNTER + END)
        places, instances = source.counts()
        hidden_places = sum(not row.holder for row in self._hidden.values())
        self.places = places - hidden_places
        self.instances = instances - (len(self._hidden) - hidden_places) + len(self._stand_ins)

    def chunks(self) -> dict[str, Chunks]:
        """The view's settings. It shares those that it need not change."""
        source, changed = self._source, dict[str, dict[str, Any]]()
        for key, row in self._hidden.items():
            changed.setdefault(row.shape.template, {})[key] = None
        for key, names in self._shown_settings.items():
            row = source.row(key)
            own = self._withheld_defaults(row.shape.template) | source.own(row)
            changed.setdefault(row.shape.template, {})[key] = {n: v for n, v in own.items() if n in names}
        found = dict(source.settle())
        for key in self._stand_ins:
            changed.setdefault(HIDDEN, {})[key] = NO_SETTINGS
        for template, records in changed.items():
            found[template] = (found.get(template) or Chunks([], [], 0)).with_records(records)
        return {
            template: self._redacted_chunks(template, each) for template, each in found.items() if each.size
        }

    def may_differ(self, other: "RedactedBase") -> set[str]:
        """The keys, apart from counters, that may read otherwise in another view."""
        written = changed_entries(self._source, other._source)
        keys = {key for key, _, _ in written if key < METADATA}
        keys.update(self.metadata, other.metadata, self._stand_ins, other._stand_ins)
        keys.update(key for key, _ in self._shown_settings.items() ^ other._shown_settings.items())
        for template, chunks in self._source.settle().items():
            if not same(*(FrozenMap(view._withheld_defaults(template)) for view in (self, other))):
                keys.update(key for chunk in chunks.items for key in chunk.ids)
        keys |= (turned := self._hidden.keys() ^ other._hidden.keys())
        if (
            turned
            or any(
                old is None or new is None or key.startswith((COUNTER, RETIRED)) for key, old, new in written
            )
            or any(self._is_secret_door(key) != other._is_secret_door(key) for key in self._hidden)
        ):
            keys.update(self._naming_any_but(self._shown_keys() & other._shown_keys()))
        return keys

    def _shown_keys(self) -> set[str]:
        return {key for key, entry in self._source.whole().items() if entry} - self._hidden.keys()

    def _naming_any_but(self, keys: set[str]) -> Iterator[str]:
        """The records whose ways or own settings have any other address."""
        for row in self._source.whole().values():
            if type(row) is Row and row.targets:
                doors = [barrier[1] for barrier in row.shape.barriers if barrier]
                if not (keys.issuperset(row.targets) and keys.issuperset(doors)):
                    yield row.id
        for chunk in (chunk for chunks in self._source.settle().values() for chunk in chunks.items):
            for column in chunk.columns.values():
                if not NO_SYMBOLS.issuperset(map(type, column)):
                    named = ({symbol.printed for symbol in symbols_in(value)} for value in column)
                    yield from compress(chunk.ids, (not each <= keys for each in named))

    def fetch(self, key: str) -> Any:
        if key.startswith(COUNTER):
            series = ids.series_counted(key)
            return _counter(self._numbers(self._keys(series[0], series[0] + END)).get(series, ()))
        row = None if key >= METADATA or key in self._hidden else self._source.get(key)
        return row and self.entries.setdefault(key, self._redacted(row))

    def page(self, number: int) -> Sequence[str]:
        low, high = self.firsts[number], (*self.firsts[number + 1 : number + 2], END)[0]
        if low == COUNTER:
            return sorted(self._counters)
        return list(between(self.metadata, low, high))

    def whole(self) -> dict[str, Any]:
        return self._whole

    def held_by(self, holder: str) -> Members:
        stand_ins = between(self._stand_in_keys, *_span(ids.series_at(holder, HIDDEN)[0]))
        return self._members(
            self._source.holding(holder), [k for k in stand_ins if self.get(k).holder == holder]
        )

    @cached_property
    def _all_keys(self) -> list[str]:
        return self._keys("", METADATA)

    @cached_property
    def _whole(self) -> dict[str, Any]:
        return {key: self.get(key) for key in (*self._all_keys, *self.metadata)} | self._counters

    @cached_property
    def _counters(self) -> dict[str, Any]:
        numbers = self._numbers(self._all_keys).items()
        return {ids.counter_key(series): entry for series, used in numbers if (entry := _counter(used))}

    def _metadata(self, allowed: dict[str, set[str]]) -> dict[str, Any]:
        source = self._source
        metadata = {VERSION: source.get(VERSION), CLOCK: source.get(CLOCK), SEED: 0, DRAWS: 0}
        if (friend := source.friend()) and friend not in self._hidden:
            metadata[FRIEND] = friend
        # A template is defined at its first use, so one that nothing shown has could tell what is hidden.
        schema = source.schema
        kept = {
            name
            for template in schema.names()
            if self._is_known(template)
            for name in schema[template].lineage
        }
        for name in kept:
            if (fields := schema.metadata.get(FIELDS + name)) is not None:
                # A field that a step has changed lists the members of enums that any record holds.
                metadata[FIELDS + name] = FrozenMap(
                    {n: UNDECLARED if kind[0] == UNDECLARED else kind for n, kind in fields.items()}
                )
            if name in schema.bases:
                metadata[BASES + name] = schema.bases[name]
            if TEMPLATE + name in schema.metadata:
                defaults = _sources(schema, name).showing(allowed.get(name))
                if schema.references:  # as `Remove` would leave them
                    given = defaults.merged().items()
                    lost = {n: new for n, old in given if (new := self._cleared(name, n, old)) is not old}
                    defaults = replace(defaults, played={**defaults.played, **lost})
                entries = defaults.entries(name, fields is not None).items()
                metadata |= {
                    key: self._without_references(value) for key, value in entries if value is not None
                }
        # A `Ref` may name `hidden` only in a world that has this template.
        if self._stand_ins or (self._has_secrets and any(schema[name].references for name in kept)):
            metadata = {key: value for key, value in metadata.items() if key.partition(":")[2] != HIDDEN}
            metadata[TEMPLATE + HIDDEN] = NO_SETTINGS
        return metadata | ({TEMPLATE + PARTIAL: NO_SETTINGS} if self._shown_settings else {})

    def _allowed_defaults(self, judged: Iterable[Row]) -> dict[str, set[str]]:
        """For each template: the defaults that a shown record reads, and that none hides."""
        schema, read, shown = self._source.schema, dict[str, set[str]](), dict[str, frozenset[str]]()
        samples = (row for name in schema.names() if self._has_secrets for row in self._readers(name))
        for template, own, names in {
            (row.shape.template, frozenset(self._source.own(row)), self._shown_settings.get(row.id))
            for row in (*judged, *samples)
            if row.id not in self._hidden
        }:
            taken = set(own)
            for name in schema[template].lineage:
                given = set(schema.metadata.get(TEMPLATE + name, ())) - taken
                read.setdefault(name, set()).update(given)
                taken |= given
                if names is not None:
                    shown[name] = shown.get(name, names) & names
        return {name: given & shown.get(name, given) for name, given in read.items()}

    def _readers(self, template: str) -> Iterator[Row]:
        """Enough of a template's shown records to tell which defaults from rows and play are read."""
        source = self._source
        sources = [_sources(source.schema, name) for name in source.schema[template].lineage]
        unread = {name for each in sources for name in (*each.row, *each.played)}
        for row in source.with_template(template):
            if row.id not in self._hidden:
                yield row
                if not (unread := unread.intersection(source.own(row))):
                    return

    def _is_known(self, template: str) -> bool:
        if not self._has_secrets or template in (GAME_KEY, PARTIAL):
            return True
        return any(row.id not in self._hidden for row in self._source.with_template(template))

    def _redacted(self, row: Row) -> Row:
        if not (self._has_secrets and row.targets):
            return row
        links = row.links().items()
        return row.with_links(
            {
                direction: (self._seen(to), barrier and (barrier[0], self._seen(barrier[1])))
                for direction, (to, barrier) in links
                if not (barrier and self._is_secret_door(barrier[1]))
            }
        )

    def _redacted_chunks(self, template: str, chunks: Chunks) -> Chunks:
        fields, withheld = self._source.schema[template].fields, self._withheld_defaults(template)
        may_refer = fields is None or any(
            has_any(kind, "Symbol", "Any", "undeclared") for kind in fields.values()
        )
        if not (self._has_secrets and (may_refer or withheld)):
            return chunks
        items: list[Chunk] = [
            LazyChunk(partial(self._redacted_part, template, chunk, withheld)) for chunk in chunks.items
        ]
        seen = Chunks(chunks.firsts, items, chunks.size)
        seen.source = None if withheld or self._source.schema[template].references else chunks
        return seen

    def _redacted_part(self, template: str, chunk: Chunk, withheld: dict[str, Any], part: str) -> Any:
        if part == "ids":
            return chunk.ids
        columns = chunk.columns.copy()
        for name in columns.keys() & self._source.schema[template].references:
            columns[name] = tuple([self._cleared(template, name, value) for value in columns[name]])
        columns = {name: self._without_references(column) for name, column in columns.items()}
        for name, default in withheld.items():
            pairs = zip(chunk.ids, columns.get(name) or chunk.column(name), strict=True)
            column = tuple(
                default if v is ABSENT and key not in self._shown_settings else v for key, v in pairs
            )
            columns |= {name: column} if any(value is not ABSENT for value in column) else {}
        return columns

    def _withheld_defaults(self, template: str) -> dict[str, Any]:
        """Those that the view's template lacks. A record that shows one has it as its own."""
        if template not in self._withheld:
            seen = self._seen_schema[template].defaults
            real = {
                n: self._without_references(self._cleared(template, n, v))
                for n, v in self._source.defaults(template).items()
            }
            self._withheld[template] = {n: v for n, v in real.items() if not same(v, seen.get(n, ABSENT))}
        return self._withheld[template]

    def _cleared(self, template: str, name: str, value: Any) -> Any:
        """A `Ref` to a hidden record reads as if that had been removed, so that its removal does not show."""
        kind = self._source.schema[template].references.get(name)
        return value if kind is None else cleared(kind, value, self._hidden.__contains__)

    def _without_references(self, value: Any) -> Any:
        if not self._has_secrets:
            return value
        return replace_symbols(value, lambda symbol: unchecked(self._seen(symbol.printed)), drops_keys=True)

    def _seen(self, key: str) -> str:
        """`hidden` for the address of a hidden record, or of a removed one, which may have been hidden."""
        is_removed = self._source.get(key) is None and ids.is_spent(self._source, key)
        return HIDDEN if is_removed or key in self._hidden else key

    def _keys(self, low: str, high: str) -> list[str]:
        shown = [key for key in self._source.keys(low, high) if key not in self._hidden]
        return sorted([*shown, *between(self._stand_in_keys, low, high)])

    def _members(self, rows: Iterable[Row], stand_ins: Iterable[str]) -> Members:
        keys = [*(row.id for row in rows if row.id not in self._hidden), *stand_ins]
        return len(keys), keys

    @staticmethod
    def _numbers(keys: Iterable[str]) -> dict[Series, set[int]]:
        found: dict[Series, set[int]] = {}
        for series, number in filter(None, map(series_of, keys)):
            found.setdefault(series, set()).add(number)
        return found


def _span(start: str) -> tuple[str, str]:
    return start, start + END


def _counter(numbers: Collection[int]) -> Any:
    """The counter of a series in which only these numbers have ever been made."""
    highest, spent = max(numbers, default=0), next(n for n in count() if n + 1 not in numbers)
    return None if spent == highest <= ids.SHORT_RUN else FrozenList((highest, spent))


def _sources(schema: Schema, template: str) -> Defaults:
    """What an upgrade step has given is kept as secret as a row, until the class gives the field its own default."""
    found, fields = defaults_of(schema.metadata, template), schema[template].fields or {}
    given = {name: value for name, value in found.of_class.items() if fields.get(name) == UNDECLARED}
    of_class = {name: value for name, value in found.of_class.items() if name not in given}
    return Defaults(of_class, {**given, **found.row}, found.played)
