import json

import pytest

from gamestate import save
from gamestate.dressup import grid_world
from tests.cli.running import run

pytestmark = pytest.mark.usefixtures("folder")
SLOW = """
import time
from gamestate.dressup import new_world, rules
rules = rules.replace("world", lambda s, g, e: time.sleep(0.02))
"""


def test_it_gives_each_rules_calls_and_times():
    code, out, _ = run("profile", "start.gsave", "--steps", 400, "--fps", 0.01)
    assert code == 0
    for word in (
        "calls",
        "median",
        "99th",
        "worst",
        "view",
        "apply",
        "trap_room",
        "did not reach: put_on, square",
        "fits",
    ):
        assert word in out


def test_a_rule_that_misses_the_frame_fails_the_command(folder):
    (folder / "slow.py").write_text(SLOW)
    assert run("profile", "--rules", "slow.py", "--steps", 2, "--fps", 60).fails_with("16.7 ms", "world took")
    assert run("profile", "--rules", "slow.py", "--steps", 2).code == 0
    report = json.loads(run("profile", "--rules", "slow.py", "--steps", 2, "--fps", 60, "--json").out)
    assert "world" in report["misses"] and report["rules"]["world"]["rule"]["median"] >= 16


def test_a_world_with_nothing_to_time_does_not_pass(folder):
    save(grid_world(1, 1), "one.gsave")
    (folder / "none.py").write_text("from gamestate import Rules\nrules = Rules()\n")
    assert run("profile", "one.gsave", "--rules", "none.py", "--fps", 60).fails_with("nothing to time")


@pytest.mark.parametrize("fps", ["0", "-1", "nan", "fast"])
def test_a_rate_that_makes_no_sense_is_refused(fps):
    assert run("profile", "--steps", 1, "--fps", fps).fails_with("--fps")
