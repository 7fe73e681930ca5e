import pytest

from gamestate import Rules, Store, WorldBuilder
from gamestate.cli import main


@pytest.mark.parametrize("url", ["postgresql://ada:se@cret@/games", "postgresql:///games?password=se@cret"])
@pytest.mark.parametrize(
    "command",
    ["{}", "show start.gsave {}", "check start.gsave {}", "play --rules {}", "migrate {}", "show x+{}"],
)
def test_a_url_in_the_wrong_place_is_quoted_without_its_password(folder, capsys, command, url):
    assert main(command.format(url).split())
    assert "cret" not in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    "command", ["play {}", "games {}", "log {}", "show {}", "backup {} copy.db", "backup games.db {}"]
)
def test_a_libpq_string_is_refused_without_its_password_and_makes_no_file(folder, capsys, command):
    Store.open("games.db", Rules(), start=WorldBuilder().build()).close()
    assert main([word.format("dbname=games password=secret") for word in command.split()])
    printed = "".join(capsys.readouterr())
    assert "postgresql://" in printed and "secret" not in printed
    assert sorted(path.name for path in folder.iterdir()) == ["games.db", "start.gsave"]
