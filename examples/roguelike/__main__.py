from argparse import ArgumentParser
from pathlib import Path

from examples.roguelike.window import play

parser = ArgumentParser("python -m examples.roguelike", description="A roguelike, with undo and save slots.")
parser.add_argument("saves", nargs="?", type=Path, default="roguelike-saves", help="default: %(default)s")
parser.add_argument("--seed", type=int, help="the same seed gives the same dungeon")
options = parser.parse_args()
play(options.saves, options.seed)
