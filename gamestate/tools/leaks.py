"""Tests whether a game tells a player anything that they may not see."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, zip_longest
from random import Random

import msgspec

from gamestate.model.commands import Reseed
from gamestate.model.errors import GameStateError, Refused, RuleError
from gamestate.model.events import Event
from gamestate.rules.rulebook import Rules, visibility_of
from gamestate.rules.step import Step
from gamestate.saves.binary_format import dumps
from gamestate.state.patch import diff
from gamestate.state.world import World
from gamestate.tools.errors import ArgumentError, require
from gamestate.tools.twins import Twin, is_still_hidden, twins
from symbols import Symbol
from symbols.symbol import as_symbol

MAX_CANDIDATES = 200  # events whose refusals are compared, in each position


class Leak(msgspec.Struct, frozen=True):
    """`world` and `twin` differ only in `secret`, and yet `viewer` can tell them apart through `channel`."""

    viewer: Symbol
    secret: str
    channel: str
    told: tuple[str, str]  # what the channel gives in the world, and in its twin
    moves: list[tuple[Symbol, Event]]  # the actors and events that lead to `world`
    world: World
    twin: World

    def __str__(self) -> str:
        return (
            f"After {len(self.moves):,} moves, {self.viewer} can tell from {self.channel} whether {self.secret}.\n"
            f"  if not: {self.told[0]}\n  if so:  {self.told[1]}"
        )


def find_leak(
    world: World,
    rules: Rules,
    *,
    players: Iterable[Symbol | str] | None = None,
    reveals: Iterable[type[Event]] = (),
    games: int = 10,
    moves: int = 30,
    seed: int = 0,
) -> Leak | None:
    """The first leak in some random games, or None if they show none. `players` defaults to every person.

    In each position it changes one thing that a player may not see, and compares all that they are told. `reveals`
    lists the events whose results are meant to depend on what is hidden, such as a showdown.
    """
    require(World, world=world)
    require(Rules, rules=rules)
    require(int, games=games, moves=moves, seed=seed)
    viewers = world.find("person") if players is None else list(map(as_symbol, players))
    if not viewers:
        raise ArgumentError("the world has no person, so name those who play with players=")
    random, telling = Random(seed), tuple(reveals)
    for _ in range(games):
        now, played = world.apply(Reseed(random.getrandbits(62))), list[tuple[Symbol, Event]]()
        for _ in range(moves):
            present = [viewer for viewer in viewers if viewer in now]
            steps = [step for actor in present for step in rules.steps(now, actor)]
            step = random.choice(steps) if steps else None
            compared = None if step is None or isinstance(step.event, telling) else step
            for viewer in present:
                for twin in twins(now, rules, viewer, random):
                    for channel, told in _differences(now, twin, rules, viewer, compared):
                        return Leak(viewer, twin.secret, channel, told, played, now, twin.world)
            if step is None or step.actor is None:
                break
            played.append((step.actor, step.event))
            now = step.after
    return None


def _differences(
    world: World, twin: Twin, rules: Rules, viewer: Symbol, step: Step | None
) -> Iterator[tuple[str, tuple[str, str]]]:
    def compared(
        channel: str, told: Callable[[World], Sequence[object]]
    ) -> Iterator[tuple[str, tuple[str, str]]]:
        return _first_difference(channel, told(world), told(twin.world))

    yield from _view_difference("their view", rules.seen_by(world, viewer), rules.seen_by(twin.world, viewer))
    try:
        yield from compared("the available events", lambda either: rules.available(either, viewer))
        for event in islice(rules.candidates(world, viewer), MAX_CANDIDATES):
            yield from compared(f"the refusal of {event}", partial(_refusal, rules, event, viewer))
    except RuleError:  # the change made a position that the game never reaches
        return
    if step is None or not twin.changed:  # other dice rightly give other results
        return
    try:
        other = rules.step(twin.world, step.event, step.actor)
    except GameStateError:
        return
    # A move that shows the changed thing, or another thing in its place, is how a player is meant to learn it.
    secrets = visibility_of(rules, world, viewer).hidden
    ours, theirs = (visibility_of(rules, after, viewer) for after in (step.after, other.after))
    is_alike = all(ours.shows(key) == theirs.shows(key) for key in secrets)
    if is_alike and is_still_hidden(twin, ours) and is_still_hidden(twin, theirs):
        yield from _first_difference(
            f"the words of {step.event}", step.said_to(viewer), other.said_to(viewer)
        )
        views = rules.seen_by(step.after, viewer), rules.seen_by(other.after, viewer)
        yield from _view_difference(f"their view after {step.event}", *views)


def _refusal(rules: Rules, event: Event, actor: Symbol, world: World) -> list[str]:
    try:
        rules.step(world, event, actor)
    except Refused as error:
        return [str(error)]
    return []


def _first_difference(
    channel: str, ours: Sequence[object], theirs: Sequence[object]
) -> Iterator[tuple[str, tuple[str, str]]]:
    pairs = zip_longest(ours, theirs, fillvalue="(nothing)")
    return islice(((channel, (str(one), str(other))) for one, other in pairs if one != other), 1)


def _view_difference(channel: str, ours: World, theirs: World) -> Iterator[tuple[str, tuple[str, str]]]:
    if dumps(ours) != dumps(theirs):
        change = diff(ours, theirs)[0]
        where = f"{change.address} {change.name or change.part}"
        yield channel, (f"{where} is {change.old!s:.300}", f"{where} is {change.new!s:.300}")
