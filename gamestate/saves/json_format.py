"""A world as JSON that people can edit and diff, and back."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import msgspec

from gamestate.model.changes import record_to_json
from gamestate.model.errors import GameStateError, SaveError, WorldError
from gamestate.model.field_types import is_valid
from gamestate.model.json_codec import setting_from_json, setting_to_json
from gamestate.model.values import MAX_INT, freeze_fact, sorted_map
from gamestate.saves import format1
from gamestate.saves.envelope import FORMAT, SaveInfo, check_format, check_size, freeze_summary
from gamestate.saves.templates import Templates
from gamestate.saves.upgrade import Upgrades, upgrade
from gamestate.saves.writer import table_to_save
from gamestate.state import ids, invariants, timers, views
from gamestate.state.draft import Draft
from gamestate.state.effects import as_field_types, play_as
from gamestate.state.indexes import BY_TIMER
from gamestate.state.rows import (
    ASIDE,
    CLOCK,
    COUNTER,
    DRAWS,
    END,
    FIELDS,
    FRIEND,
    GAME_KEY,
    RETIRED,
    WAITING,
    Gate,
    Kind,
    Row,
    sorted_dirs,
)
from gamestate.state.table import Table
from gamestate.state.world import World
from symbols import SymbolError, parse_sym
from symbols.order import sort_key
from symbols.parser import normalize

_Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_INT)]
_Settings = dict[str, Any]


class _Strict(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelled key is an error, never a silent loss."""


class _Way(_Strict):
    to: str
    door: str | None = None
    shut: str | None = None


class _Place(_Strict):
    id: str
    template: str
    ways: dict[str, str | _Way] = {}
    settings: _Settings = {}


class _Instance(_Strict):
    id: str
    template: str
    at: str | None = None
    carried_by: str | None = None
    set_aside: bool = False
    settings: _Settings = {}


class _Counter(_Strict):
    last: str
    spent: _Count = 0


class _Waiting(_Strict):
    due: _Count
    commands: list[Any]
    actor: str | None = None
    name: str | None = None
    place: str | None = None
    unanswered: bool = False
    turn: Annotated[int, msgspec.Meta(ge=0, lt=10**9)] | None = None


class _Document(_Strict):
    gamestate: int
    version: _Count
    seed: _Count
    templates: dict[str, _Settings]
    places: list[_Place]
    instances: list[_Instance]
    summary: _Settings = {}
    draws: _Count = 0
    clock: _Count = 0
    friend: str | None = None
    game: _Settings = {}
    counters: tuple[_Counter, ...] = ()
    fields: dict[str, _Settings] = {}
    retired: tuple[str | tuple[str, _Count], ...] = ()
    waiting: tuple[_Waiting, ...] = ()


def to_json(world: World, *, summary: Mapping[str, object] | None = None) -> str:
    """The same content as a save. Instances are listed by holder, in order of arrival.

    >>> from gamestate import WorldBuilder
    >>> world = WorldBuilder().build()
    >>> from_json(to_json(world)) == world
    True
    """
    table = table_to_save(world)
    rows = [entry for entry in table.whole().values() if type(entry) is Row and entry.id != GAME_KEY]
    rows.sort(key=lambda row: (sort_key(row.holder or row.id), row.stamp))
    fields = {name: table.get(FIELDS + name) for name in table.facts(FIELDS)}
    document = {
        "gamestate": FORMAT,
        "version": world.version,
        **({"summary": _settings_to_json(freeze_summary(summary))} if summary else {}),
        "seed": world.seed,
        "draws": table.get(DRAWS),
        "clock": world.clock,
        "friend": table.get(FRIEND),
        "game": _settings_to_json(world.own_settings(GAME_KEY)),
        "templates": {name: _settings_to_json(defaults) for name, defaults in world.templates.items()},
        **({"fields": fields} if fields else {}),
        "places": [_row_to_json(row) for row in rows if not row.holder],
        "instances": [_row_to_json(row) for row in rows if row.holder],
        "counters": list(_counters_to_json(table, rows)),
        "retired": [_retired_to_json(table, name) for name in table.facts(RETIRED)],
        "waiting": [
            _waiting_to_json(WAITING + name, table.get(WAITING + name)) for name in table.facts(WAITING)
        ],
    }
    data = msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"
    check_size(len(data))
    return data.decode()


def from_json(
    text: str | bytes,
    *,
    upgrades: Upgrades | None = None,
    version: int | None = None,
    templates: Templates | None = None,
) -> World:
    """The world that `to_json` wrote, checked whole. An error gives the path of what is wrong."""
    return upgrade(read_json(text)[0], upgrades, version, templates)


def read_json(text: str | bytes) -> tuple[World, int]:
    """The world as it was written, and the format."""
    document = _parse(text)
    draft = Draft.blank(document.seed, document.version)
    draft.put(DRAWS, document.draws)
    draft.put(CLOCK, document.clock)
    _add_templates(draft, document)
    with _at("game"):
        game = draft.row(GAME_KEY)
        draft.put_settings(
            game, draft.schema[GAME_KEY].own_settings(GAME_KEY, _settings_from_json(document.game))
        )
    paths = {}
    sections: dict[str, Sequence[_Place | _Instance]] = {
        "places": document.places,
        "instances": document.instances,
    }
    for section, records in sections.items():
        for index, record in enumerate(records):
            with _at(path := f"{section}[{index}]"):
                paths[_add(draft, record)] = path
    _add_bookkeeping(draft, document)
    grounded: set[str] = set()
    for key, path in paths.items():
        with _at(path):
            draft.require(invariants.row_fault(draft, draft.row(key), grounded))
    if document.friend is not None:
        with _at("friend"):
            play_as(draft, normalize(document.friend))
    draft.settle()
    draft.written = []
    return World(draft.commit()), document.gamestate


def json_info(text: str | bytes) -> SaveInfo:
    document = _parse(text)
    with _at("summary"):
        return SaveInfo(
            document.version, freeze_summary(_settings_from_json(document.summary)), document.gamestate
        )


def _parse(text: str | bytes) -> _Document:
    if not isinstance(text, str | bytes | bytearray):
        raise SaveError(f"JSON is text, not {type(text).__name__}")
    check_size(len(text))
    try:
        data = json.loads(
            text.removeprefix("\ufeff") if isinstance(text, str) else text, object_pairs_hook=_unique
        )
    except (ValueError, RecursionError) as error:
        raise SaveError(f"the text is not sound JSON: {error}") from None
    if not isinstance(data, dict) or "gamestate" not in data:
        raise SaveError(
            'this JSON is not a gamestate save: it has no key "gamestate" at `$` (does it need migrating?)'
        )
    check_format(data["gamestate"])
    try:
        document = msgspec.convert(data, _Document)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise SaveError(f"the save is unsound: {error}") from None
    if document.gamestate == 1:
        records: list[_Place | _Instance] = [*document.places, *document.instances]
        own = [record.settings for record in records]
        for settings in (document.summary, document.game, *document.templates.values(), *own):
            settings.update({name: format1.current_json(value) for name, value in settings.items()})
        for held in document.waiting:
            held.commands = format1.current_json(held.commands)
    return document


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen: set[str] = set()
        twice = next(key for key, _ in pairs if key in seen or seen.add(key))  # type: ignore[func-returns-value]
        raise ValueError(
            f"the key {twice!r:.200} is there twice, in the object that starts {pairs[0]!r:.200}"
        )
    return members


def _add_templates(draft: Draft, document: _Document) -> None:
    names: dict[str, str] = {}
    for name in document.templates:
        with _at(f"templates[{name!r:.200}]"):
            if names.setdefault(normalize(name), name) != name:
                raise WorldError("that template is there twice")
    for name, fields in document.fields.items():
        with _at(f"fields[{name!r:.200}]"):
            if normalize(name) not in names:
                raise WorldError('that template is not among "templates"')
            types = as_field_types(name, fields)
            for field, kind in types.items():
                if not is_valid(kind):
                    raise WorldError(f"the field {field!r:.200} has {fields[field]!r:.200}, which is no type")
            draft.define(normalize(name), None, types)
    for template, name in names.items():
        with _at(f"templates[{name!r:.200}]"):
            draft.define(template, _settings_from_json(document.templates[name]))
    with _at("templates"):
        draft.unchecked = None
        draft.require(next(invariants.mistyped_defaults(draft), None))


def _add(draft: Draft, record: _Place | _Instance) -> str:
    kind, holder = _holding(record) if isinstance(record, _Instance) else ("place", "")
    key, template = normalize(record.id), normalize(record.template)
    row = draft.create(key, template, kind, holder, _settings_from_json(record.settings))
    if isinstance(record, _Place) and record.ways:
        dirs = sorted_dirs(tuple(record.ways))
        tos, gates = zip(*(_link(record.ways[direction]) for direction in dirs), strict=True)
        draft.put(key, row.with_ways(dirs, tos, gates))
    return key


def _holding(instance: _Instance) -> tuple[Kind, str]:
    if (instance.at is not None) + (instance.carried_by is not None) + instance.set_aside != 1:
        raise WorldError(f'{instance.id} needs exactly one of "at", "carried_by" and "set_aside": true')
    if instance.at is not None:
        return "placed", normalize(instance.at)
    return ("aside", ASIDE) if instance.carried_by is None else ("carried", normalize(instance.carried_by))


def _link(way: str | _Way) -> tuple[str, Gate]:
    if isinstance(way, str):
        return normalize(way), None
    if way.door is not None and way.shut is not None:
        raise WorldError(f'the way to {way.to} has both "door" and "shut"')
    if way.door is not None:
        return normalize(way.to), ("door", normalize(way.door))
    return normalize(way.to), None if way.shut is None else ("shut", normalize(way.shut))


def _add_bookkeeping(draft: Draft, document: _Document) -> None:
    listed = set()
    for index, counter in enumerate(document.counters):
        with _at(f"counters[{index}]"):
            numbered = ids.series_of(normalize(counter.last))
            if numbered is None or counter.spent > numbered[1]:
                raise WorldError('"last" is an id that ends in a number, and "spent" is no higher than that')
            highest, spent = ids.counter(draft, numbered[0])
            listed.add(ids.counter_key(numbered[0]))
            draft.count(numbered[0], max(highest, numbered[1]), max(spent, counter.spent))
    for index, retired in enumerate(document.retired):
        with _at(f"retired[{index}]"):
            _add_retired(draft, *((retired, None) if isinstance(retired, str) else retired))
    # Nothing is counted under a removed id.
    for key in [key for key in draft.keys(COUNTER, COUNTER + END) if key not in listed]:
        if ids.removed_head(draft, ids.id_in(ids.series_counted(key), 1)):
            draft.put(key, None)
    for index, held in enumerate(document.waiting):
        with _at(f"waiting[{index}]"):
            _add_waiting(draft, held)


def _add_retired(draft: Draft, first: str, last: int | None) -> None:
    if (numbered := ids.series_of(normalize(first))) is None:
        return draft.retire(normalize(first))
    series, start = numbered
    end = start if last is None else last
    later = next(draft.keys(ids.run_key(series, start), ids.run_key(series, MAX_INT), 1), None)
    if end < start or (later and draft.get(later) <= end):
        raise WorldError("a run of ids ends no lower than it starts, and shares none with another")
    ids.id_in(series, end)  # refuses a number that no id can have
    highest, spent = ids.counter(draft, series)
    draft.put(ids.run_key(series, end), start)
    return draft.count(series, max(highest, end), spent)


def _add_waiting(draft: Draft, held: _Waiting) -> None:
    if not draft.clock <= held.due < MAX_INT:
        raise WorldError(f"it is due at {held.due}, and the clock is at {draft.clock}")
    if held.name is not None and any(draft.look_up(BY_TIMER, held.name)):
        raise WorldError(f"another waiting list is named {held.name!r:.200}")
    key = max(timers.next_key(draft, held.due), timers.waiting_key(held.due, held.turn or 0))
    optional = {
        "name": held.name,
        "place": held.place and parse_sym(held.place),
        "unanswered": held.unanswered or None,
    }
    value = {
        "actor": None if held.actor is None else parse_sym(held.actor),
        "commands": setting_from_json(held.commands),
    }
    value |= {name: given for name, given in optional.items() if given is not None}
    draft.put(key, freeze_fact("waiting", sorted_map(value)))
    draft.verify([key])


@contextmanager
def _at(path: str) -> Iterator[None]:
    try:
        yield
    except (GameStateError, SymbolError) as error:
        raise SaveError(f"the save is unsound: {error} - at `$.{path}`") from None


def _counters_to_json(table: Table, rows: list[Row]) -> Iterator[dict[str, Any]]:
    """Even those that the ids imply, so that a record which someone deletes is never minted again."""
    counted = {ids.series_counted(name) for name in table.facts(COUNTER)}
    implied = {numbered[0] for row in rows if (numbered := ids.series_of(row.id))} - counted
    for series in sorted(counted | {s for s in implied if not ids.removed_head(table, ids.id_in(s, 1))}):
        highest, spent = ids.counter(table, series)
        yield {"last": ids.id_in(series, highest), "spent": spent}


def _retired_to_json(table: Table, name: str) -> Any:
    """An id, or a run of them as its first id and its last number."""
    if (run := ids.run_of(RETIRED + name)) is None:
        return name
    first = table.get(RETIRED + name)
    return ids.id_in(run[0], first) if first == run[1] else [ids.id_in(run[0], first), run[1]]


def _waiting_to_json(key: str, held: Any) -> dict[str, Any]:
    addresses = {name: held[name] and str(held[name]) for name in ("actor", "place") if name in held}
    return {"due": timers.due_of(key), "turn": timers.turn_of(key), **setting_to_json(held), **addresses}


def _row_to_json(row: Row) -> dict[str, Any]:
    data = record_to_json(views.detached(row))
    return {key: value for key, value in data.items() if value}


def _settings_to_json(settings: Mapping[str, Any]) -> _Settings:
    return {name: setting_to_json(value) for name, value in settings.items()}


def _settings_from_json(settings: _Settings) -> _Settings:
    return {name: setting_from_json(value) for name, value in settings.items()}
