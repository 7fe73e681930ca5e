import sys
from argparse import ArgumentParser
from pathlib import Path

from examples.sokoban.window import play
from gamestate import GameStateError

parser = ArgumentParser("python -m examples.sokoban", description="Sokoban, saved after every move.")
parser.add_argument("database", nargs="?", type=Path, default="sokoban.db", help="default: %(default)s")
try:
    play(parser.parse_args().database)
except GameStateError as error:
    sys.exit(str(error))
