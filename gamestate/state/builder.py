"""Starts a world."""

import os
from collections.abc import Mapping
from copy import copy, deepcopy
from typing import Any, overload

from gamestate.model.declarations import add_class
from gamestate.model.errors import SettingError, WorldError
from gamestate.model.records import OPEN, Via, Where
from gamestate.model.ref import Ref
from gamestate.model.suggest import suggestion
from gamestate.model.template import Template, settings_for_making, template_name, template_of
from gamestate.model.values import MAX_INT
from gamestate.state.editing import counters
from gamestate.state.editing.definitions import (
    declaring,
    put_row,
    recheck_subclasses,
    require_extends,
    require_known_head,
)
from gamestate.state.editing.draft import Draft
from gamestate.state.editing.effects import destination, perform, play_as
from gamestate.state.queries.bindings import T
from gamestate.state.queries.references import require_references
from gamestate.state.storage.rows import (
    DRAWS,
    GAME_KEY,
    SEED,
    TEMPLATE,
    Barrier,
    checked_barrier,
    sorted_dirs,
)
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import print_part, printed_form, unchecked

Settings = Mapping[str, object] | None
AnyTemplate = type[Template] | Symbol | str


class WorldBuilder:
    """Builds a first world. Without `seed`, its dice are seeded at random.

    >>> builder = WorldBuilder(seed=1)
    >>> hall, yard = builder.place("house(hall)", "room"), builder.place("house(yard)", "room")
    >>> builder.way(hall, "N", yard, back="S")
    >>> builder.play_as(builder.make("person", at=hall, name="ada"))
    >>> builder.build().friend
    Friend(id=Symbol('house(hall)(person(ada))'), at=Symbol('house(hall)'))
    """

    def __init__(self, seed: int | None = None, version: int = 1) -> None:
        if seed is None:
            seed = int.from_bytes(os.urandom(8))
        if type(seed) is not int or type(version) is not int or not 0 <= version <= MAX_INT:
            raise WorldError(f"the seed and the version are whole numbers, not {seed!r} and {version!r}")
        self._draft = Draft.blank(seed & MAX_INT, version)
        self._templates: dict[object, str] = {}
        self._classes: dict[str, type[Template]] = {}
        self._implied: dict[str, None] = {}  # templates that only their use has defined
        # Ways are gathered by place, so that each place's row is rewritten once rather than for each way.
        self._ways: dict[str, dict[str, str]] = {}
        self._barriers: dict[str, dict[str, Barrier]] = {}

    def template(self, template: AnyTemplate, settings: Settings = None) -> None:
        """Declare a class, or define a template. `settings` is its row of defaults, which win over the class's.

        First use does either, except for a template that extends a class.
        """
        draft, name = (
            self._draft,
            self._use(template) if isinstance(template, type) else template_name(template),
        )
        if settings is not None or not isinstance(template, type):
            put_row(draft, name, settings, keeps_others=draft.schema[name].fields is not None)
            recheck_subclasses(draft, name)
        self._implied.pop(name, None)

    @overload
    def place(self, id: Symbol | str, template: T | type[T], settings: Settings = None) -> Ref[T]: ...
    @overload
    def place(self, id: Symbol | str, template: Symbol | str, settings: Settings = None) -> Ref[Any]: ...
    def place(self, id: Symbol | str, template: Template | AnyTemplate, settings: Settings = None) -> Symbol:
        """Add a place, from an object or from a template and settings. At `GAME`, give the game its settings."""
        key = printed_form(id)
        name, settings = self._parts(template, settings)
        if key == name == GAME_KEY:
            self._draft.put_settings(
                self._draft.row(key), self._draft.schema[key].own_settings(key, settings)
            )
        else:
            counters.create(self._draft, key, name, "place", "", settings)
            self._ways[key] = {}
        return unchecked(key)

    def way(
        self, place: Symbol | str, dir: str, to: Symbol | str, back: str | None = None, via: Via = OPEN
    ) -> None:
        """Give a place its way in one direction. With `back`, `to` gets a way back, through the same `via`.

        It is an error if either has another way in that direction.
        """
        start, end = printed_form(place), printed_form(to)
        ways, barrier = self._ways_of(start), None if via is OPEN else checked_barrier(via)
        if (
            type(dir) is not str
            or not dir.isascii()
            or (back is not None and not (type(back) is str and back.isascii()))
        ):
            sorted_dirs((dir,) if back is None else (dir, back))  # refuses a direction that is no text
        if dir in ways:
            self._require_same_way(start, dir, end, barrier)
        if back is not None:
            if back in (ways_back := self._ways_of(end)):
                self._require_same_way(end, back, start, barrier)
            ways_back[back] = start
        ways[dir] = end
        if barrier or self._barriers:
            for key, direction in ((start, dir), (end, back)):
                if direction is not None and (barrier or key in self._barriers):
                    self._barriers.setdefault(key, {})[direction] = barrier

    @overload
    def make(
        self,
        what: T | type[T],
        /,
        at: Symbol | str | Where,
        name: str | int | Symbol | None = None,
        settings: Settings = None,
        id: Symbol | str | None = None,
        *,
        template: AnyTemplate | None = None,
    ) -> Ref[T]: ...
    @overload
    def make(
        self,
        what: Symbol | str | None = None,
        /,
        at: Symbol | str | Where | None = None,
        name: str | int | Symbol | None = None,
        settings: Settings = None,
        id: Symbol | str | None = None,
        *,
        template: Template | AnyTemplate | None = None,
    ) -> Ref[Any]: ...
    def make(
        self,
        what: Template | AnyTemplate | None = None,
        /,
        at: Symbol | str | Where | None = None,
        name: str | int | Symbol | None = None,
        settings: Settings = None,
        id: Symbol | str | None = None,
        *,
        template: Template | AnyTemplate | None = None,
    ) -> Symbol:
        """Add an instance, from an object or from a template and settings. `template` may name one that extends it.

        Its id is `id`, or else its holder's with its kind and its name or the next number.
        """
        if what is None:
            what, template = template, None
        if what is None or at is None or isinstance(template, Template):
            raise WorldError("make takes one object or template, and at=, as in make(Troll(), at=cave)")
        template, settings = self._parts(what, settings, template)
        kind, holder = destination(self._draft, template, at)
        if id is not None:
            id = printed_form(id)
        elif name is not None:
            id = counters.named_id(template, at, print_part(name))
        return unchecked(counters.create(self._draft, id, template, kind, holder, settings).id)

    def set(self, id: Symbol | str, name: str, value: object) -> None:
        """Set one setting of what is there already, or of `GAME`."""
        self._draft.set(self._draft.row_at(id), name, value)

    def play_as(self, person: Symbol | str) -> None:
        """Choose the friend."""
        play_as(self._draft, printed_form(person))

    def copy(self, seed: int | None = None) -> "WorldBuilder":
        """Another builder with all that this one has so far, and its own dice."""
        other = WorldBuilder(seed)
        own_seed, other._draft = other._draft.get(SEED), Draft.of(self._draft.snapshot())
        other._draft.put(SEED, own_seed)
        other._draft.put(DRAWS, 0)
        other._draft.unchecked = copy(self._draft.unchecked)
        other._templates = self._templates.copy()
        other._classes, other._implied = self._classes.copy(), self._implied.copy()
        other._ways, other._barriers = deepcopy(self._ways), deepcopy(self._barriers)
        return other

    def build(self) -> World:
        """The world so far. The builder may go on, and that world stays as it is."""
        draft = self._draft
        for name in self._implied:  # a class may have been declared since
            self._require_no_class(name)
        for name in draft.schema.names():
            require_known_head(draft.schema, name)
        for barriers in self._barriers.values():
            for barrier in filter(None, barriers.values()):
                draft.row(barrier[1])
        # A place's own text for each address, so that all the ways to it share one.
        shared = {key: key for key in self._ways}
        for key, ways in self._ways.items():
            if ways:
                dirs, barred = sorted_dirs(tuple(ways)), self._barriers.get(key)
                targets = list(map(ways.__getitem__, dirs))
                column = tuple(map(barred.get, dirs)) if barred else (None,) * len(dirs)
                draft.top[key] = draft.row(key).with_ways(
                    dirs, tuple(map(shared.get, targets, targets)), column
                )
        unchecked = draft.unchecked
        try:
            draft.check_fields()
        except SettingError:
            draft.unchecked = unchecked  # the builder may go on, and set what is missing
            raise
        require_references(draft)
        draft.settle()
        draft.flush()
        draft.classes().update({name: (kind, None) for name, kind in self._classes.items()})
        draft.forget_writes()
        return World(draft.snapshot())

    def _parts(
        self, what: Template | AnyTemplate, settings: Settings, template: AnyTemplate | None = None
    ) -> tuple[str, Settings]:
        if isinstance(what, Template) and settings is not None:
            raise WorldError(f"give a {type(what).__name__} or settings, not both")
        kind = type(what) if isinstance(what, Template) else what
        name = base = self._templates.get(kind) or self._use(kind)
        if template is None and isinstance(what, Template) and template_of(what) != base:
            template = template_of(what)
        if template is not None:
            name = self._templates.get(template) or self._use(template, base)
            require_extends(self._draft.schema, name, base)
        return name, settings_for_making(what) if isinstance(what, Template) else settings

    def _use(self, template: AnyTemplate, base: str | None = None) -> str:
        draft, name = self._draft, template_name(template)
        if isinstance(template, type):
            add_class(self._classes, template)
            for define in declaring(draft, template):
                perform(draft, define, iter(()), None)
                self._implied.pop(define.template, None)
        elif draft.get(TEMPLATE + name) is None:
            self._require_no_class(name, base)
            put_row(draft, name, None)
            self._implied[name] = None
        self._templates[template] = name
        return name

    def _require_no_class(self, name: str, base: str | None = None) -> None:
        """Under a class, a template that was never defined is most likely misspelt."""
        if any(self._draft.schema[other].fields is not None for other in (name, base or name)):
            defined = (other for other in self._draft.schema.names() if other not in self._implied)
            hint = suggestion(name, defined) or ": define it with builder.template"
            raise WorldError(f"the template {name} is not defined{hint}")

    def _require_same_way(self, key: str, direction: str, to: str, barrier: Barrier) -> None:
        if (old := self._ways[key][direction]) != to or self._barriers.get(key, {}).get(direction) != barrier:
            raise WorldError(
                f"{key} has a way {direction} already, to {old}: a place has one way for each label"
            )

    def _ways_of(self, key: str) -> dict[str, str]:
        ways = self._ways.get(key)
        if ways is None:
            raise WorldError(f"{self._draft.row(key).id} is not a place, so it can have no ways")
        return ways
