"""Looks ahead, for the player's preview and for the enemy. Both try moves with other dice than the real ones."""

from collections.abc import Iterator
from statistics import mean

from examples.tactics import board, game
from examples.tactics.board import Pos
from examples.tactics.game import FIELD, Attack, EndTurn, Field, Unit, Walk
from gamestate import Event, Ref, Reseed, Step, Store, World

SEEDS = (2, 5, 0)  # their first rolls of a three-sided die all differ
ALERT = 7  # a foe that has not been struck waits until a hero is this near


def outcomes(world: World, plan: list[Event]) -> list[World]:
    """The world after a plan, for each roll of the die."""
    found = []
    for seed in SEEDS:
        imagined = world.apply(Reseed(seed))
        for event in plan:
            imagined = game.rules.step(imagined, event).after
        found.append(imagined)
    return found


def attacks(world: World, unit: Unit) -> dict[Ref[Unit], list[Event]]:
    """For each rival that a unit can get in range of, the attack from the best square."""
    terrain, squares, found = world.get(FIELD, Field).terrain, game.routes(world, unit), {}
    for rival in _rivals(world, unit):
        gaps = {pos: gap for pos in squares if (gap := board.distance(pos, rival.pos)) <= unit.range}
        if gaps:
            best = max(gaps, key=lambda pos: (board.cover(terrain, pos), gaps[pos]))
            found[rival.id] = [*_walk(unit, best), Attack(unit.id, rival.id)]
    return found


def best_plan(world: World, unit: Unit, alert: int = ALERT) -> list[Event]:
    """The attack that gains most, or else a walk towards a rival."""
    options = attacks(world, unit)

    def gain(rival: Ref[Unit]) -> float:
        left = mean(_strength(after, rival) for after in outcomes(world, options[rival]))
        return _strength(world, rival) - left + (rival == unit.grudge)

    if options:
        return options[max(options, key=gain)]
    gaps = {rival.id: board.distance(rival.pos, unit.pos) for rival in _rivals(world, unit)}
    if not (unit.grudge or any(gap <= alert for gap in gaps.values())):
        return []
    goal = world.get(unit.grudge or min(gaps, key=gaps.__getitem__))
    paths = board.routes(
        world.get(FIELD, Field).terrain, goal.pos, 3 * board.distance(goal.pos, unit.pos) + 9
    )
    squares = [pos for pos in game.routes(world, unit) if pos in paths]
    return _walk(unit, min(squares, key=lambda pos: len(paths[pos]), default=unit.pos))


def play_turn(store: Store, alert: int = ALERT) -> Iterator[Step]:
    """Play the rest of a team's turn, a step at a time."""
    team = store.world.get(FIELD, Field).team
    for id in [unit.id for unit in store.world.all(Unit, team=team, has_attacked=False)]:
        yield from map(store.dispatch, best_plan(store.world, store.world.get(id), alert))
    yield store.dispatch(EndTurn())


def _rivals(world: World, unit: Unit) -> list[Unit]:
    return world.all(Unit, team=lambda team: team != unit.team)


def _walk(unit: Unit, to: Pos) -> list[Event]:
    return [] if to == unit.pos else [Walk(unit.id, to)]


def _strength(world: World, id: Ref[Unit]) -> int:
    """A unit's health, and 5 more for being alive."""
    return (unit := world.get(id)).health - unit.wounds + 5 if id in world else 0
