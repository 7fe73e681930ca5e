"""The generated saves are ones that the game could write, and cover what they claim to."""

import json
import random
import re

import pytest
from hypothesis import given, settings

from .cases import FAMILIES
from .comparing import differences, mask
from .damage import HARMS, damage, damaged_saves
from .loading import load
from .old_game import offered, play
from .played import large_save, played_saves, played_state


def test_there_are_more_cases_than_the_games_own_check_has():
    assert sum(len(events) for family in FAMILIES.values() for _, events in family()) > 2 * 32_761


@pytest.mark.parametrize("name", ["own_settings", "other_doors", "links", "passages", "doorways", "floors"])
def test_built_states_need_no_reconciling(name):
    for state, _ in FAMILIES[name]():
        assert differences(load(state), state) == []


@settings(max_examples=25)
@given(played_saves())
def test_played_saves_load_unchanged_and_play_alike_whatever_is_drawn(document):
    state = document.get("state", document)
    assert differences(load(document), state) == []
    for event in offered(state):
        one, other = (play(state, event, random.Random(seed)) for seed in ("one", "other"))
        if one is not None:
            assert differences(mask(one, state), mask(other, state)) == []


def test_played_saves_hold_every_kind_of_content():
    text = "".join(json.dumps(played_state(seed)) for seed in range(40))
    patterns = [
        *(f'"{key}": ' for key in ("links", "twin", "fallen", "rockSeed", "path", "backpack", "cutThings")),
        *(rf'"castleroom:{castle}:\d+": \[' for castle in "NMD"),
        *(f'"houses": {houses}' for houses in range(1, 7)),
        *(r'"tpl": \{"', r'"unreachable": \[\{', r'"tent:\d"', '"hutbed"', r"\\ud83d\"", '"name": ""'),
        *(
            '"world": ""',
            '"kind": "treeroom", "ways"',
            '"kind": "cavecross"',
            '"dest": {"world": "w.", "off"',
        ),
    ]
    assert [pattern for pattern in patterns if not re.search(pattern, text)] == []


def test_the_large_save_has_its_stated_size():
    cells = large_save()["state"]["world"]["cells"]
    assert (len(cells), sum(len(cell["things"]) for cell in cells.values())) == (64 * 64, 10_000)


@pytest.mark.parametrize("harm", HARMS)
def test_each_harm_changes_the_save(harm):
    state = played_state(1, ())
    assert damage(state, 1, harm).text != json.dumps(state)


@settings(max_examples=10)
@given(damaged_saves())
def test_damaged_text_can_be_written_to_a_file(damaged):
    assert damaged.text.encode().startswith(b"{")
    assert "hole" not in damaged.text.replace("wallhole", "").replace("floorhole", "")
