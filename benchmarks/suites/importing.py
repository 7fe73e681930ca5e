"""Importing a legacy save"""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.board import STEPS
from benchmarks.timing import Result, Scale, best
from gamestate.dressup import default_world
from gamestate.dressup.default_map import SQUARES
from migrations.dressup import export_save, import_save


def run(scale: Scale) -> Iterator[Result]:
    side, things = scale.medium, scale.crowd
    kinds = [kind for kind, _ in SQUARES.values()]
    saves = {
        "the default world alone": export_save(default_world(), ids=False)["state"]["world"],
        f"{side}×{side} forest with {things:,} things": _legacy(side, things, ["forest"]),
        f"{side}×{side} of the default world's kinds, with {things:,} things": _legacy(side, things, kinds),
    }
    with TemporaryDirectory() as name:
        for what, document in saves.items():
            yield _importing(what, Path(name, "old.json"), json.dumps(document, indent=2), scale.rounds)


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


def _importing(what: str, path: Path, text: str, rounds: int) -> Result:
    path.write_text(text)
    times = best({"ours": lambda: import_save(path), "json": lambda: json.loads(text)}, rounds)
    return Result(f"Import {what}", times["ours"], "`json.loads`", times["json"], 25)
