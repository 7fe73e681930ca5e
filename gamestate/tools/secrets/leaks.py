"""Tests whether a game tells a player anything that they may not see."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, zip_longest
from random import Random

import msgspec

from gamestate.model.annotations import is_subclass
from gamestate.model.commands import Reseed
from gamestate.model.errors import GameStateError, Refused, RuleError
from gamestate.model.events import Event, Tick
from gamestate.model.records import GAME
from gamestate.model.suggest import suggestion
from gamestate.rules.rulebook import Rules, visibility_of
from gamestate.rules.step import Step
from gamestate.saves.binary_format import dumps
from gamestate.state.patch import diff
from gamestate.state.world import World
from gamestate.tools.errors import ArgumentError, require
from gamestate.tools.secrets.twins import Twin, is_still_hidden, twins
from symbols import Symbol
from symbols.symbol import as_symbol

MAX_CANDIDATES = 200  # events whose refusals are compared, in each position
MAX_TICKS = 3  # after each move

_Found = tuple[str, tuple[str, str]]  # a channel, and what it tells in each world


class Leak(msgspec.Struct, frozen=True):
    """`world` and `twin` differ only in `secret`, and yet `viewer` can tell them apart through `channel`."""

    viewer: Symbol
    secret: str
    channel: str
    told: tuple[str, str]  # what the channel gives in the world, and in its twin
    moves: list[
        tuple[Symbol | None, Event]
    ]  # the actors and events that lead to `world`, from a start with its seed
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
    reveals_to_actor: Iterable[type[Event]] = (),
    games: int = 10,
    moves: int = 30,
    seed: int = 0,
) -> Leak | None:
    """The first leak in some random games, or None if they show none. `players` defaults to every person.

    In each position it changes one thing that a player may not see, and compares all that they are told. `reveals`
    lists the events whose results are meant to depend on what is hidden, such as a showdown. The results of those in
    `reveals_to_actor`, such as a peek, may do so only for the player who acts.
    """
    require(World, world=world)
    require(Rules, rules=rules)
    require(int, games=games, moves=moves, seed=seed)
    if min(games, moves) < 1:
        raise ArgumentError("games and moves are at least 1, or nothing would be tested")
    if isinstance(players, str | Symbol):
        raise ArgumentError(f"players is a list, as in players=[{str(players)!r}]")
    viewers = world.find("person") if players is None else list(map(as_symbol, players))
    if not viewers:
        raise ArgumentError("the world has no person, so name those who play with players=")
    random, to_all, to_actor = Random(seed), _classes(reveals), _classes(reveals_to_actor)
    unmet = {template for template, _ in rules.hooks.visible} - {GAME.printed}
    absent, has_played = set(viewers), False
    for _ in range(games):
        now, played = world.apply(Reseed(random.getrandbits(62))), list[tuple[Symbol | None, Event]]()
        for _ in range(moves):
            unmet = {template for template in unmet if not now.find(template)}
            present = [viewer for viewer in viewers if viewer in now]
            absent.difference_update(present)
            step = _random_step(now, rules, present, random)
            for viewer in present:
                may_reveal = step and isinstance(
                    step.event, to_all + (to_actor if step.actor == viewer else ())
                )
                for twin in twins(now, rules, viewer, random):
                    for channel, told in _differences(now, twin, rules, viewer, None if may_reveal else step):
                        return Leak(viewer, twin.secret, channel, told, played, now, twin.world)
            if step is None:
                break
            played.append((step.actor, step.event))
            now, has_played = step.after, True
    if absent:
        name = min(map(str, absent))
        hint = suggestion(name, map(str, world.find("person"))) or "."
        raise ArgumentError(f"the player {name} was never in the world, so was not tested{hint}")
    if not has_played:
        raise ArgumentError("no move was played, so nothing was tested: list events with rules.offer")
    if unmet:
        hint = suggestion(min(unmet), world.templates) or "."
        raise ArgumentError(f"rules.visible names the template {min(unmet)}, which no record ever had{hint}")
    return None


def _classes(events: Iterable[type[Event]]) -> tuple[type[Event], ...]:
    kinds = tuple(events) if isinstance(events, Iterable) else (events,)
    if not all(is_subclass(kind, Event) for kind in kinds):
        raise ArgumentError(
            f"the events that reveal are a list of classes, such as [Call], not {events!r:.200}"
        )
    return kinds


def _random_step(world: World, rules: Rules, players: list[Symbol], random: Random) -> Step | None:
    """One of the players' moves, or the tick that runs the next waiting list."""
    steps = [step for player in players for step in rules.steps(world, player)]
    steps += [rules.step(world, Tick((held.due or 0) - world.clock)) for held in world.waiting[:1]]
    return random.choice(steps) if steps else None


def _differences(
    world: World, twin: Twin, rules: Rules, viewer: Symbol, step: Step | None
) -> Iterator[_Found]:
    def compared(channel: str, told: Callable[[World], Sequence[object]]) -> Iterator[_Found]:
        return _first_difference(channel, told(world), told(twin.world))

    yield from _view_difference("their view", rules.seen_by(world, viewer), rules.seen_by(twin.world, viewer))
    try:
        yield from compared("the available events", lambda either: rules.available(either, viewer))
        for event in islice(rules.candidates(world, viewer), MAX_CANDIDATES):
            yield from compared(f"the refusal of {event}", partial(_refusal, rules, event, viewer))
    except RuleError:  # the change made a position that the game never reaches
        return
    if step is not None:
        with suppress(GameStateError):  # the move is not possible in the twin
            yield from _step_differences(
                step, rules.step(twin.world, step.event, step.actor), twin, rules, viewer
            )


def _step_differences(ours: Step, theirs: Step, twin: Twin, rules: Rules, viewer: Symbol) -> Iterator[_Found]:
    """Compares the results of one move, and then of the commands that it left waiting."""
    event, secrets = ours.event, visibility_of(rules, ours.before, viewer).hidden
    for _ in range(MAX_TICKS):
        one, other = (visibility_of(rules, step.after, viewer) for step in (ours, theirs))
        # A move that shows the changed thing, or another in its place, is how a player is meant to learn it.
        is_alike = all(one.shows(key) == other.shows(key) for key in secrets)
        if not (is_alike and is_still_hidden(twin, one) and is_still_hidden(twin, other)):
            return
        views = rules.seen_by(ours.after, viewer), rules.seen_by(theirs.after, viewer)
        in_view = list(_view_difference(f"their view after {event}", *views))
        # Other dice rightly give other results. Words are suspect only if all that the dice decided is hidden.
        if not twin.changed and (in_view or ours.after.key() == theirs.after.key()):
            return
        yield from _first_difference(f"the words of {event}", ours.said_to(viewer), theirs.said_to(viewer))
        yield from in_view
        if not (waiting := ours.after.waiting):
            return
        tick = Tick((waiting[0].due or 0) - ours.after.clock)
        ours, theirs = rules.step(ours.after, tick), rules.step(theirs.after, tick)


def _refusal(rules: Rules, event: Event, actor: Symbol, world: World) -> list[str]:
    try:
        rules.step(world, event, actor)
    except Refused as error:
        return [str(error)]
    return []


def _first_difference(channel: str, ours: Sequence[object], theirs: Sequence[object]) -> Iterator[_Found]:
    pairs = zip_longest(ours, theirs, fillvalue="(nothing)")
    return islice(((channel, (str(one), str(other))) for one, other in pairs if one != other), 1)


def _view_difference(channel: str, ours: World, theirs: World) -> Iterator[_Found]:
    if dumps(ours) != dumps(theirs):
        change = diff(ours, theirs)[0]
        where = f"{change.address} {change.name or change.part}"
        yield channel, (f"{where} is {change.old!s:.300}", f"{where} is {change.new!s:.300}")
