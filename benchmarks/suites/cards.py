"""A card game: random rollouts, and one player's view"""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

import gamestate as gs
from benchmarks.contenders import cards
from benchmarks.timing import Result, Scale, best, per_call, require_equal

LISTS = "plain lists"


def run(scale: Scale) -> Iterator[Result]:
    deals = [cards.shuffled(seed) for seed in range(min(20, scale.moves // 100))]
    by_hand, listed = "A move in a rollout", "The same, chosen from `available`"
    rollouts = {
        LISTS: list(map(cards.on_lists, deals)),
        by_hand: [cards.on_records(deal, cards.by_hand) for deal in deals],
        listed: [cards.on_records(deal, cards.by_available) for deal in deals],
    }
    works = {name: partial(_play_all, games) for name, games in rollouts.items()}
    require_equal("the contenders' games", *(work() for work in works.values()))
    moves = sum(count for count, _ in works[LISTS]())
    times = {name: seconds / moves for name, seconds in best(works, scale.rounds).items()}
    yield Result(by_hand, times[by_hand], LISTS, times[LISTS], 25)
    yield Result(listed, times[listed], LISTS, times[LISTS], 60)

    small = cards.dealt(deals[0])
    rocks = [gs.Make("rock", gs.SetAside())] * scale.items
    worlds = {"alone": small, "crowded": gs.loads(gs.dumps(small.apply(gs.Define("rock"), *rocks)))}
    views = per_call({name: partial(_own_hand, world) for name, world in worlds.items()}, scale)
    work = f"`seen_by` and a read of one's hand, beside {scale.items:,} records that need no judging"
    yield Result(work, views["crowded"], "the 51 cards alone", views["alone"], 1.5)


def _play_all(games: list[Callable[[Random], cards.Outcome]]) -> list[cards.Outcome]:
    random = Random(0)
    return [game(random) for game in games]


def _own_hand(world: gs.World) -> object:
    return cards.rules.seen_by(world, cards.SEATS[0]).all(cards.Card, at=cards.SEATS[0])
