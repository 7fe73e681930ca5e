"""The benchmarks use the public API, refuse contenders that disagree, and can rewrite their page."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks import baseline, report
from benchmarks.contenders import ours, plain, sqlite
from benchmarks.racing import race
from benchmarks.suites import moves
from benchmarks.timing import QUICK, Result, Table

ROOT = Path(__file__).parents[2]


def test_no_benchmark_reaches_into_storage():
    private = re.compile(r"\._table\b|gamestate\.(state|saves|history|model|rules)\b")
    paths = (ROOT / "benchmarks").rglob("*.py")
    assert [path.name for path in paths if private.search(path.read_text(encoding="utf-8"))] == []


def test_a_race_fails_if_a_contender_skips_its_moves():
    idle = plain.Dicts(8)
    idle.move = lambda dir: None
    with pytest.raises(AssertionError, match="positions differ"):
        race({"ours": ours.Steps(8), "idle": idle}, 8, 20, 1)


def test_the_undo_trigger_records_where_each_move_began():
    game = sqlite.UndoTrigger(3)
    game.move("E")
    game.move("W")
    assert game.db.execute("select square from undo").fetchall() == [(4,), (5,)]


def test_a_move_can_be_timed_in_a_checkout():
    (row,) = baseline.compare("A move", moves.step, replace(QUICK, moves=40_000, baseline=ROOT), 1)
    assert row.ours > 0 and row.theirs > 0
    assert list(baseline.compare("A move", moves.step, QUICK, 1)) == []


def test_writing_replaces_the_figures_and_keeps_the_text(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "environment", lambda: "Some machine.\n")  # the peers may not be installed
    page, published = tmp_path / "page.md", (ROOT / "docs" / "performance.md").read_text(encoding="utf-8")
    page.write_text(published, encoding="utf-8")
    results = [Result("Slow", 2e-3, "a peer", 1e-3, 1), Result("Small", 500, "the limit", 1000, 1, "B")]
    results.append(Result("Small", 500, "another", 250, None, "B"))
    for _ in range(2):
        report.write(page, [Table("Time", results[:1]), Table("Size", results[1:])])
    text, _, figures = page.read_text(encoding="utf-8").partition(report.MARKER)
    assert published.startswith(text + report.MARKER)
    assert [line for line in figures.splitlines() if "×" in line or "targets" in line] == [
        "| Slow | 2 ms | **2× a peer** (misses 1×) |",
        "| Small | 500 B | **0.5× the limit** (meets 1×); 2× another |",
        "This run met 1 of 2 targets.",
    ]
