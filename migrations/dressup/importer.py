"""A legacy save becomes a world."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from gamestate import GAME, Carried, Move, SetAside, Symbol, World, WorldBuilder
from gamestate.dressup.layout.doorways import add_doorways, add_floors
from gamestate.dressup.layout.insides import HOUSE_ROOMS, SETTING, Inside, Insides, knows_house_rooms
from gamestate.dressup.layout.land import Land
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.legacy import KEPT, Json, is_name
from gamestate.dressup.legacy.backpack import UNREAD, carried_settings, kind_of, take_entries
from gamestate.dressup.legacy.cells import free_id
from gamestate.dressup.legacy.own import applied_own, global_settings
from gamestate.dressup.legacy.things import by_uid, is_stood_on, thing_template, wires
from gamestate.dressup.templates import DECLARED, new_builder
from gamestate.dressup.vocabulary import CASTLES, ELSEWHERE, FROM_SQUARE, ON_PLATE, TRIPS, VISITED
from migrations.dressup.errors import fault_at
from migrations.dressup.ids.reader import Holding, IdReader
from migrations.dressup.legacy import documents, shape
from migrations.dressup.legacy.shown import reconcile
from migrations.dressup.legacy.upgrades import lists_of_things, upgrade
from migrations.dressup.mapping.backpack import LEFT_BEHIND
from migrations.dressup.mapping.cut_plants import CUT, cut_entries, join_copies
from migrations.dressup.mapping.lists import Held, shared_lists, whole_list
from migrations.dressup.mapping.passages import entered_from, read_passage
from migrations.dressup.mapping.people import person_address, read_people
from migrations.dressup.mapping.player import came_from, read_player, trips_kept
from migrations.dressup.mapping.shared import still_apart
from migrations.dressup.mapping.squares import Lands, read_members, read_square
from migrations.dressup.mapping.things import placed_settings, uids_of
from migrations.dressup.mapping.worlds import name_worlds, world_settings
from migrations.dressup.notes import note_copies, note_unplayed, note_unread
from migrations.dressup.report import Report, note

MAX_THINGS = 1_000_000


class Imported(NamedTuple):
    """`ids` maps each old (place, index) to a list of the one id that was minted for it.

    A place is a square's key ("3,3"), a key of `off` ("tent:2") or "backpack"; in a world that is away, "w2/3,3".
    The plants that were cut at a square are under "3,3/cut".
    """

    world: World
    report: Report
    ids: dict[tuple[str, int], list[Symbol]]


def import_save(
    source: str | os.PathLike[str] | Any, seed: int | None = 0, *, insides: Mapping[str, Inside] | None = None
) -> Imported:
    """Read a legacy save from a path or from parsed JSON, which is left as it is. Linear in its size.

    What is not a save raises `LegacyError`, with the JSON path at fault. `seed=None` gives fresh dice.
    `insides` adds rows to the table of insides.

    - The shown place's things are saved twice. If the copies differ, the map's wins when `at` is set, and
      otherwise that of `background`.
    - A square's `own` decides what its settings start as.
    - A player who is in no place stands at the start. Another person who has no square is set aside.
    - Half an emoji, a number past 64 bits or very deep nesting is kept as text that starts with "␛json:".

    >>> print(import_save({"background": {"kind": "castleroom", "castleRoom": 3}}).world.friend.at)
    world(start)(square(E4))(castle(N))(room(3))
    """
    return _Import(documents.read(source), seed, insides or {}).run()


class _Import:
    def __init__(self, document: documents.Document, seed: int | None, added: Mapping[str, Inside]) -> None:
        shape.check(document)
        self.document, self.report, self.builder = document, Report(), new_builder(seed)
        self.state = state = document.state
        self.report.upgraded += map(note, upgrade(state))
        self.background, here, away = state.get("background", {}), state["world"], state.get("worldsAway", {})
        if reconciled := reconcile(self.background, here):
            self.report.upgraded.append(note(reconciled))
        self.entries, self.unread = take_entries(state)
        self.looks = [entry.get("t", {}) for _, entry in self.entries]
        self.lists = list(lists_of_things(state))
        worlds = {here.get("id") or free_id("w", away): state.pop("world"), **away}
        cells = [
            c for data in worlds.values() for c in (*data["cells"].values(), *data.get("unreachable", ()))
        ]
        self.cut_inside = join_copies(self.background, cells)
        cut = [*(entry["thing"] for cell in cells for entry in cut_entries(cell)), *self.cut_inside]
        self.ids = IdReader(
            (self.background, *worlds.values()), chain(*self.lists, self.looks, cut), self.report
        )
        self.extras = extras = self.ids.extras
        for _, entry in self.entries:
            if self.ids.found and entry.get("t") == {}:  # it held only the mark
                del entry["t"]

        if knows_house_rooms(state, document.wrapper, _kinds_named(worlds.values(), self.lists)):
            added = {**HOUSE_ROOMS, **added}
        self.insides = Insides({**extras.insides, **added})
        settings, addresses = global_settings(self.background, here, applied_own(here)), name_worlds(worlds)
        self.lands = {}
        for id, data in worlds.items():
            apart = still_apart(extras.settings.get(id, {}), data["cells"], settings)
            self.lands[id] = Land(id, addresses[id], data, settings, self.insides, apart=apart)
        self.current = next(iter(self.lands.values()))
        self._cut_at: list[tuple[Json, Part]] = []
        self._built = dict.fromkeys(self.lands, 0)

    def run(self) -> Imported:
        builder, state, report, lands = self.builder, self.state, self.report, self.lands
        if not self.current.cells and self.background.get("kind", "none") == "none":
            raise fault_at(
                self.document.path("world", "cells"), "is empty, so there is no square to stand on"
            )
        place = read_player(self.current, self.background, self.extras.friend)
        lying, cut = self._plan(place)
        held = [*lying, *cut]
        if sum(len(each.things) for each in held) + len(self.entries) > MAX_THINGS:
            raise fault_at(self.document.path("world"), f"has over {MAX_THINGS:,} things")
        kinds = {thing["kind"] for each in lying for thing in each.things}
        roots = {land.address: world_settings(land, state) for land in lands.values()}
        is_later = any(VISITED in settings for settings in roots.values())
        carried_kinds = {kind_of(entry) for _, entry in self.entries}
        for kind, declared in DECLARED.items():
            if is_later or kind in kinds or kind in carried_kinds:
                builder.template(declared)
        for root, settings in roots.items():
            builder.place(root, "world", settings)
        self._build_new_places()
        *given, carried = self._given_ids(held)
        for each, ids in zip(held, given, strict=True):
            for thing, id in zip(each.things, ids, strict=True):
                settings = placed_settings(thing, each.place)
                each.ids.append(
                    builder.make(thing_template(thing["kind"]), each.place.id, settings=settings, id=id)
                )
        _connect(builder, lands, lying, report)
        self._name_cut_plants(cut)
        self._build_new_places()  # a passage may lead to a kind of place that nothing else has
        self._build_ways()

        friend = read_people(builder, state, place.id, lands, report)
        found = {key: [id] for each in held for key, id in zip(each.keys, each.ids, strict=True) if key}
        for (index, entry), id in zip(self.entries, carried, strict=True):
            kept = self.extras.left_behind.get(str(id), {})
            settings = carried_settings(entry, {name: kept[name] for name in LEFT_BEHIND if name in kept})
            made = builder.make(kind_of(entry), Carried(friend), settings=settings, id=id)
            found["backpack", index] = [made]
        if self.extras.pits:
            for each in lying:
                self._restore_pits(each.things, each.ids, each.place.id)
            self._restore_pits(self.looks, carried, friend)
        report.worlds, report.things = len(lands), len(found)
        self._note(kinds)
        self._keep(friend, place, lying)
        world = builder.build()
        if cut:
            world = world.apply(*(Move(id, SetAside()) for each in cut for id in each.ids))
        return Imported(self.ids.retire(world) if self.ids.found else world, report, found)

    def _plan(self, player: Part) -> tuple[list[Held], list[Held]]:
        """The things that lie in each place, and those that were cut there."""
        lying, cut = [], []
        entered = entered_from(self.lists)
        for land in self.lands.values():
            for key in land.cells:
                read_square(self.lands, land, key, self.report)
            prefix = "" if land is self.current else f"{land.id}/"
            for name, cell, place in _cells(land):
                lying += whole_list(land, prefix + name, cell.get("things", []), place)
                cut += whole_list(
                    land, f"{prefix}{name}/cut", [entry["thing"] for entry in cut_entries(cell)], place
                )
                self._cut_at += [(cell, place)] if CUT in cell else []
            for kind in ELSEWHERE:
                land.find(kind, None)
            for name in filter(is_name, self.extras.elsewhere.get(land.id, ())):
                land.elsewhere(name)
            for name in sorted(CASTLES.keys() & self.extras.castles.get(land.id, ())):
                land.castle(name, None)
            lying += shared_lists(land, prefix, player, entered, self.ids, self.report)
        add_floors(self.lands)
        return lying, cut + whole_list(self.current, "cut", self.cut_inside, player)

    def _given_ids(self, held: list[Held]) -> list[Any]:
        """The ids for each list, and last for the backpack. They are None where positions are to give them."""
        if not self.ids.found:
            return [[None] * len(things) for things in (*(each.things for each in held), self.looks)]
        friend = person_address(self.state.get("person", {}).get("id", "p1"))
        holdings = [
            Holding(each.place.id, each.things, [thing["kind"] for thing in each.things]) for each in held
        ]
        holdings.append(Holding(friend, self.looks, [kind_of(entry) for _, entry in self.entries]))
        return self.ids.assign(holdings, {part.id for land in self.lands.values() for part in land.parts()})

    def _name_cut_plants(self, cut: list[Held]) -> None:
        made = {id(thing): made for each in cut for thing, made in zip(each.things, each.ids, strict=True)}
        for holder in (self.background, *(cell for cell, _ in self._cut_at)):
            for entry in cut_entries(holder):
                entry["thing"] = made[id(entry["thing"])]
        for cell, place in self._cut_at:
            self.builder.set(place.id, CUT, cell[CUT])

    def _restore_pits(self, things: list[Json], ids: list[Symbol], holder: Symbol) -> None:
        """The old name of a pit does not say which castle's it is."""
        for thing, id in zip(things, ids, strict=True):
            pit = self.extras.pits.get(str(id))
            if (
                pit
                and "pit" in thing
                and thing.get("kind") == "rock"
                and self.ids.holder_of(thing) == str(holder)
            ):
                parts = (part.id for land in self.lands.values() for part in land.parts())
                self.builder.set(
                    id, "pit", next((part for part in parts if part.printed == pit), thing["pit"])
                )

    def _build_new_places(self) -> None:
        for id, land in self.lands.items():
            add_doorways(land)
            for plan in land.plans[self._built[id] :]:
                plan.build(self.builder)
            self._built[id] = len(land.plans)

    def _build_ways(self) -> None:
        for land in self.lands.values():
            for plan in land.plans:
                plan.build_ways(self.builder)
            for part in land.parts():
                self.report.fixtures += part.at is not None
                self.report.places += part.at is None and part.template != "castle"

    def _note(self, kinds: set[str]) -> None:
        report, lands = self.report, self.lands.values()
        note_copies(report, lands)
        note_unread(report, self.state)
        note_unplayed(report, self.state, lands, kinds)
        if self.unread:
            report.unplayed.append(note(f"entries of the backpack that are no things: {len(self.unread):,}"))

    def _keep(self, friend: Symbol, place: Part, lying: list[Held]) -> None:
        """Give the game what no other record has a use for, and the friend what the save says of where they are."""
        state, current = self.state, self.current
        if "worldsAway" in state:
            state["worldsAway"] = {}
        if "things" in self.background:
            self.background["things"] = []
        kept: Json = {"container": self.document.container, "wrapper": self.document.wrapper, "state": state}
        kept |= {"world": current.address, "own": applied_own(current.data)}
        if self.unread:
            kept[UNREAD] = self.unread
        here = (
            pair for each in lying if each.place is place for pair in zip(each.things, each.ids, strict=True)
        )
        if plate := next((id for thing, id in here if thing["kind"] == "plate" and is_stood_on(thing)), None):
            self.builder.set(friend, ON_PLATE, plate)
            kept[ON_PLATE] = plate
        origin, was = came_from(current, place), self.extras.friend
        if origin and (was.is_away or (was.at, was.square) != (place.id.printed, origin)):
            self.builder.set(friend, FROM_SQUARE, current.squares[origin].id)
        if trips := trips_kept(self.extras.friend, self.lands, place):
            self.builder.set(friend, TRIPS, trips)
        if self.insides.added:
            self.builder.set(GAME, SETTING, self.insides.setting())
        self.builder.set(GAME, KEPT, kept)


def _kinds_named(worlds: Iterable[Json], lists: list[list[Json]]) -> Iterator[str]:
    for world in worlds:
        yield from (cell["kind"] for cell in world["cells"].values())
        yield from (key for key, things in world.get("off", {}).items() if things)
    yield from (str(thing["to"]) for things in lists for thing in things if "to" in thing)


def _cells(land: Land) -> Iterator[tuple[str, Json, Part]]:
    for key, square in land.squares.items():
        yield key, land.cells[key], square
    for index, cell in enumerate(land.data.get("unreachable", ())):
        place = land.unreachable(index, cell["kind"])
        read_members(cell, place)
        yield f"unreachable[{index}]", cell, place


def _connect(builder: WorldBuilder, lands: Lands, lying: list[Held], report: Report) -> None:
    """Wire the levers and plates, and link the passages. They may name things anywhere."""
    lists = {each.place.id: (each.things, each.ids) for each in lying}

    @cache
    def in_place(place: Symbol, kind: str) -> dict[str, list[Symbol]]:
        return uids_of(*lists.get(place, ([], [])), kind)

    @cache
    def anywhere() -> dict[str, list[Symbol]]:
        return by_uid(pair for things, ids in lists.values() for pair in zip(things, ids, strict=True))

    def twin(place: Part, uid: str) -> Symbol | None:
        return next(iter(in_place(place.id, "passage").get(uid, ())), None)

    for land, place, things, _, ids in lying:
        for thing, id in zip(things, ids, strict=True):
            if (kind := thing["kind"]) == "passage":
                settings = read_passage(placed_settings(thing, place), id, place, land, lands, twin, report)
            elif kind == "plate" or (kind == "lever" and thing.get("works")):
                settings = wires(
                    thing, place.id, in_place(place.id, "trapdoor"), anywhere() if kind == "plate" else {}
                )
                _note_wires(report, thing, id, settings)
            else:
                continue
            for name, value in settings.items():
                builder.set(id, name, value)


def _note_wires(report: Report, thing: Json, id: Symbol, settings: Json) -> None:
    for name, verb in (("works", "works the trap door"), ("shows", "shows the thing")):
        for uid, named in settings.get(KEPT, {}).get(name, ()):
            if not named:
                report.dangling.append(note(f"a {thing['kind']} {verb} {uid!s:.40}, which is gone", id))
    if thing["kind"] == "plate" and thing.get("opens") and "opens" not in settings:
        report.unplayed.append(
            note(f"a plate opens {thing['opens']!s:.40}, which is no square beside its own", id)
        )
