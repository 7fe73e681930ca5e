"""Random rollouts of a card game"""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from benchmarks import baseline
from benchmarks.contenders import cards
from benchmarks.timing import Result, Scale, best, require_equal

LISTS = "plain lists"
BY_HAND, LISTED = "A move in a card rollout", "The same, chosen from `available`"


def run(scale: Scale) -> Iterator[Result]:
    times = _times(scale)
    yield Result(BY_HAND, times[BY_HAND], LISTS, times[LISTS])
    yield from baseline.compare(BY_HAND, by_hand, scale, 0.5)
    yield Result(LISTED, times[LISTED], LISTS, times[LISTS])
    yield from baseline.compare(LISTED, listed, scale, None)


def by_hand(scale: Scale) -> float:
    return _times(scale)[BY_HAND]


def listed(scale: Scale) -> float:
    return _times(scale)[LISTED]


def _times(scale: Scale) -> dict[str, float]:
    deals = [cards.shuffled(seed) for seed in range(min(20, scale.moves // 100))]
    rollouts = {
        LISTS: list(map(cards.on_lists, deals)),
        BY_HAND: [cards.on_records(deal, cards.by_hand) for deal in deals],
        LISTED: [cards.on_records(deal, cards.by_available) for deal in deals],
    }
    works = {name: partial(_play_all, games) for name, games in rollouts.items()}
    require_equal("the contenders' games", *(work() for work in works.values()))
    moves = sum(count for count, _ in works[LISTS]())
    return {name: seconds / moves for name, seconds in best(works, scale.rounds).items()}


def _play_all(games: list[Callable[[Random], cards.Outcome]]) -> list[cards.Outcome]:
    random = Random(0)
    return [game(random) for game in games]
