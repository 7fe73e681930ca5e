import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamestate import GameStateError
from gamestate.dressup import square_name, square_position


@given(st.integers(0, 10**6), st.integers(0, 10**6))
def test_a_name_gives_back_its_position(col, row):
    assert square_position(square_name(col, row)) == (col, row)


def test_columns_run_like_a_spreadsheets():
    assert [square_name(col, 0) for col in (0, 25, 26, 701, 702)] == ["A1", "Z1", "AA1", "ZZ1", "AAA1"]


@pytest.mark.parametrize("name", ["", "4D", "D0", "D04", "D", "D4\n"])
def test_what_is_no_name_of_a_square_is_refused(name):
    with pytest.raises(GameStateError, match="not a square"):
        square_position(name)
