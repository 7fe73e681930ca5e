"""Tells a game's own code from the libraries that it calls, so that a fault is named where its author can mend it."""

import sysconfig
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from traceback import walk_tb
from types import FrameType

Frame = tuple[FrameType, int]
"""A call under way, and the line that it is at."""

INSTALLED = {"site-packages", "dist-packages"}
_ROOT = Path(__file__).parents[3]
_PARTS = ("model", "state", "rules", "saves", "history", "tools", "inspector", "cli")
_OURS = (_ROOT / "symbols", *(_ROOT / "gamestate" / part for part in _PARTS))
_OWN, _INSTALLED, _NO_GAME = range(3)


def game_frames(frames: Iterable[Frame]) -> list[Frame]:
    """Those in the author's own files. If there are none, the game may be an installed package."""
    ranked = [(_rank(frame.f_code.co_filename), (frame, line)) for frame, line in frames]
    best = min((rank for rank, _ in ranked), default=_NO_GAME)
    return [frame for rank, frame in ranked if rank == best != _NO_GAME]


def is_library(frame: FrameType) -> bool:
    return _rank(frame.f_code.co_filename) != _OWN


def origin_of(error: BaseException) -> str | None:
    """The last line of the game's own that led to an error or to its causes."""
    frames = game_frames(frame for cause in _causes(error) for frame in walk_tb(cause.__traceback__))
    return file_and_line(frames[-1]) if frames else None


def file_and_line(frame: Frame) -> str:
    return f"{frame[0].f_code.co_filename}, line {frame[1] or frame[0].f_code.co_firstlineno}"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: list[BaseException] = []
    while error is not None and error not in seen:
        seen.append(error)
        yield error
        error = error.__cause__


@lru_cache(maxsize=1024)
def _rank(file: str) -> int:
    path = Path(file)
    if file.startswith("<") or any(map(path.is_relative_to, _OURS)):
        return _NO_GAME
    if INSTALLED.intersection(path.parts):
        return _INSTALLED
    return _NO_GAME if path.is_relative_to(sysconfig.get_path("stdlib")) else _OWN
