"""Starts a world."""

import os
from collections.abc import Mapping
from copy import copy, deepcopy

from gamestate.model.errors import SettingError, WorldError
from gamestate.model.records import OPEN, Via, Where
from gamestate.model.template import Template, declarations, settings_for_making, template_name
from gamestate.model.values import MAX_INT, same
from gamestate.state.draft import Draft
from gamestate.state.effects import declaring, destination, play_as
from gamestate.state.rows import FIELDS, GAME_KEY, TEMPLATE, Barrier, checked_barrier, sorted_dirs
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
        # Ways are gathered by place, so that each place's row is rewritten once rather than for each way.
        self._ways: dict[str, dict[str, str]] = {}
        self._barriers: dict[str, dict[str, Barrier]] = {}

    def template(self, template: AnyTemplate, settings: Settings = None) -> None:
        """Declare a class, or define a template with default settings. First use does either, if this has not."""
        name = self._use(template)
        if settings is not None or not isinstance(template, type):
            self._draft.define(name, settings)

    def place(self, id: Symbol | str, template: Template | AnyTemplate, settings: Settings = None) -> Symbol:
        """Add a place, from an object or from a template and settings. At `GAME`, give the game its settings."""
        key = printed_form(id)
        name, settings = self._parts(template, settings)
        if key == name == GAME_KEY:
            self._draft.put_settings(
                self._draft.row(key), self._draft.schema[key].own_settings(key, settings)
            )
        else:
            self._draft.create(key, name, "place", "", settings)
            self._ways[key] = {}
        return unchecked(key)

    def way(
        self, place: Symbol | str, dir: str, to: Symbol | str, back: str | None = None, via: Via = OPEN
    ) -> None:
        """Give a place its way in one direction. With `back`, `to` gets a way back, through the same `via`."""
        start, end = printed_form(place), printed_form(to)
        ways, barrier = self._ways_of(start), None if via is OPEN else checked_barrier(via)
        if (
            type(dir) is not str
            or not dir.isascii()
            or (back is not None and not (type(back) is str and back.isascii()))
        ):
            sorted_dirs((dir,) if back is None else (dir, back))  # refuses a direction that is no text
        if back is not None:
            self._ways_of(end)[back] = start
        ways[dir] = end
        if barrier or self._barriers:
            for key, direction in ((start, dir), (end, back)):
                if direction is not None and (barrier or key in self._barriers):
                    self._barriers.setdefault(key, {})[direction] = barrier

    def make(
        self,
        template: Template | AnyTemplate,
        at: Symbol | str | Where,
        name: str | int | Symbol | None = None,
        settings: Settings = None,
        id: Symbol | str | None = None,
    ) -> Symbol:
        """Add an instance. Its id is `id`, or else its holder's with its kind and its name or the next number."""
        template, settings = self._parts(template, settings)
        kind, holder = destination(self._draft, template, at)
        if id is not None:
            id = printed_form(id)
        elif name is not None:
            id = self._draft.named_id(template, at, print_part(name))
        return unchecked(self._draft.create(id, template, kind, holder, settings).id)

    def set(self, id: Symbol | str, name: str, value: object) -> None:
        """Set one setting of what is there already, or of `GAME`."""
        self._draft.set(self._draft.row_at(id), name, value)

    def play_as(self, person: Symbol | str) -> None:
        """Choose the friend."""
        play_as(self._draft, printed_form(person))

    def copy(self, seed: int | None = None) -> "WorldBuilder":
        """Another builder with all that this one has so far, and its own dice."""
        other = WorldBuilder(seed)
        dice, other._draft = other._draft.dice(), Draft.of(self._draft)
        other._draft.set_dice(*dice)
        other._draft.unchecked = copy(self._draft.unchecked)
        other._templates = self._templates.copy()
        other._ways, other._barriers = deepcopy(self._ways), deepcopy(self._barriers)
        return other

    def build(self) -> World:
        """The world so far. The builder may go on, and that world stays as it is."""
        draft = self._draft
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
                draft.recent[key] = draft.row(key).with_ways(
                    dirs, tuple(map(shared.get, targets, targets)), column
                )
        unchecked = draft.unchecked
        try:
            draft.check_fields()
        except SettingError:
            draft.unchecked = unchecked  # the builder may go on, and set what is missing
            raise
        draft.flush()
        draft.written = []
        return World(draft.snapshot())

    def _parts(self, template: Template | AnyTemplate, settings: Settings) -> tuple[str, Settings]:
        if not isinstance(template, Template):
            return self._templates.get(template) or self._use(template), settings
        if settings is not None:
            raise WorldError(f"give a {type(template).__name__} or settings, not both")
        return self._templates.get(type(template)) or self._use(type(template)), settings_for_making(template)

    def _use(self, template: AnyTemplate) -> str:
        draft, name = self._draft, template_name(template)
        if isinstance(template, type):
            for define in declaring(draft, template):
                draft.define(define.template, define.settings, define.fields)
            for declared in declarations(template):
                if declared.fields is not None and not same(
                    declared.fields, draft.get(FIELDS + declared.template)
                ):
                    raise WorldError(
                        f"two classes with different fields are both the template {declared.template}"
                    )
        elif draft.get(TEMPLATE + name) is None:
            draft.define(name, None)
        self._templates[template] = name
        return name

    def _ways_of(self, key: str) -> dict[str, str]:
        ways = self._ways.get(key)
        if ways is None:
            raise WorldError(f"{self._draft.row(key).id} is not a place, so it can have no ways")
        return ways
