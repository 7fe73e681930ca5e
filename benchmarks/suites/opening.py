"""Importing a legacy save, and reopening a database"""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.board import walk
from benchmarks.timing import Result, Scale, best
from gamestate import Leave, Store, load, save
from gamestate.dressup import default_world, grid_world, rules
from gamestate.dressup.default_map import SQUARES
from gamestate.dressup.grid import STEPS
from migrations.dressup import export_save, import_save


def run(scale: Scale) -> Iterator[Result]:
    side, things = scale.medium, scale.crowd
    kinds = [kind for kind, _ in SQUARES.values()]
    saves = {
        "the default world alone": export_save(default_world())["state"]["world"],
        f"{side}×{side} forest with {things:,} things": _legacy(side, things, ["forest"]),
        f"{side}×{side} of the default world's kinds, with {things:,} things": _legacy(side, things, kinds),
    }
    with TemporaryDirectory() as name:
        for what, document in saves.items():
            yield _importing(what, Path(name, "old.json"), json.dumps(document, indent=2))
        yield _reopening(Path(name), scale)


def _legacy(side: int, things: int, kinds: list[str]) -> dict[str, Any]:
    dice = random.Random(side)
    keys = [f"{col},{row}" for row in range(side) for col in range(side)]
    cells: dict[str, Any] = {
        key: {"kind": dice.choice(kinds), "ways": list(STEPS), "things": []} for key in keys
    }
    for _ in range(things):
        look = {"x": dice.randint(-400, 400), "z": dice.randint(240, 410), "seed": dice.randint(1, 9999)}
        cells[dice.choice(keys)]["things"].append(
            {"kind": "rock", **look, "size": 100, "mirror": False, "tone": "#b4afa4"}
        )
    return {"cols": side, "rows": side, "start": keys[0], "cells": cells}


def _importing(what: str, path: Path, text: str) -> Result:
    path.write_text(text)
    return Result(
        f"Import {what}",
        best(lambda: import_save(path), 5),
        "`json.loads`",
        best(lambda: json.loads(text), 5),
        25,
    )


def _reopening(folder: Path, scale: Scale) -> Result:
    start = grid_world(scale.medium, scale.medium)
    with Store.open(folder / "game.db", rules, start=start, synchronous=False) as store:
        for dir in walk(scale.medium, scale.moves):
            store.dispatch(Leave(store.world.friend.at, dir))
        save(store.world, folder / "game.gsave")
        # While the writer is still open, as after a crash.
        reopening = best(lambda: Store.open(folder / "game.db", rules).close(), 5)
    loading = best(lambda: load(folder / "game.gsave"), 5)
    return Result(f"Reopen after {scale.moves:,} moves", reopening, "loading one save", loading)
