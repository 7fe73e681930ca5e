from pathlib import Path

import pytest

from gamestate import GAME, Set, Store, StoreError, Template, UpgradeError, replay, upgrade
from gamestate.history import Upgraded
from tests.history.game import Count, new_world, play, rules, score

UPGRADES = {1: lambda world: world.apply(Set(GAME, "score", score(world) * 100))}
SECOND = upgrade(new_world(), UPGRADES)


@pytest.fixture
def played(opened, database):
    with opened(database) as store:
        play(store, 3, Count())
    return database


def test_an_upgrade_is_a_logged_step_that_runs_once(opened, played):
    for upgrades in (UPGRADES, {1: lambda world: 1 / 0}, None):
        store = opened(played, start=SECOND, upgrades=upgrades)
        assert (store.world.version, score(store.world), store.revision) == (2, 300, 4)
    assert store.why(GAME, "score").event == Upgraded(1, 2)


def test_undo_stops_at_an_upgrade_and_older_steps_can_still_be_read(opened, played):
    store = opened(played, upgrades=UPGRADES)
    store.dispatch(Count())
    assert len(store.trace()) == 1 and replay(store.trace(), rules) is None
    assert score(store.undo()) == 300 and not store.can_undo
    for back in (store.undo, lambda: store.goto(0)):
        with pytest.raises(StoreError, match="step 4 upgraded"):
            back()
    assert (store.at(2).version, score(store.at(2)), store.entry(1).event) == (1, 2, Count())


def test_steps_that_were_undone_stay_as_a_line_which_is_upgraded_when_switched_to(opened, played):
    opened(played).undo()
    assert score(opened(played, upgrades=UPGRADES).world) == 200
    store = opened(played, start=SECOND)
    with pytest.raises(UpgradeError, match="upgrades="):
        store.switch("main")
    twin = store.copy()
    with pytest.raises(UpgradeError):
        twin.switch("main")
    assert (twin.lines(), twin.at(1)) == (store.lines(), store.at(1))
    store = opened(played, upgrades=UPGRADES)
    assert (score(store.switch("main")), store.world.version, store.can_undo) == (300, 2, False)
    assert (score(store.switch("line 2")), store.can_undo) == (200, False)
    assert opened(played, start=SECOND).world == store.world


@pytest.mark.parametrize(
    "options",
    [{"upgrades": UPGRADES | {2: lambda world: 1 / 0}}, {"upgrades": UPGRADES, "version": 3}, {"version": 0}],
)
def test_a_failed_upgrade_leaves_the_database_untouched(opened, played, options):
    data = None if "://" in played else Path(played).read_bytes()
    with pytest.raises(UpgradeError):
        opened(played, **options)
    assert data is None or Path(played).read_bytes() == data
    store = opened(played)
    assert (store.world.version, score(store.world), store.revision) == (1, 3, 3)


@pytest.mark.parametrize("options", [{"upgrades": UPGRADES}, {"version": 2}, {"version": 0}])
def test_a_new_game_cannot_start_from_another_version(opened, database, options):
    with pytest.raises(UpgradeError, match=r"WorldBuilder\(version="):
        opened(database, **options)
    assert opened(database, start=SECOND, upgrades=UPGRADES).world == SECOND


def test_start_tells_the_version_of_the_code(opened, played):
    with pytest.raises(UpgradeError, match="from version 1 to 2 is missing"):
        opened(played, start=SECOND)
    with pytest.raises(UpgradeError, match="from version 2 to 3 is missing"):
        opened(played, start=upgrade(SECOND, {2: lambda world: world}), upgrades=UPGRADES)
    assert score(opened(played, start=SECOND, upgrades=UPGRADES).world) == 300
    with pytest.raises(UpgradeError, match="newer"):
        opened(played)


def test_a_process_with_the_old_rules_is_not_handed_the_new_world(opened, played):
    old = opened(played)
    opened(played, upgrades=UPGRADES)
    for _ in range(2):
        with pytest.raises(UpgradeError, match="another process"):
            old.refresh()
    assert old.world.version == 1


def test_a_move_made_during_an_upgrade_is_upgraded_too(opened, played):
    other, moves = opened(played), [Count()]

    def slow(world):
        if moves:
            other.dispatch(moves.pop())
        return UPGRADES[1](world)

    assert score(opened(played, upgrades={1: slow}).world) == 400


def test_a_copy_is_upgraded_alone_until_it_is_written_back(opened, played):
    twin = opened(played).copy(upgrades=UPGRADES)
    assert (score(twin.world), score(opened(played).world)) == (300, 3)
    twin.write_back()
    store = opened(played, start=SECOND)
    assert (score(store.world), store.can_undo) == (300, False)


def test_a_running_store_is_upgraded_by_one_step_and_a_failed_upgrade_changes_nothing():
    store = Store(new_world(), rules)
    with pytest.raises(UpgradeError):
        store.upgrade(version=2)
    assert store.switch("main").version == 1
    assert [store.upgrade(UPGRADES) for _ in range(2)] == [SECOND, SECOND]
    assert (store.length, store.can_undo) == (1, False)


class Bat(Template):
    wings: int = 2


def written_back(store):
    store.copy(templates=[Bat]).write_back()
    return store


@pytest.mark.parametrize(
    "with_classes",
    [
        lambda store: store.upgrade(templates=[Bat]) and store,
        lambda store: store.upgrade(templates=[Bat]) and store.upgrade() and store,
        lambda store: store.copy(templates=[Bat]),
        written_back,
    ],
)
def test_an_older_line_gets_both_the_earlier_steps_and_the_later_classes(with_classes):
    store = Store(new_world(), rules)
    play(store, 1)
    store.undo()
    play(store, 2)
    store.upgrade(UPGRADES)
    world = with_classes(store).switch("main")
    assert world.version == 2 and upgrade(world, templates=[Bat]) is world
