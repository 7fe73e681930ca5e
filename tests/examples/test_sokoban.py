import pytest

from examples.sokoban import game
from gamestate import Leave, Refused, Store

pygame = pytest.importorskip("pygame", reason="the window needs pygame-ce")
window = pytest.importorskip("examples.sokoban.window")

SOLUTIONS = ["EESENENNWWWSWSEE", "NNWWNWSEEEESESWWWW", "WNWNESSEEENNWSESWW"]
KEYS = {direction: key for key, direction in window.ARROWS.items()}
KEYS |= {"z": pygame.K_z, "y": pygame.K_y, "r": pygame.K_r}


@pytest.fixture(autouse=True)
def offscreen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(pygame.time, "wait", lambda ms: 0)
    pygame.display.init()
    yield
    pygame.quit()


def walked(world, directions):
    for direction in directions:
        world = game.rules.step(world, Leave(world.friend.at, direction)).after
    return world


def play(database, letters):
    for letter in letters:
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=KEYS[letter]))
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    window.play(database)
    return pixels(pygame.display.get_surface())


def pixels(screen):
    return pygame.image.tobytes(screen, "RGB")


def drawn_afresh(world):
    return pixels(window.show(Store(world, game.rules)))


@pytest.mark.parametrize(("level", "solution"), list(zip(game.LEVELS, SOLUTIONS, strict=True)), ids=SOLUTIONS)
def test_each_level_is_won_by_the_last_push_of_its_solution(level, solution):
    assert not game.won(walked(game.new_world(level), solution[:-1]))
    assert game.won(walked(game.new_world(level), solution))


@pytest.mark.parametrize("level", ["#@#.", "#@$#.", "#@$$..#"])
def test_walls_and_other_crates_stop_a_move(level):
    with pytest.raises(Refused):
        walked(game.new_world(level), "E")


def test_a_push_redraws_only_its_three_tiles(monkeypatch):
    window.show(store := Store(game.new_world(), game.rules))
    drawn = []
    monkeypatch.setattr(window, "draw", lambda screen, world, tiles: drawn.extend(tiles))
    window.press(store, KEYS["E"])
    assert sorted(drawn) == [game.tile_at(x, 3) for x in (1, 2, 3)]


@pytest.mark.parametrize(
    ("letters", "net"), [("EES", "EES"), ("zWEEz", "E"), ("EEzzyyy", "EE"), ("EESr", ""), ("EErN", "N")]
)
def test_redrawing_from_changes_gives_the_same_pixels_as_drawing_it_all(tmp_path, letters, net):
    assert play(tmp_path / "s.db", letters) == drawn_afresh(walked(game.new_world(), net))
    assert not net or drawn_afresh(walked(game.new_world(), net)) != drawn_afresh(game.new_world())


def test_the_next_run_resumes_the_level_and_can_undo_the_last_runs_moves(tmp_path):
    play(tmp_path / "s.db", SOLUTIONS[0] + "NNW")
    assert play(tmp_path / "s.db", "z") == drawn_afresh(walked(game.new_world(game.LEVELS[1]), "NN"))


def test_winning_every_level_ends_the_game(tmp_path, capsys):
    play(tmp_path / "s.db", "".join(SOLUTIONS))
    assert "Every level is won" in capsys.readouterr().out
