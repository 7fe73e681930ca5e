import pytest

from gamestate import save
from gamestate.dressup import default_world
from tests.history.conftest import postgres, postgres_server  # noqa: F401 - fixtures


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, but for the default world in start.gsave."""
    monkeypatch.chdir(tmp_path)
    save(default_world(), "start.gsave")
    return tmp_path
