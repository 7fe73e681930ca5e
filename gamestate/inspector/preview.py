"""Tries events without playing them: which are accepted, how long their rules take, and what those are given."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from time import monotonic
from typing import Any

import msgspec
from msgspec.structs import replace

from gamestate import (
    Arrive,
    Cmd,
    Event,
    GameStateError,
    Globals,
    Go,
    Notice,
    Refused,
    Rules,
    Step,
    Symbol,
    World,
)
from gamestate.inspector.outline import addresses_in, outline
from gamestate.inspector.steps import effects, message_json
from gamestate.inspector.viewpoint import Viewpoint
from gamestate.model.message import fields_of
from gamestate.rules.candidates import distinct
from gamestate.rules.dispatch import Rule
from gamestate.state import browse
from gamestate.tools.profiling.profiler import Profiler

PAGE = 60
TIMEOUT = 0.3  # seconds of trying events, after which a page ends early
MAX_CALLS = 20
_BLANKS = {str: "", Symbol: "", int: 0, float: 0.0, bool: False}
_BATCH = 200  # events that are listed in one run of the game's code


class Trials:
    """Events for one actor, or for the player whose view it is. With `at`, as if the friend stood there."""

    def __init__(self, view: Viewpoint, at: str | None, actor: str | None) -> None:
        view.require_valid()
        world = view.whole
        self._view, self._actor, self._world = view, view.player or actor, world
        browse.actor(world, self._actor)  # so that an unknown actor is not taken for a fault of the game's
        if at and not view.player and world.has_friend and world.friend.at != world.places[at].id:
            self._world = world.apply(Go(at))

    def events(self, about: str | None, start: int, with_offers: bool) -> dict[str, Any]:
        """A page of the events that `available` would try, with the outcome of each and the times of their rules.

        With `about`, only those that name that address.
        """
        view = self._view
        profiler, deadline = Profiler(view.rules), 0.0
        failing = 0.0  # seconds that do not count, so that a rule which was stopped hides no event after it
        listed: list[dict[str, Any]] = []
        following = None
        for number, event in enumerate(islice(self._candidates(with_offers), start, None), start):
            if number == start:
                deadline = monotonic() + TIMEOUT
            elif len(listed) == PAGE or monotonic() > deadline + min(failing, view.rule_set.time_limit + 1):
                following = number
                break
            addresses = list(addresses_in(event))
            if about is None or about in addresses:
                started = monotonic()
                _, outcome = self._attempt(profiler.rules, event)
                if outcome["outcome"] == "failed":
                    failing += monotonic() - started
                named = {"addresses": addresses, "templates": view.templates(addresses)}
                listed.append({"event": message_json(event)} | named | outcome)
        return {
            "events": listed,
            "unchosen": [] if view.player else _unchosen(view.rules),
            "times": {} if view.player else msgspec.to_builtins(profiler.report()),
            "imagined": self._world is not view.whole,
            "next": following,
        }

    def preview(self, event: Event, start: int, is_brief: bool) -> dict[str, Any]:
        """The view that each rule is given for an event, and what the step would do. A player is told neither."""
        view, rules = self._view, self._view.rules
        calls: list[dict[str, Any]] = []
        step, outcome = self._attempt(Rules((_watched(rule, calls) for rule in rules), rules.hooks), event)
        if view.player:
            return outcome | {"calls": [], "effects": None}
        if step and step.rule and all(call["rule"] != step.rule for call in calls):  # the built-in rule
            calls.append({"rule": step.rule, "outcome": "answered", "view": outline(self._world)})
        done = step and effects(step, start, is_brief)
        return outcome | {"calls": calls, "effects": done}

    def _candidates(self, with_offers: bool) -> Iterator[Event]:
        rules, run = self._view.rules, self._view.rule_set.run
        if not with_offers:
            rules = Rules(rules, rules.hooks._replace(offers=()))
        events = run("listing the events", lambda: rules.candidates(self._world, self._actor))
        if unit_steps := _unit_steps(rules):
            events = distinct(chain(unit_steps, events))
        while batch := run("listing the events", lambda: list(islice(events, _BATCH))):
            yield from batch

    def _attempt(self, rules: Rules, event: Event) -> tuple[Step | None, dict[str, Any]]:
        try:
            event = self._view.read(message_json(event)) if self._view.player else event
            step = self._view.rule_set.step(rules, self._world, event, self._actor)
        except GameStateError as error:
            outcome = "refused" if isinstance(error, Refused) else "failed"
            return None, {"outcome": outcome, "reason": str(error)}
        return step, {"outcome": "available", "reason": None}


def _unit_steps(rules: Rules) -> list[Event]:
    """One cell each way, for events such as `Walk(dx, dy)`. `available` cannot list their numbers."""
    return [
        event(dx=dx, dy=dy)
        for event in rules.events
        if event.chosen and {f.name: f.type for f in fields_of(event) if f.required} == {"dx": int, "dy": int}
        for dy, dx in product((-1, 0, 1), repeat=2)
        if dx or dy
    ]


def _unchosen(rules: Rules) -> list[dict[str, Any]]:
    """The events that the game's own program would send, such as a deal. Only rules raise an `Arrive` or a notice."""
    return [
        {"type": event.__name__} | {f.name: _BLANKS.get(f.type) for f in fields_of(event) if f.required}
        for event in rules.events
        if not event.chosen and event is not Arrive and not issubclass(event, Notice)
    ]


def _watched(rule: Rule, calls: list[dict[str, Any]]) -> Rule:
    """The rule, noting in `calls` what it is given and how it answers."""

    def on_event(world: World, g: Globals, event: Event) -> Sequence[Cmd] | None:
        call: dict[str, Any] = {"rule": rule.name, "outcome": "failed"}
        if is_noted := len(calls) < MAX_CALLS:
            calls.append(call)
        try:
            view = world if rule.view is None else rule.view(world, event)
            call["view"] = outline(view) if is_noted else None
            commands = rule.on_event(view, g, event)
        except Refused:
            call["outcome"] = "refused"
            raise
        call["outcome"] = "passed" if commands is None else "answered"
        return commands

    return replace(rule, view=None, on_event=on_event)
