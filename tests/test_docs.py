"""The examples in the README and the manual run, and the manual covers the public names."""

import doctest
import importlib
import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_page(page, monkeypatch):
    """Run a page's Python blocks in order, and give the names that they define."""
    module = ModuleType(f"docs_{page.stem}")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(r"^```(?:python|pycon)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        code, line = block[1], text.count("\n", 0, block.start(1))
        if code.startswith(">>>"):
            test = doctest.DocTestParser().get_doctest(code, {}, page.name, str(page), line)
            test.globs = vars(module)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS, verbose=False)
            assert not runner.run(test, clear_globs=False).failed
        else:
            exec(compile("\n" * line + code, str(page), "exec"), vars(module))
    return module


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_the_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(page, monkeypatch)
    links = re.findall(
        r"\]\((?!https?:|#)([\w./-]+\.\w+|[\w./-]+/)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8")
    )
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    "package", ["symbols", "gamestate", "gamestate.dressup", "gamestate.tools", "gamestate.upgrades"]
)
def test_every_public_name_is_in_the_manual(package):
    words = set(re.findall(r"\w+", " ".join(page.read_text(encoding="utf-8") for page in PAGES)))
    assert set(importlib.import_module(package).__all__) - words == set()
