"""Before 0.3.0, an import copied shared lists. The samples were made from `shared.json` in that way."""

import json
import random
from collections import Counter

import pytest

from gamestate import Go, load
from gamestate.dressup import PickUp, PutDown, upgrades
from migrations.dressup import export_save, import_save
from tests.dressup.test_version2 import SAMPLES
from tests.dressup.walking import play

from .test_round_trip import old_things, random_play, there_and_back, things
from .trips import assert_same, square

STORED = load(SAMPLES / "version-2.gsave", upgrades=upgrades)
HOUSES = [square(name).child("house", 1) for name in ("B1", "C1")]
NETS = [house.child("net", 1) for house in HOUSES]


def test_a_stored_world_opens_with_every_copy_and_exports_each_thing_once():
    assert STORED.find("net") == NETS and STORED.check() == []
    assert_same(json.loads((SAMPLES / "shared.json").read_bytes()), export_save(STORED, ids=False))


@pytest.mark.parametrize("taken", [0, 1])
def test_a_thing_taken_from_one_copy_is_not_also_left_in_the_old_list(taken):
    carrying = play(STORED.apply(Go(HOUSES[taken])), PickUp(NETS[taken]))
    kinds = Counter(each["kind"] for each in old_things(export_save(carrying)))
    assert (kinds["net"], kinds["chocolate"]) == (1, 1)


def test_a_rock_left_in_each_copy_is_exported():
    rocks = [square("A1").child("rock", n) for n in (1, 2)]
    left = play(STORED, *map(PickUp, rocks))
    for rock, house in zip(rocks, HOUSES, strict=True):
        left = play(left.apply(Go(house)), PutDown(rock))
    lying = export_save(left)["world"]["off"]["treeroom:1"]
    assert [each["kind"] for each in lying] == ["net", "chocolate", "rock", "rock"]


@pytest.mark.parametrize("seed", range(4))
def test_after_any_play_every_copy_comes_back_where_it_was(seed):
    for played in random_play(STORED, random.Random(seed), errands=4):
        after = there_and_back(played)
        assert all(after.instances[id].where == played.instances[id].where for id in things(played))
        assert len(things(after)) == len(things(played)) + len(after.set_aside)


def test_an_export_of_that_release_gives_each_thing_once_with_one_of_its_ids():
    imported = import_save(SAMPLES / "shared-marked.json")
    [net] = imported.world.find("net")
    assert net in NETS and imported.report.renamed == []
