"""Runs the command in this process, or as a real one."""

import io
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from gamestate.cli import main

ROOT = Path(__file__).resolve().parents[2]
COMMAND = (sys.executable, "-m", "gamestate")
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}

D4, E4 = "world(start)(square(D4))", "world(start)(square(E4))"
ROOM = f"{E4}(castle(N))(room({{}}))".format
TRAP = ROOM(3)
TO_TRAP = ("go e", "go in", "go door 3")


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def last_turn(self):
        return self.out.rpartition("\n> ")[2]

    def fails_with(self, *parts):
        """Whether it failed with one line on standard error that holds all these."""
        assert self.code != 0
        assert self.err.count("\n") == 1, self.err
        return all(part in self.err for part in parts)


class _Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


def run(*args, input=b"", terminal=False):
    stdin = (_Terminal if terminal else io.TextIOWrapper)(io.BytesIO(input), encoding="utf-8")
    with (
        patch("sys.stdin", stdin),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
    ):
        code = main(list(map(str, args)))
    return Result(code, out.getvalue(), err.getvalue())


def play(lines, *args, terminal=False):
    return run("play", *args, input="".join(f"{line}\n" for line in lines).encode(), terminal=terminal)


def start(*args, env=(), **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*COMMAND, *map(str, args)], env=ENVIRONMENT | dict(env), **pipes | options)
