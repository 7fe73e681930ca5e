"""Format 2 files of a game whose classes have several bases, and whose `Symbol`s may become `Ref`s.

Release 0.2.0 wrote them, after the events of `farm.PLAYED`.
"""

import shutil
from pathlib import Path

import pytest

import gamestate as gs
from gamestate import Ref
from gamestate.upgrades import change_setting
from tests.formats import farm
from tests.formats.farm import Breed, Buy, Ewe, Ibex, Ram, Woolly, rules

SAMPLES = Path(__file__).with_name("samples")


@pytest.fixture(params=["gsave", "sqlite"])
def opened(request, tmp_path):
    path = shutil.copy(SAMPLES / f"format-2-farm.{request.param}", tmp_path)

    def from_database(**options):
        with gs.Store.open(path, gs.Rules(), synchronous=False, **options) as store:
            return store.world

    return from_database if request.param == "sqlite" else lambda **options: gs.load(path, **options)


def collie(**types):
    hints = farm.Collie.__annotations__ | types
    return type("Collie", (gs.Template,), {"__annotations__": hints, "chases": None, "guards": []})


@pytest.mark.parametrize("types", [{"chases": Ref[Ewe] | None}, {"guards": list[Ref[Ram]]}])
def test_a_symbol_that_becomes_a_ref_is_checked(opened, types, monkeypatch):
    # As in a program that has only the new class, since the old one would be taken for the stored types.
    monkeypatch.setattr(farm.Collie, "_template", "elsewhere")
    with pytest.raises(gs.UpgradeError, match=r"rex: .* must name a .*change_setting"):
        opened(templates=[collie(**types), Ram])
    steps = {1: change_setting("collie", *types, lambda value: gs.ABSENT)}
    assert opened(templates=[collie(**types), Ram], upgrades=steps).check() == []


@pytest.mark.parametrize("classes", [None, [Ewe], [Ram]])
def test_a_further_base_counts(opened, classes):
    secrets, world = gs.Rules(), opened(templates=classes)
    secrets.visible(Woolly)(lambda world, viewer, id: False)
    assert (len(world.all(Woolly)), secrets.seen_by(world, "rex").all(Ewe), world.check()) == (5, [], [])


def test_a_class_that_was_not_imported_as_the_world_opened_is_asked_for(opened, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Ram, "_template", "elsewhere")
        world = opened()
    with pytest.raises(gs.UpgradeError, match="tup was saved without the base woolly"):
        world.all(Woolly)


@pytest.mark.parametrize("classes", [None, [Ram], [Ram, Ibex]])
def test_a_trace_replays_and_still_finds_a_difference(classes):
    trace = gs.Trace.load(SAMPLES / "format-2-farm.trace")
    assert gs.replay(trace, rules, classes) is None
    assert gs.replay(trace, rules.replace("buy", lambda world, g, e: []), classes).event == Buy("Ewe")
    assert gs.replay(trace, rules.replace("breed", lambda world, g, e: []), classes).event == Breed("Ewe")
    other = rules.replace("breed", lambda world, g, e: [gs.Define(farm.KINDS[e.what], {"hunger": 6})])
    assert gs.replay(trace, other, classes).event == Breed("Livestock" if classes else "Ewe")
