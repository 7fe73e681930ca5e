import subprocess
import sys

import pytest

from gamestate import Define, Make, UpgradeError, dumps, from_json, load, loads, save, to_json
from gamestate.upgrades import compose, rename_address, rename_template
from tests.house import HALL, house


def sound(world):
    """The world, once it has passed its own check and both forms of save."""
    assert world.check() == []
    assert loads(dumps(world)) == world
    assert from_json(to_json(world)) == world
    return world


def test_steps_commands_and_functions_run_in_order():
    upgrade = compose(
        rename_address(HALL, "inn"), Define("bell"), lambda world: world.apply(Make("bell", at="inn"))
    )
    world = sound(loads(dumps(house()), upgrades={1: upgrade}))
    assert (world.version, list(map(str, world.find("bell")))) == (2, ["inn(bell(1))"])


def test_a_refused_step_is_named_and_the_file_is_untouched(tmp_path):
    save(house(), path := tmp_path / "slot.save")
    before = path.read_bytes()
    upgrade = compose(rename_address(HALL, "inn"), rename_template("lamp", "door"))
    with pytest.raises(UpgradeError, match=r"version 1 .*step 2 of 2: cannot rename the template lamp"):
        load(path, upgrades={1: upgrade})
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


@pytest.mark.parametrize("step", ["lamp", None, Define, [Define("bell")]])
def test_what_is_no_step_is_refused_at_once(step):
    with pytest.raises(UpgradeError, match="step 1 is"):
        compose(step)


def test_a_function_that_forgets_to_return_its_world_is_named():
    with pytest.raises(UpgradeError, match="step 1 of 2 gave NoneType"):
        compose(lambda world: None, Define("bell"))(house())


def test_importing_the_steps_loads_no_particular_game():
    code = "import gamestate.upgrades, sys; print([name for name in sys.modules if 'dressup' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
