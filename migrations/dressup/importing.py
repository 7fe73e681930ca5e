"""A legacy save becomes a world."""

import gc
import os
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from gamestate import GAME, Symbol, World, WorldBuilder
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.templates import new_builder
from gamestate.dressup.vocabulary import ELSEWHERE
from migrations.dressup.errors import fault_at
from migrations.dressup.legacy import Json, documents, shape
from migrations.dressup.legacy.own import applied_own, global_settings
from migrations.dressup.legacy.shown import reconcile
from migrations.dressup.legacy.upgrades import upgrade
from migrations.dressup.mapping import KEPT
from migrations.dressup.mapping.land import Land
from migrations.dressup.mapping.passages import read_passage
from migrations.dressup.mapping.people import read_people
from migrations.dressup.mapping.squares import Lands, read_members, read_square
from migrations.dressup.mapping.things import by_uid, digest, make_things, thing_settings
from migrations.dressup.mapping.worlds import free_id, name_worlds, world_settings
from migrations.dressup.noting import note_copies, note_unread
from migrations.dressup.report import Report, note

MAX_THINGS = 1_000_000


class Imported(NamedTuple):
    """`ids` maps each old (place, index) to the ids minted for it, one for each place that showed it.

    A place is a square's key ("3,3") or a key of `off` ("tent:2"); in a world that is away, "w2/3,3".
    """

    world: World
    report: Report
    ids: dict[tuple[str, int], list[Symbol]]


class _Shelf(NamedTuple):
    """An old list of things, and one place that showed it."""

    land: Land
    name: str
    things: list[Json]
    place: Part


def import_save(source: str | os.PathLike[str] | Any, seed: int | None = 0) -> Imported:
    """Read a legacy save from a path or from parsed JSON, which is left as it is. Linear in its size.

    What is not a save raises `LegacyError`, with the JSON path at fault. `seed=None` gives fresh dice.

    >>> print(import_save({"background": {"kind": "castleroom", "castleRoom": 3}}).world.friend.at)
    world(start)(square(E4))(castle(N))(room(3))
    """
    collecting = gc.isenabled()
    gc.disable()  # all that is made lives until the end, so collections would take a fifth of the time for nothing
    try:
        return _import(documents.read(source), seed)
    finally:
        if collecting:
            gc.enable()


def _import(document: documents.Document, seed: int | None) -> Imported:
    shape.check(document)
    state, report = document.state, Report()
    report.upgraded += map(note, upgrade(state))
    here, away, background = state.pop("world"), state.get("worldsAway", {}), state.get("background", {})
    if reconciled := reconcile(background, here):
        report.upgraded.append(note(reconciled))

    worlds = {here.get("id") or free_id("w", away): here, **away}
    settings, addresses = global_settings(background, here, applied_own(here)), name_worlds(worlds)
    lands = {id: Land(id, addresses[id], data, settings) for id, data in worlds.items()}
    current = next(iter(lands.values()))
    friend = current.player(background)
    shelves = _plan(lands, current, report)
    if sum(len(shelf.things) for shelf in shelves) > MAX_THINGS:
        raise fault_at(document.path("world"), f"shows over {MAX_THINGS:,} things, counting each shared copy")

    builder = new_builder(seed)
    ids = _build(builder, lands, shelves, report)
    read_people(builder, state, friend.id, lands, report)
    note_copies(report, lands.values())
    note_unread(report, state, lands.values())
    state |= {"worldsAway": {}} if away else {}
    if "things" in background:
        background["things"] = []
    kept = {"container": document.container, "wrapper": document.wrapper, "state": state}
    builder.set(GAME, KEPT, kept | {"world": current.address, "own": applied_own(here)})
    return Imported(builder.build(), report, ids)


def _plan(lands: Lands, current: Land, report: Report) -> list[_Shelf]:
    shelves = []
    for land in lands.values():
        for key in land.cells:
            read_square(lands, land, key, report)
        prefix = "" if land is current else f"{land.id}/"
        shelves += [
            _Shelf(land, prefix + name, things, place) for name, things, place in _lists(land) if things
        ]
    return shelves


def _lists(land: Land) -> Iterator[tuple[str, list[Json], Part]]:
    for key, square in land.squares.items():
        yield key, land.cells[key].get("things", []), square
    for index, cell in enumerate(land.data.get("unreachable", ())):
        place = land.unreachable(index, cell["kind"])
        read_members(cell, place)
        yield f"unreachable[{index}]", cell.get("things", []), place
    for kind in ELSEWHERE:
        land.find(kind, None)
    off = {key: things for key, things in sorted(land.data.get("off", {}).items()) if things}
    for key, things in off.items():
        kept = {"shared": digest(things)}
        for place in land.places_showing(key).values():
            place.settings[KEPT] = kept
            yield key, things, place


def _build(
    builder: WorldBuilder, lands: Lands, shelves: list[_Shelf], report: Report
) -> dict[tuple[str, int], list[Symbol]]:
    built = dict.fromkeys(lands, 0)

    def build_new_places() -> None:
        for land in lands.values():
            land.add_doors()
            for plan in land.plans[built[land.id] :]:
                plan.build(builder)
            built[land.id] = len(land.plans)

    for land in lands.values():
        builder.place(land.address, "world", world_settings(land))
    build_new_places()
    made = [make_things(builder, shelf.things, shelf.place, report) for shelf in shelves]
    _connect(builder, lands, shelves, made, report)
    build_new_places()  # a passage may lead to a kind of place that nothing else has

    ids: dict[tuple[str, int], list[Symbol]] = {}
    for shelf, minted in zip(shelves, made, strict=True):
        for index, id in enumerate(minted):
            ids.setdefault((shelf.name, index), []).append(id)
    report.worlds, report.things = len(lands), sum(map(len, made))
    for land in lands.values():
        for plan in land.plans:
            plan.build_ways(builder)
        for part in land.parts():
            report.fixtures += part.at is not None
            report.places += part.at is None and part.template != "castle"
    return ids


def _connect(
    builder: WorldBuilder, lands: Lands, shelves: list[_Shelf], made: list[list[Symbol]], report: Report
) -> None:
    """Link the passages, which may name things anywhere."""
    lists = {shelf.place.id: (shelf.things, ids) for shelf, ids in zip(shelves, made, strict=True)}

    @cache
    def passages(place: Symbol) -> dict[str, list[Symbol]]:
        return by_uid(*lists.get(place, ([], [])), "passage")

    def twin(place: Part, uid: str) -> Symbol | None:
        return next(iter(passages(place.id).get(uid, ())), None)

    for (land, _, things, place), ids in zip(shelves, made, strict=True):
        for thing, id in zip(things, ids, strict=True):
            if thing["kind"] == "passage":
                settings = read_passage(thing_settings(thing, place), id, place, land, lands, twin, report)
                for name, value in settings.items():
                    builder.set(id, name, value)
