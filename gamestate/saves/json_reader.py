"""A JSON save as a world, checked whole."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gamestate.model.commands import is_timer_name
from gamestate.model.errors import GameStateError, WorldError
from gamestate.model.field_types import is_valid
from gamestate.model.json_codec import setting_from_json
from gamestate.model.values import MAX_INT, freeze_metadata, sorted_map
from gamestate.saves.envelope import SaveInfo, freeze_summary
from gamestate.saves.json_document import (
    Document,
    InstanceEntry,
    PlaceEntry,
    Settings,
    WaitingEntry,
    WayEntry,
    parse,
)
from gamestate.saves.pages import invalid
from gamestate.state.editing import clock, counters, invariants
from gamestate.state.editing.definitions import put_fields
from gamestate.state.editing.draft import Draft
from gamestate.state.editing.effects import as_field_types, play_as
from gamestate.state.metadata import ids, timers
from gamestate.state.metadata.defaults import Defaults
from gamestate.state.queries.references import broken_references
from gamestate.state.storage.rows import (
    ASIDE,
    BASES,
    CLOCK,
    COUNTER,
    DRAWS,
    END,
    GAME_KEY,
    SOURCES,
    TEMPLATE,
    Barrier,
    Kind,
)
from gamestate.state.world import World
from symbols import SymbolError, parse_sym
from symbols.parser import normalize
from symbols.series import series_of


def read_json(text: str | bytes) -> tuple[World, int]:
    """The world as it was written, and the format."""
    document = parse(text)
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
    sections: dict[str, Sequence[PlaceEntry | InstanceEntry]] = {
        "places": document.places,
        "instances": document.instances,
    }
    for section, records in sections.items():
        for index, record in enumerate(records):
            with _at(path := f"{section}[{index}]"):
                paths[_add(draft, record)] = path
    _add_counters(draft, document)
    for index, held in enumerate(document.waiting):
        with _at(f"waiting[{index}]"):
            _add_waiting(draft, held)
    grounded: set[str] = set()
    for key, path in paths.items():
        with _at(path):
            draft.require(invariants.row_fault(draft, draft.row(key), grounded))
    if document.friend is not None:
        with _at("friend"):
            play_as(draft, normalize(document.friend))
    for fault in broken_references(draft):
        raise invalid(fault.sentence)
    draft.settle()
    draft.flush()
    draft.forget_writes()
    return World(draft.commit()), document.gamestate


def json_info(text: str | bytes) -> SaveInfo:
    document = parse(text)
    with _at("summary"):
        return SaveInfo(
            document.version, freeze_summary(_settings_from_json(document.summary)), document.gamestate
        )


def _add_templates(draft: Draft, document: Document) -> None:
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
            put_fields(draft, normalize(name), types)
    for name, bases in document.bases.items():
        with _at(f"bases[{name!r:.200}]"):
            draft.put(BASES + normalize(name), tuple(map(normalize, bases)) or None)
    for template, name in names.items():
        with _at(f"templates[{name!r:.200}]"):
            draft.put(TEMPLATE + template, _defaults_from_json(draft, template, document.templates[name]))
    for name, given in document.sources.items():
        with _at(f"sources[{name!r:.200}]"):
            of_class, row = (_settings_from_json(source) for source in (given.of_class, given.row))
            sources = Defaults(of_class, row, dict.fromkeys(given.play)).sources()
            draft.put(SOURCES + normalize(name), freeze_metadata("sources", sources))
    with _at("templates"):
        draft.require(next(invariants.mistyped_defaults(draft), None))


def _defaults_from_json(draft: Draft, template: str, settings: Settings) -> Settings:
    return sorted_map(draft.schema[template].stored_settings(template, _settings_from_json(settings)))


def _add(draft: Draft, record: PlaceEntry | InstanceEntry) -> str:
    kind, holder = _holding(record) if isinstance(record, InstanceEntry) else ("place", "")
    key, template = normalize(record.id), normalize(record.template)
    row = counters.create(draft, key, template, kind, holder, _settings_from_json(record.settings))
    if isinstance(record, PlaceEntry) and record.ways:
        draft.put(key, row.with_links({direction: _link(way) for direction, way in record.ways.items()}))
    return key


def _holding(instance: InstanceEntry) -> tuple[Kind, str]:
    if (instance.at is not None) + (instance.carried_by is not None) + instance.set_aside != 1:
        raise WorldError(f'{instance.id} needs exactly one of "at", "carried_by" and "set_aside": true')
    if instance.at is not None:
        return "placed", normalize(instance.at)
    return ("aside", ASIDE) if instance.carried_by is None else ("carried", normalize(instance.carried_by))


def _link(way: str | WayEntry) -> tuple[str, Barrier]:
    if isinstance(way, str):
        return normalize(way), None
    if way.door is not None and way.shut is not None:
        raise WorldError(f'the way to {way.to} has both "door" and "shut"')
    if way.door is not None:
        return normalize(way.to), ("door", normalize(way.door))
    return normalize(way.to), None if way.shut is None else ("shut", normalize(way.shut))


def _add_counters(draft: Draft, document: Document) -> None:
    listed = set()
    for index, counter in enumerate(document.counters):
        with _at(f"counters[{index}]"):
            numbered = series_of(normalize(counter.last))
            if numbered is None or counter.spent > numbered[1]:
                raise WorldError('"last" is an id that ends in a number, and "spent" is no higher than that')
            highest, spent = ids.counter(draft, numbered[0])
            listed.add(ids.counter_key(numbered[0]))
            counters.count(draft, numbered[0], max(highest, numbered[1]), max(spent, counter.spent))
    for index, retired in enumerate(document.retired):
        with _at(f"retired[{index}]"):
            first, last = (retired, None) if isinstance(retired, str) else retired
            _add_retired(draft, first, last)
    # Nothing is counted under a removed id.
    for key in [key for key in draft.keys(COUNTER, COUNTER + END) if key not in listed]:
        if ids.removed_head(draft, ids.id_in(ids.series_counted(key), 1)):
            draft.put(key, None)


def _add_retired(draft: Draft, first: str, last: int | None) -> None:
    if (numbered := series_of(normalize(first))) is None:
        counters.retire(draft, normalize(first))
        return
    series, start = numbered
    end = start if last is None else last
    later = next(draft.keys(ids.run_key(series, start), ids.run_key(series, MAX_INT), 1), None)
    if end < start or (later and draft.get(later) <= end):
        raise WorldError("a run of ids ends no lower than it starts, and shares none with another")
    ids.id_in(series, end)  # refuses a number that no id can have
    highest, spent = ids.counter(draft, series)
    draft.put(ids.run_key(series, end), start)
    counters.count(draft, series, max(highest, end), spent)


def _add_waiting(draft: Draft, held: WaitingEntry) -> None:
    if not clock.now(draft) <= held.due < MAX_INT:
        raise WorldError(f"it is due at {held.due}, and the clock is at {clock.now(draft)}")
    name = setting_from_json(held.name)
    if is_timer_name(name) and any(draft.members((name,))):
        raise WorldError(f"another waiting list is named {name!r:.200}")
    key = max(timers.next_key(draft, held.due), timers.waiting_key(held.due, held.turn or 0))
    optional = {
        "name": name,
        "meanings": setting_from_json(held.meanings),
        "place": held.place and parse_sym(held.place),
        "unanswered": held.unanswered or None,
    }
    value = {
        "actor": None if held.actor is None else parse_sym(held.actor),
        "commands": setting_from_json(held.commands),
    }
    value |= {name: given for name, given in optional.items() if given is not None}
    draft.put(key, freeze_metadata("waiting", sorted_map(value)))
    draft.verify([key])


@contextmanager
def _at(path: str) -> Iterator[None]:
    try:
        yield
    except (GameStateError, SymbolError) as error:
        raise invalid(f"{error} - at `$.{path}`") from None


def _settings_from_json(settings: Settings) -> Settings:
    return {name: setting_from_json(value) for name, value in settings.items()}
