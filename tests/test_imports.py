"""Imports go one way."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# "gamestate" is the package's own __init__, which gathers the public names of the parts before it.
ORDER = [
    "symbols",
    *(f"gamestate.{part}" for part in ("name_clash", "model", "state", "rules", "saves", "history")),
    "gamestate",
    *(f"gamestate.{part}" for part in ("upgrades", "tools", "dressup", "inspector", "cli", "__main__")),
    "migrations",
]
# Within a part, each folder or file imports only from those before it. Those not named may come anywhere.
FOLDERS = {
    "state": "reads storage metadata queries editing changes world browse builder patch replay positions views",
    "tools": "errors event_compat attributes display rpc loading search profiling secrets play",
    "dressup": "legacy layout rooms version2",
    "cli": "terminal arguments keyboard rescue main_thread display textgame commands app",
}
STORAGE = ("gamestate.state.storage", "gamestate.state.metadata.ids", "gamestate.state.queries.areas")
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("symbols", "gamestate", "migrations")
    for path in (ROOT / package).rglob("*.py")
}


def imports_of(module):
    found = set()
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = {f"{node.module}.{alias.name}" for alias in node.names}
            found |= {name if name in FILES else node.module for name in names}
    return found


IMPORTS = {module: imports_of(module) for module in FILES}
OURS = {module: imported & FILES.keys() for module, imported in IMPORTS.items()}


def rank(module):
    parts = module.split(".")
    return ORDER.index(".".join(parts[:2]) if parts[0] == "gamestate" else parts[0])


def test_each_part_imports_only_from_those_above_it():
    assert [
        (module, other) for module, others in OURS.items() for other in others if rank(other) > rank(module)
    ] == []


@pytest.mark.parametrize("part", FOLDERS)
def test_the_folders_of_a_part_import_one_way(part):
    order = [f"gamestate.{part}.{name}" for name in FOLDERS[part].split()]
    assert set(order) <= FILES.keys()
    folders = {name for name, path in FILES.items() if path.match(f"gamestate/{part}/*/__init__.py")}
    assert folders <= set(order)
    for index, folder in enumerate(order):
        imported = {other for module in FILES if module.startswith(folder) for other in OURS[module]}
        assert not {other for other in imported if other.startswith(tuple(order[index + 1 :]))}, folder


def test_no_modules_import_each_other():
    assert len(list(TopologicalSorter(OURS).static_order())) == len(FILES)


def test_storage_is_private_to_state_and_saves():
    assert set(STORAGE) <= FILES.keys()
    storage = {module for module in FILES if module.startswith(STORAGE)}
    for module, path in FILES.items():
        if not module.startswith(("gamestate.state", "gamestate.saves")):
            assert not OURS[module] & storage, module
            assert not re.search(r"\._table\b", path.read_text(encoding="utf-8")), module
    for path in (*(ROOT / "examples").rglob("*.py"), *(ROOT / "benchmarks").rglob("*.py")):
        assert not re.search(r"\._table\b|gamestate\.state", path.read_text(encoding="utf-8")), path


def test_importing_the_library_loads_no_interface_and_no_game():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import gamestate, sys; print(*sys.modules)"], cwd=ROOT, text=True
    )
    assert not {
        "typer",
        "rich",
        "flask",
        "psycopg",
        "migrations",
        "gamestate.dressup",
        "gamestate.tools",
    } & set(loaded.split())


def test_only_the_default_of_the_command_line_knows_the_first_game():
    general = {module: others for module, others in OURS.items() if "dressup" not in module}
    users = [module for module, others in general.items() if any("dressup" in other for other in others)]
    assert users == ["gamestate.cli.arguments"]
