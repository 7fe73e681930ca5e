import sys
from argparse import ArgumentParser
from pathlib import Path

from examples.tactics.data import LEVEL, DataError
from examples.tactics.window import play
from gamestate import GameStateError

parser = ArgumentParser("python -m examples.tactics", description="A tactics game, saved after every move.")
parser.add_argument("database", nargs="?", type=Path, default="tactics.db", help="default: %(default)s")
parser.add_argument("--level", type=Path, default=LEVEL, help="a map from Tiled, as JSON")
parser.add_argument(
    "--mod", type=Path, action="append", default=[], help="a TOML table to lay over the game's"
)
arguments = parser.parse_args()
try:
    play(arguments.database, arguments.level, arguments.mod)
except (DataError, GameStateError) as error:
    sys.exit(str(error))
