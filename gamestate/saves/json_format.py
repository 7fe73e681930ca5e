"""A world as JSON that people can edit and diff, and back."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from gamestate.model.changes import record_to_json
from gamestate.model.json_codec import setting_to_json
from gamestate.saves.envelope import FORMAT, check_size, freeze_summary
from gamestate.saves.json_document import Settings
from gamestate.saves.json_reader import read_json
from gamestate.saves.old import format2
from gamestate.saves.templates import Templates
from gamestate.saves.upgrade import Upgrades, upgrade
from gamestate.saves.writer import check_loaded_references, table_to_save
from gamestate.state.metadata import ids, timers
from gamestate.state.queries import collections
from gamestate.state.storage.rows import (
    COUNTER,
    DRAWS,
    FIELDS,
    FRIEND,
    GAME_KEY,
    RETIRED,
    SOURCES,
    WAITING,
    Row,
)
from gamestate.state.storage.table import Table
from gamestate.state.world import World
from symbols.order import sort_key
from symbols.series import series_of


def to_json(world: World, *, summary: Mapping[str, object] | None = None) -> str:
    """The same content as a save. Instances are listed by holder, in order of arrival.

    >>> from gamestate import WorldBuilder
    >>> world = WorldBuilder().build()
    >>> from_json(to_json(world)) == world
    True
    """
    table = table_to_save(world)
    rows = [entry for entry in table.whole().values() if type(entry) is Row and entry.id != GAME_KEY]
    check_loaded_references(table)
    rows.sort(key=lambda row: (sort_key(row.holder or row.id), row.sequence, row.id))
    schema = table.schema
    optional = {
        "fields": {name: schema.metadata[FIELDS + name] for name in schema.declared},
        "bases": schema.bases,
        "sources": {
            name: _sources_to_json(schema.metadata[SOURCES + name]) for name in schema.names(SOURCES)
        },
    }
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
        **{key: value for key, value in optional.items() if value},
        "places": [_row_to_json(table, row) for row in rows if not row.holder],
        "instances": [_row_to_json(table, row) for row in rows if row.holder],
        "counters": list(_counters_to_json(table, rows)),
        "retired": [_retired_to_json(table, name) for name in table.metadata(RETIRED)],
        "waiting": [
            _waiting_to_json(WAITING + name, table.get(WAITING + name)) for name in table.metadata(WAITING)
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
    world, format_ = read_json(text)
    return (format2.upgraded if format_ == 2 else upgrade)(world, upgrades, version, templates)


def _counters_to_json(table: Table, rows: list[Row]) -> Iterator[dict[str, Any]]:
    """Even those that the ids imply, so that a record which someone deletes is never minted again."""
    counted = {ids.series_counted(name) for name in table.metadata(COUNTER)}
    implied = {numbered[0] for row in rows if (numbered := series_of(row.id))} - counted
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


def _sources_to_json(sources: Mapping[str, Any]) -> dict[str, Any]:
    return {**sources, "class": _settings_to_json(sources["class"]), "row": _settings_to_json(sources["row"])}


def _row_to_json(table: Table, row: Row) -> dict[str, Any]:
    data = record_to_json(collections.detached(table, row))
    return {key: value for key, value in data.items() if value}


def _settings_to_json(settings: Mapping[str, Any]) -> Settings:
    return {name: setting_to_json(value) for name, value in settings.items()}
