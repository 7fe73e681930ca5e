import pytest

from gamestate.cli import main


@pytest.mark.parametrize("url", ["postgresql://ada:se@cret@/games", "postgresql:///games?password=se@cret"])
@pytest.mark.parametrize(
    "command",
    ["{}", "show start.gsave {}", "check start.gsave {}", "play --rules {}", "migrate {}", "show x+{}"],
)
def test_a_url_in_the_wrong_place_is_quoted_without_its_password(folder, capsys, command, url):
    assert main(command.format(url).split())
    assert "cret" not in "".join(capsys.readouterr())
