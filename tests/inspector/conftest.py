import pytest

pytest.importorskip("flask", reason="the inspector needs the `inspect` extra")

from gamestate import World, save
from gamestate.inspector import preview
from gamestate.inspector.rule_sets import RuleSet
from gamestate.inspector.session import Session
from gamestate.inspector.sources import open_source
from gamestate.tools import load_game
from tests.history.conftest import postgres, postgres_server  # noqa: F401 - fixtures
from tests.house import house
from tests.inspector.client import RULES, Client


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine must not decide where a page of events ends."""
    monkeypatch.setattr(preview, "TIMEOUT", 60)


@pytest.fixture
def rules_file(tmp_path):
    path = tmp_path / "house_rules.py"
    path.write_text(RULES)
    return path


@pytest.fixture
def session_on(tmp_path, rules_file):
    """Opens a world, saved as game.gsave, or a file or database that is there already."""
    sources = []

    def session_on(what, *specs, time_limit=60):
        path = tmp_path / "game.gsave" if isinstance(what, World) else what
        if path is not what:
            save(what, path)
        rule_sets = [RuleSet(str(spec), time_limit) for spec in specs or [rules_file]]
        sources.append(open_source(path, rule_sets[0].game, "default"))
        return Session(sources[-1], rule_sets)

    yield session_on
    for source in sources:
        source.close()


@pytest.fixture
def api_on(session_on):
    return lambda *args, **options: Client(session_on(*args, **options))


@pytest.fixture
def api(api_on):
    return api_on(house())


@pytest.fixture
def game(tmp_path):
    """Writes one of the small games, and gives its new world and its file."""

    def game(text):
        (path := tmp_path / "small_game.py").write_text(text)
        return load_game(path).start(), path

    return game
