import runpy

from .test_importer import EXAMPLE


def test_the_tour_ends_in_the_dungeon_with_an_equal_save(capsys):
    runpy.run_path(str(EXAMPLE.with_name("tour.py")), run_name="__main__")
    out = capsys.readouterr().out
    assert "(square(E4))(castle(N))(room(4))" in out
    assert "equal: True" in out
