import ast
from importlib import import_module
from pathlib import Path

import pytest

SOURCES = sorted((Path(__file__).parents[2] / "examples").rglob("*.py"))
OURS = (
    "symbols",
    "gamestate",
    "gamestate.dressup",
    "gamestate.tools",
    "gamestate.upgrades",
    "migrations.dressup",
)


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_an_example_uses_the_public_api_alone(source):
    for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
        assert not (isinstance(node, ast.Attribute) and node.attr == "table")
        if isinstance(node, ast.ImportFrom) and node.module.startswith(OURS):
            assert node.module in OURS
            assert {alias.name for alias in node.names} <= set(import_module(node.module).__all__)
