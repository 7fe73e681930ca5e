"""A game's rules: registering them, stepping with them, and swapping one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, filterfalse
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from gamestate.model.annotations import is_subclass
from gamestate.model.commands import Cmd
from gamestate.model.errors import Refused, RuleError
from gamestate.model.events import Event, Leave
from gamestate.model.message_codec import event_among
from gamestate.model.suggest import suggestion
from gamestate.model.template import Template, template_name
from gamestate.rules.candidates import candidates, distinct
from gamestate.rules.compatibility import check_waiting_events
from gamestate.rules.dispatch import Dispatchers, Rule, View, name_of
from gamestate.rules.executor import Executor
from gamestate.rules.globals import Globals
from gamestate.rules.secrets import (
    Secrets,
    Visible,
    as_seen,
    may_name_secrets,
    resolved,
    subject_template,
    told,
)
from gamestate.rules.step import Step
from gamestate.rules.timers import Timers, log_dropped
from gamestate.state import browse
from gamestate.state.queries.reach import actor_of
from gamestate.state.views.redaction import redacted
from gamestate.state.views.visibility import Visibility
from gamestate.state.world import World, check_names, check_once, draft_of
from symbols import Symbol
from symbols.symbol import printed_form, unchecked

OnEvent = Callable[[Any, Globals, Any], Sequence[Cmd] | None]
Guard = Callable[[World, Globals, Event], None]
F = TypeVar("F", bound=OnEvent)
G = TypeVar("G", bound=Guard)
V = TypeVar("V", bound=Visible)
Offer = Callable[[World, Any], Iterable[Event]]  # its actor is a Symbol, or None in a world with no person


class Hooks(NamedTuple):
    """What a `Rules` has besides its rules."""

    offers: tuple[Offer, ...] = ()
    guards: tuple[Guard, ...] = ()
    visible: tuple[tuple[str, Visible], ...] = ()  # each with its template


class Rules:
    """Pure functions from events to commands. Iterating gives each registered `Rule`.

    >>> from gamestate import Flip, Pull, WorldBuilder
    >>> rules = Rules()
    >>> @rules.on(Pull, "lamp")
    ... def switch(world, g, e):
    ...     return [Flip(e.thing)]
    >>> builder = WorldBuilder()
    >>> lamp = builder.make("lamp", at=builder.place("house(hall)", "room"), settings={"on": False})
    >>> print(*rules.step(builder.build(), Pull(lamp)).changes)
    house(hall)(lamp(1)): on false → true
    """

    def __init__(self, rules: Iterable[Rule] = (), hooks: Hooks | None = None) -> None:
        self._fill(rules, hooks or (rules.hooks if isinstance(rules, Rules) else Hooks()))

    def on(
        self,
        event: type[Event],
        template: type[Template] | Symbol | str | None = None,
        *,
        at: type[Template] | Symbol | str | None = None,
        view: View | None = None,
        name: str | None = None,
    ) -> Callable[[F], F]:
        """Register `on_event(state, globals, event)` for an event whose subject is of `template`.

        `at` narrows it to a place, or a template of place. `state` is `view(world, event)`, or else the world.
        """
        _require_event("on", event)
        subject, place = (None if text is None else template_name(text) for text in (template, at))

        def register(on_event: F) -> F:
            self._add(Rule(name or name_of(on_event), event, subject, place, view, on_event))
            return on_event

        return register

    def after(
        self, event: type[Event], template: type[Template] | Symbol | str | None = None
    ) -> Callable[[F], F]:
        """Register `listener(world, globals, event)`, which may write and return commands as a rule does.

        All of an event's listeners run, in the order of registration, after its rule's commands.
        """
        _require_event("after", event)
        subject = None if template is None else template_name(template)

        def register(listener: F) -> F:
            self._add(Rule(name_of(listener), event, subject, None, None, listener, True))
            return listener

        return register

    def offer(self, offer: Offer) -> Offer:
        """Register `offer(world, actor)`, which lists events for `available` to try besides its own."""
        self._use(self.hooks._replace(offers=(*self.hooks.offers, offer)))
        return offer

    def guard(self, guard: G) -> G:
        """Register `guard(world, globals, event)`. It runs before the rule of each event that a player chooses.

        It raises `Refused` to turn the event down, and otherwise returns None.
        """
        self._use(self.hooks._replace(guards=(*self.hooks.guards, guard)))
        return guard

    def visible(self, template: type[Template] | Symbol | str) -> Callable[[V], V]:
        """Register `visible(world, viewer, id)`, which judges each record of a template for `seen_by`.

        It gives True, False, or the names of the settings to show.
        """
        if not (isinstance(template, Symbol | str) or is_subclass(template, Template)):
            raise RuleError(
                f"rules.visible takes a template, as in @rules.visible(Card), not {template!r:.200}"
            )
        name = template_name(template)

        def register(visible: V) -> V:
            self._use(self.hooks._replace(visible=(*self.hooks.visible, (name, visible))))
            return visible

        return register

    def seen_by(self, world: World, viewer: Symbol | str) -> World:
        """The world without what `viewer` may not see: hidden records, dice, counters and waiting commands.

        It costs the records that `visible` has to judge, and what lies inside the hidden ones.

        >>> from gamestate import Carried, WorldBuilder
        >>> rules, builder = Rules(), WorldBuilder()
        >>> table = builder.place("table", "room")
        >>> ann, bob = (builder.make("person", at=table, id=name) for name in ("ann", "bob"))
        >>> _ = builder.make("card", at=Carried(bob), name="ace")
        >>> @rules.visible("card")
        ... def own_cards(world, viewer, card):
        ...     return world[card].where == Carried(viewer)
        >>> print(*rules.seen_by(builder.build(), ann).contents(bob))
        bob(hidden(1))
        """
        check_names(world, dict(self.hooks.visible))
        return redacted(visibility_of(self, world, viewer))

    def replace(self, name: str, on_event: OnEvent, *, view: View | None = None) -> Rules:
        """New rules, with another function under this name. Its events stay, and so does its view unless given."""
        names = {rule.name for rule in self}
        if name not in names:
            raise RuleError(
                f"no rule is named {name!r}{suggestion(name, names) or f'; there are {sorted(names)}'}"
            )
        swapped = (replace(r, on_event=on_event, view=view or r.view) if r.name == name else r for r in self)
        return Rules(swapped, self.hooks)

    def step(self, world: World, event: Event, actor: Symbol | str | None = None) -> Step:
        """Answer one event, for the friend or for `actor`. All of it happens, or it raises and none does."""
        try:
            return self._step(world, event, actor)
        except (Refused, RuleError) as error:
            if (viewer := self._viewer(world, actor)) is None:
                raise
            raise told(
                error, event, viewer, visibility_of(self, world, viewer), self._step
            ) from error.__cause__

    def _viewer(self, world: World, actor: Symbol | str | None) -> str | None:
        """The actor, if the world may hold secrets from them."""
        return browse.actor(world, actor) if self._has_secrets and not browse.is_partial(world) else None

    def _step(self, world: World, event: Event, actor: Symbol | str | None) -> Step:
        """As `step`, but an error may tell secrets."""
        draft = draft_of(world)
        acting = actor_of(draft, actor)
        if draft.checked_by is not self.events:
            self.check(world)
            draft.checked_by = self.events
        run = Executor(self._dispatchers, Globals, draft, [], Timers(draft))
        dispatcher, real, template = self._dispatchers[type(event)], event, None
        viewer = acting if self._has_secrets and not browse.is_partial(world) else None
        if viewer and may_name_secrets(dispatcher, event):
            real = resolved(visibility_of(self, world, viewer), dispatcher, event, viewer)
            template = subject_template(dispatcher, event, real)
        after = None
        try:
            rule, commands = run.answer(dispatcher, world, real, acting, False, template)
            if commands or type(commands) is not list:
                run.run(rule, commands, acting)
            if draft.unchecked:
                run.check_fields(rule)
            if draft.schema.references:
                run.check_references(rule, world)
            after = World(draft.commit())
        finally:
            if run.editor is not None:
                run.editor.close(after is not None)
        if dropped := run.timers.dropped:
            log_dropped(dropped)
        return Step(world, after, event, acting, rule, tuple(run.log), dropped)

    def check(self, world: World) -> None:
        """Raise `UpgradeError` if these rules cannot read an event that waits in the world, or name a changed class.

        A store does this as it opens, and `step` when it first meets a world.
        """
        check_once(world, self.events, lambda: self._check(world))

    def _check(self, world: World) -> None:
        named = (name for event in self.events for name in self._dispatchers[event].named)
        check_names(world, dict(self.hooks.visible), (*self._templates, *named))
        check_waiting_events(world, self.events)

    def candidates(self, world: World, actor: Symbol | str | None = None) -> Iterator[Event]:
        """The events that `available` tries, each once."""
        return self._candidates(world, actor, None)

    def _candidates(
        self, world: World, actor: Symbol | str | None, unlisted: dict[str, str] | None
    ) -> Iterator[Event]:
        self.check(world)
        acting = browse.actor(world, actor)
        viewer = self._viewer(world, actor)
        visibility = self._secrets.shared_visibility(world, viewer) if viewer else None
        events = candidates(world, acting, self.events, self._dispatchers, visibility, unlisted)
        if not (self.hooks.offers and (acting or not world.find("person"))):
            return events
        offered: Iterable[Event] = chain(
            *(offer(world, acting and unchecked(acting)) for offer in self.hooks.offers)
        )
        return distinct(chain(events, as_seen(visibility, offered) if visibility else offered))

    def steps(self, world: World, actor: Symbol | str | None = None) -> Iterator[Step]:
        """The step for each available event."""
        for event in self.candidates(world, actor):
            try:
                step = self._step(world, event, actor)
            except Refused:  # nobody is told, so its words need no care
                continue
            except RuleError:
                step = self.step(world, event, actor)  # which raises it without secrets
            yield step

    def available(self, world: World, actor: Symbol | str | None = None) -> list[Event]:
        """The events that would not be refused now. It costs what is in reach.

        It tries each way out, and each event whose required fields are addresses, bools, enums or literals.
        `offer` adds others. Events that are not `chosen`, such as `Arrive` and `Tick`, are left out.
        """
        return [step.event for step in self.steps(world, actor)]

    def read_event(self, data: object) -> Event:
        """The event in JSON data from a player. Only one that a player may choose is accepted.

        In a step, it can name only what its actor sees.

        >>> Rules().read_event({"type": "Tick", "ms": 1000})
        Traceback (most recent call last):
        gamestate.model.errors.UnknownType: $: unknown type 'Tick'; expected one of Leave
        """
        return event_among(data, (Leave, *(event for event in self.events if event.chosen)))

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._rules)

    def _fill(self, rules: Iterable[Rule], hooks: Hooks) -> None:
        self._rules: list[Rule] = []
        self._templates: dict[str, None] = {}  # those that they name
        self._dispatchers = Dispatchers()
        self._use(hooks)
        self.events: tuple[type[Event], ...] = ()  # the classes that have rules or listeners
        for rule in rules:
            self._add(rule)

    def _use(self, hooks: Hooks) -> None:
        self.hooks: Hooks = hooks
        self._secrets, self._has_secrets = Secrets(hooks.visible), bool(hooks.visible)
        self._dispatchers.guard_with(hooks.guards)

    def _add(self, rule: Rule) -> None:
        self._dispatchers.add(rule)
        self._rules.append(rule)
        self._templates |= dict.fromkeys(filter(None, (rule.template, rule.at)))
        self.events = self._dispatchers.events


def _require_event(method: str, event: object) -> None:
    if not is_subclass(event, Event):
        raise RuleError(f"rules.{method} takes a subclass of Event, not {event!r}")


def unregister(rules: Rules, is_dropped: Callable[[object], bool]) -> None:
    """Take the rules and hooks with certain functions out of `rules`, in place."""
    kept = [rule for rule in rules if not is_dropped(rule.on_event)]
    hooks = Hooks(
        tuple(filterfalse(is_dropped, rules.hooks.offers)),
        tuple(filterfalse(is_dropped, rules.hooks.guards)),
        tuple(pair for pair in rules.hooks.visible if not is_dropped(pair[1])),
    )
    if (kept, hooks) != (list(rules), rules.hooks):
        rules._fill(kept, hooks)


def every_candidate(rules: Rules, world: World, unlisted: dict[str, str]) -> Iterator[Event]:
    """All of the friend's events that can be listed. `unlisted` gains the name and a field of each that cannot."""
    return rules._candidates(world, None, unlisted)


def visibility_of(rules: Rules, world: World, viewer: Symbol | str) -> Visibility:
    """What `rules.seen_by` goes by."""
    return rules._secrets.visibility(world, printed_form(viewer))
