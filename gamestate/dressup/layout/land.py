"""A land is one of the old game's worlds, as plans: its places, and which of them show each old place."""

import re
from collections.abc import Iterator, Mapping

from gamestate import Door, Symbol
from gamestate.dressup import default_map
from gamestate.dressup.layout.castles import add_castle, add_room, castle_name, room_styles
from gamestate.dressup.layout.homes import nearest, number_of, role_of, row_by_row, squares_by_kind
from gamestate.dressup.layout.insides import Insides
from gamestate.dressup.layout.plan import Existing, Part, Plan
from gamestate.dressup.layout.squares import add_place, add_square
from gamestate.dressup.layout.tree_houses import add_tree_room
from gamestate.dressup.legacy import Json
from gamestate.dressup.legacy.cells import position
from gamestate.dressup.legacy.spellings import SavedSettings, whole
from gamestate.dressup.roles import NUMBERED_BY, Role, place_key
from gamestate.dressup.templates import place_template
from gamestate.model.squares import square_at

APART = "apart"
"""Where a `world(…)` keeps its land's `apart`."""

UNSHOWN = "no place that the old game can show"

_NUMBERED_KEY = re.compile(r"castleroom:([NMD]):[0-9]+|(treeroom|tent):([1-6])")
_TREE_ROOMS = ("treeroom", "treetop")


class Land:
    """Plans a map in the old game's form, given its global settings. Doorways are added afterwards.

    The importer builds these plans. The exporter, the upgrade and `refit` compare a world with them.
    """

    def __init__(
        self,
        id: str,
        address: Symbol,
        data: Json,
        settings: Json,
        insides: Insides,
        existing: Existing | None = None,
        apart: Mapping[str, Json] | None = None,
    ) -> None:
        self.id, self.address, self.data, self.cells = id, address, data, data["cells"]
        self.cols = whole(data.get("cols", default_map.COLS), 0, 10**6) or 0
        self.rows = whole(data.get("rows", default_map.ROWS), 0, 10**6) or 0
        self.settings, self.insides, self._existing = settings, insides, existing
        self.apart = apart or {}
        """By square ("" for elsewhere), the values that it has here in place of those that the old game shows."""
        self.plans: list[Plan] = []
        self.squares: dict[str, Part] = {}
        self.showing: dict[str, dict[str, Part]] = {}
        """For each key of `off`, the places that show it, by their square ("" if they are elsewhere)."""
        self.standalone: set[Symbol] = set()
        """The places that stand apart from their outside and their insides: on the map, or elsewhere."""
        self.unconnected: list[Part] = []
        self._hosts: dict[str, str] = {}
        self._saved = SavedSettings(settings)
        keys = row_by_row(self.cells)
        self._by_kind = squares_by_kind({key: self.cells[key] for key in keys})
        self._elsewhere: dict[str, Part] = {}
        start = data.get("start", "3,3")
        self.start = start if start in self.cells else next(iter(keys), None)
        # A castle room that is itself a square has doors into a castle, which must be planned first.
        for key in sorted(keys, key=lambda key: self.cells[key]["kind"] == "castleroom"):
            self._plan_square(key)
        for key, square in self.squares.items():
            if square.role.part in _TREE_ROOMS:
                self._join_tree(square, key)
        self.kinds = {kind for kind, _ in self._by_kind} | {key.partition(":")[0] for key in self.showing}
        """The kinds of its squares and of their insides."""

    def parts(self) -> Iterator[Part]:
        return (part for plan in self.plans for part in plan.parts)

    def host(self, place: Part) -> str | None:
        """The key of the square that a place belongs to, if it is on the map."""
        return self._hosts.get(place.id.printed)

    def square_at(self, col: int, row: int) -> Symbol:
        return square_at(self.address, col, row)

    def is_on_map(self, col: int, row: int) -> bool:
        return col < self.cols and row < self.rows

    def choices(self, square: str | None) -> SavedSettings:
        own = self.cells.get(square, {}).get("own", {}) | self.apart.get(square or "", {})
        return SavedSettings(self.settings, own) if own else self._saved

    def is_square(self, place: Part) -> bool:
        return self.squares.get(self.host(place) or "") is place

    def on_map(self, kind: str, number: int | str | None, near: str | None) -> Part | None:
        """The nearest square of a kind and a number."""
        square = nearest(self._by_kind.get((kind, number if isinstance(number, int) else None), {}), near)
        return self.squares[square] if square else None

    def off_map(self, key: str, near: str | None) -> Part:
        """The nearest place that shows an entry of `off`."""
        place = nearest(self.places_showing(key), near)
        assert place is not None
        return place

    def find(self, kind: str, near: str | None, number: int | None = None) -> Part:
        """Where a door to a kind of place leads, from a square. Without a number, it is the save's."""
        number = number or number_of(kind, self.settings)
        if square := self.on_map(kind, number, near):
            return square
        if number is None:
            return self.off_map(kind, near)
        is_its_own = near is not None and self.cells[near]["kind"] == self.insides.host(kind)
        role = role_of(kind, number, self.choices(near if is_its_own else None))
        return self.off_map(place_key(role), near)

    def places_showing(self, key: str) -> dict[str, Part]:
        """The places that show an entry of `off`. What no square shows gets a place elsewhere."""
        if key not in self.showing:
            numbered = _NUMBERED_KEY.fullmatch(key)
            if numbered and numbered[1]:
                self.castle(numbered[1], None)
            elif (numbered[2] if numbered else key) in _TREE_ROOMS and not self._has("treehouse"):
                self.elsewhere("treehouse")
        if key not in self.showing:
            self.elsewhere(key)
        return self.showing[key]

    def castle(self, name: str, near: str | None) -> Symbol:
        """The nearest castle N, M or D, which stands elsewhere if no square shows it."""
        first = place_key(Role("castleroom", name, 1))
        if first not in self.showing:
            self.elsewhere("castle")
        if first not in self.showing:
            gate, plan = self._elsewhere["castle"], self._plan()
            gate.way(f"castle {name}", add_castle(plan, gate.id, name).child("room", 1))
            self._add(plan, None)
        room = nearest(self.showing[first], near)
        assert room is not None
        return room.id.owner or room.id

    def elsewhere(self, key: str) -> Part:
        if key not in self._elsewhere:
            id, plan = self.address.child("elsewhere", key), self._plan()
            numbered, kind = _NUMBERED_KEY.fullmatch(key), key.partition(":")[0]
            if key in ("castle", "treehouse") and not self._has(key):
                place = add_square(plan, id, key)
            elif numbered and numbered[2]:
                place = self._add_standalone(plan, id, kind, int(numbered[3]))
            elif kind in NUMBERED_BY:
                place = plan.add(id, place_template(kind), Role(UNSHOWN))
            else:
                place = self._add_standalone(plan, id, key, None)
            if self.start:
                place.way("out", self.square_at(*position(self.start)))
            self._elsewhere[key] = place
            self._add(plan, None)
            self.showing.setdefault(key, {})[""] = place
        return self._elsewhere[key]

    def unreachable(self, index: int, kind: str) -> Part:
        """The place of a cell that was taken off the map."""
        plan, id = self._plan(), self.address.child("elsewhere", Symbol(f"unreachable({index + 1})"))
        self.plans.append(plan)
        return plan.add(id, place_template(kind), Role(UNSHOWN))

    def _has(self, kind: str) -> bool:
        return (kind, None) in self._by_kind

    def _plan(self, square: str | None = None) -> Plan:
        return Plan(self.choices(square), self.insides, self._existing)

    def _plan_square(self, key: str) -> None:
        cell, plan = self.cells[key], self._plan(key)
        id, kind = self.square_at(*position(key)), cell["kind"]
        number = number_of(kind, cell)
        if kind == "castleroom":
            castle = self.castle(castle_name(plan.choices), key)
            styles = room_styles(plan, castle)
            square = add_room(plan, id, castle, styles, min(number or 1, len(styles)))
        elif kind in self.insides.rows:
            if number is not None:
                number = int(role_of(kind, number, plan.choices).number)
            square = self._add_standalone(plan, id, kind, number)
        else:
            square = add_square(plan, id, kind)
        self.squares[key] = square
        self._add(plan, key)

    def _join_tree(self, room: Part, square: str) -> None:
        """A tree room on the map has the ladders and bridges of that room in the nearest tree."""
        same_room = nearest(self.places_showing(place_key(room.role)), square)
        for dir, (to, via) in same_room.ways.items() if same_room else ():
            room.way(dir, to, Door(room.id.child("hatch")) if dir == "down" else via)

    def _add_standalone(self, plan: Plan, id: Symbol, kind: str, number: int | None) -> Part:
        self.standalone.add(id)
        if kind in _TREE_ROOMS:
            return add_tree_room(plan, id, number or "top")
        return add_place(plan, id, kind, number or "")

    def _add(self, plan: Plan, square: str | None) -> None:
        self.plans.append(plan)
        for part in plan.parts:
            if part.at is not None:
                continue
            if square:
                self._hosts[part.id.printed] = square
            self.unconnected.append(part)
            # The first is a square, a place elsewhere, or a castle as a whole.
            if part is not plan.parts[0] and part.template != "castle":
                self.showing.setdefault(place_key(part.role), {})[square or ""] = part
