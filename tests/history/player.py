"""A process that plays `Count`s in a database: `python -m tests.history.player DATABASE NAME MOVES`.

It prints the score once it is ready, and after each move that was acknowledged.
"""

import sys

from gamestate import Conflict, Store
from tests.history.game import Count, new_world, rules, score


def main(database, name, moves):
    with Store.open(database, rules, start=new_world()) as store:
        print(score(store.world), flush=True)
        sys.stdin.readline()
        for _ in range(int(moves)):
            while True:
                try:
                    print(score(store.dispatch(Count(name)).after), flush=True)
                    break
                except Conflict:
                    store.refresh()


if __name__ == "__main__":
    main(*sys.argv[1:])
