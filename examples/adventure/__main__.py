import sys
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path

from examples.adventure.terminal import play
from gamestate import GameStateError

parser = ArgumentParser("python -m examples.adventure", description="A text adventure.")
parser.add_argument("save", nargs="?", type=Path, default="adventure.gsave", help="default: %(default)s")
try:
    with suppress(EOFError, KeyboardInterrupt):
        play(parser.parse_args().save)
except GameStateError as error:
    sys.exit(str(error))
