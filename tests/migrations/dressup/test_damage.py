import json

import pytest

from gamestate import FileError, dumps, loads
from gamestate.dressup import rules
from migrations.dressup import LegacyError, export_save, import_save
from migrations.dressup.legacy import documents
from migrations.dressup.legacy.escapes import MARK
from tests.legacy.damage import HARMS, damage
from tests.legacy.played import FEATURES, played_state
from tests.legacy.saves import cell, containers, lever, save, thing, world

from .trips import assert_same, round_trip


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_save_plays_and_loses_nothing_or_is_refused_with_a_path(harm, tmp_path):
    path, refusals = tmp_path / "old.json", []
    for seed in range(40):
        state = played_state(seed // 4, [name for name in FEATURES if name != "full background"])
        damaged = damage(containers(state)["file"], seed, harm)
        path.write_text(damaged.text, encoding="utf-8")
        try:
            imported = import_save(path)
        except LegacyError as error:
            refusals.append(str(error))
            continue
        rules.available(imported.world)
        back = export_save(loads(dumps(imported.world)), ids=False)
        assert_same(round_trip(back) if imported.report.upgraded else json.loads(damaged.text), back)
    assert len(refusals) < 40
    assert all(refusal.startswith("$") for refusal in refusals)


@pytest.mark.parametrize(
    "value",
    [
        "half \ud83d",
        {"\udc00": 1},
        2**64,
        -(2**63) - 1,
        float("nan"),
        float("inf"),
        nested(120),
        MARK + "1",
        -0.0,
    ],
)
def test_json_that_no_setting_can_hold_still_comes_back(value):
    state = save(
        world({"0,0": cell("forest", things=[thing("sign", text=value)], name=value)}),
        settings={"odd": value},
    )
    assert_same(state | {"later": value}, round_trip(state | {"later": value}))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({}, "$.state.world.cells: is empty"),
        ({"0,0": None}, '$.state.world.cells["0,0"]: should be an object'),
        ({"0,0": {}}, '$.state.world.cells["0,0"].kind: should be text'),
        ({"x": cell("sea")}, "$.state.world.cells.x: is not a square's key"),
        ({"0,0": cell("sea", things=[lever(on=1)])}, '["0,0"].things[0].on: should be true or false'),
        ({"0,0": cell("sea", odd={1, 2})}, '["0,0"].odd: is a set, which is not JSON'),
        ({"0,0": cell("sea", odd=nested(300))}, "nests over 200 deep"),
        ({"0,0": cell("s" * 200)}, ".kind: is a name of over 100 characters"),
    ],
)
def test_an_error_gives_the_json_path(cells, message):
    with pytest.raises(LegacyError) as caught:
        import_save({"state": {"world": {"cells": cells}}})
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "data", [b"", b"[]", b"{}", b"null", b'{"state": 3}', b'{"a": 1}', b"\xff\x00\x01", b'{"world":']
)
def test_what_is_no_save_is_refused(data, tmp_path):
    (tmp_path / "old.json").write_bytes(data)
    with pytest.raises(LegacyError, match="not a save"):
        import_save(tmp_path / "old.json")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n", "is not JSON"),
        (b"<html>", "is not JSON"),
        (b'\xef\xbb\xbf{\n"world": ', "is cut short or damaged at line 2, column 10"),
    ],
)
def test_a_file_that_does_not_parse_is_refused_in_plain_words(data, cause, tmp_path):
    (tmp_path / "old.json").write_bytes(data)
    with pytest.raises(LegacyError) as caught:
        import_save(tmp_path / "old.json")
    assert str(caught.value) == f"$: {cause}, so not a save of the old game"


def test_a_file_that_is_missing_or_too_big_is_refused(tmp_path, monkeypatch):
    with pytest.raises(FileError, match=r"old\.json"):
        import_save(tmp_path / "old.json")
    monkeypatch.setattr(documents, "MAX_BYTES", 10)
    (tmp_path / "old.json").write_text('{"background": {}}')
    with pytest.raises(LegacyError, match="is over"):
        import_save(tmp_path / "old.json")
