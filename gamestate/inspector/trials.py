"""Tries events without playing them: which are accepted, how long their rules take, and what those are given."""

from collections.abc import Iterator, Sequence
from itertools import islice
from time import monotonic
from typing import Any

import msgspec
from msgspec.structs import replace

from gamestate import (
    Cmd,
    Event,
    GameStateError,
    Globals,
    Go,
    Refused,
    RuleError,
    Rules,
    Step,
    World,
)
from gamestate.inspector.outline import addresses_in, outline
from gamestate.inspector.steps import effects, message_json
from gamestate.rules.choosing import Rule
from gamestate.state import browse
from gamestate.tools.profiler import Profiler

PAGE = 60
PATIENCE = 0.15  # seconds of trying events, after which a page ends early
MOST_CALLS = 20


def standing_at(world: World, place: str | None) -> World:
    """The world as it would be with the friend in a place."""
    if place is None or not world.has_friend or world.friend.at == world.places[place].id:
        return world
    return world.apply(Go(place))


def events(world: World, rules: Rules, actor: str | None, about: str | None, start: int) -> dict[str, Any]:
    """A page of the events that `available` would try, with the outcome of each and the times of their rules.

    With `about`, only those that name that address.
    """
    browse.actor(world, actor)  # so that an unknown actor is not taken for a fault of the game's
    profiler, deadline = Profiler(rules), 0.0
    listed: list[dict[str, Any]] = []
    following = None
    for number, event in enumerate(islice(_candidates(world, rules, actor), start, None), start):
        if number == start:
            deadline = monotonic() + PATIENCE
        elif len(listed) == PAGE or monotonic() > deadline:
            following = number
            break
        addresses = list(addresses_in(event))
        if about is None or about in addresses:
            _, outcome = _attempt(world, profiler.rules, event, actor)
            listed.append({"event": message_json(event), "addresses": addresses} | outcome)
    return {"events": listed, "times": msgspec.to_builtins(profiler.report()), "next": following}


def preview(world: World, rules: Rules, event: Event, actor: str | None, start: int) -> dict[str, Any]:
    """The view that each rule is given for an event, and what the step would do."""
    calls: list[dict[str, Any]] = []
    step, outcome = _attempt(
        world, Rules((_watched(rule, calls) for rule in rules), rules.hooks), event, actor
    )
    if step and step.rule and all(call["rule"] != step.rule for call in calls):
        calls.append({"rule": step.rule, "outcome": "answered", "view": outline(world)})  # the built-in rule
    return outcome | {"calls": calls, "effects": step and effects(step, start)}


def _candidates(world: World, rules: Rules, actor: str | None) -> Iterator[Event]:
    try:
        yield from rules.candidates(world, actor)
    except Exception as error:  # the game's own `offer` functions run here
        raise RuleError(f"listing the events failed: {type(error).__name__}: {error}") from error


def _attempt(
    world: World, rules: Rules, event: Event, actor: str | None
) -> tuple[Step | None, dict[str, Any]]:
    try:
        return rules.step(world, event, actor), {"outcome": "available", "reason": None}
    except GameStateError as error:
        return None, {"outcome": "refused" if isinstance(error, Refused) else "failed", "reason": str(error)}


def _watched(rule: Rule, calls: list[dict[str, Any]]) -> Rule:
    """The rule, noting in `calls` what it is given and how it answers."""

    def on_event(world: World, g: Globals, event: Event) -> Sequence[Cmd] | None:
        call: dict[str, Any] = {"rule": rule.name, "outcome": "failed"}
        is_noted = len(calls) < MOST_CALLS
        calls.extend([call] * is_noted)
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
