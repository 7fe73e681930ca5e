"""The load suite at a small size, without its timing."""

from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.suites import SUITES
from tests.history.conftest import postgres_server  # noqa: F401 - a fixture

pytest.importorskip("uvicorn", reason="the card server needs the `server` extra")
load = pytest.importorskip("benchmarks.suites.load", reason="needs psycopg")


def test_a_kill_loses_and_doubles_no_move_and_the_check_would_notice_either(postgres_server, monkeypatch):  # noqa: F811
    verify = load.verify

    def verify_and_tamper(url, tables):
        verify(url, tables)
        for moves in (tables[0].moves[:-1], tables[0].moves + tables[0].moves[-1:]):
            with pytest.raises(AssertionError, match="acknowledged moves"):
                verify(url, [replace(tables[0], moves=moves)])

    monkeypatch.setattr(load, "verify", verify_and_tamper)
    run = load.load(postgres_server[0], games=12, moves=8)
    assert run.moves == len(run.delays) == 96 and run.retries >= 12
    assert 2 <= run.connections <= load.MAX_CONNECTIONS


def test_every_suite_is_part_of_a_full_run():
    assert {path.stem for path in Path(load.__file__).parent.glob("[a-z]*.py")} == set(SUITES)


def test_with_no_postgresql_it_says_so_and_gives_no_figure(monkeypatch, capsys):
    monkeypatch.delenv("GAMESTATE_TEST_POSTGRES", raising=False)
    monkeypatch.setattr(load.shutil, "which", lambda *args, **options: None)
    assert list(load.run(load.Scale())) == [] and "not measured" in capsys.readouterr().err
