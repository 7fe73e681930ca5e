import gc
import json
import os
import subprocess
import sys
import time
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from dataclasses import make_dataclass
from enum import Enum
from pathlib import Path

import pytest

from gamestate import Event, Notice, Refused, RuleError, Rules, Symbol
from gamestate.tools import LoadError, ProcessError, RuleProcess, load_game
from gamestate.tools.rpc import protocol
from tests.house import ADA, CHEST, HALL, KEY, LAMP, YARD, house

PUPPET = [sys.executable, "-S", Path(__file__).with_name("puppet.py")]
WORLD = house()
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="it uses signals and executable scripts")


class Do(Event):
    code: str


def obeying(process, view=None):
    rules = Rules()
    rules.on(Do, name="obey", view=view)(lambda *_: [])
    return process.over(rules)


def told(rules, code):
    return json.loads(rules.step(WORLD, Do(code)).said[0])


def ends(pid):
    """Whether a process is gone, or soon is. One that nobody has waited for yet counts as gone."""
    for _ in range(200):
        try:
            os.kill(pid, 0)
            if sys.platform == "linux" and ") Z " in Path(f"/proc/{pid}/stat").read_text():
                return True
        except (ProcessLookupError, FileNotFoundError):
            return True
        time.sleep(0.05)
    return False


@pytest.fixture(scope="module")
def process():
    with RuleProcess(PUPPET, timeout=30) as process:
        yield process


@pytest.fixture
def rules(process):
    return obeying(process)


def test_the_view_and_the_event_go_in_but_never_the_world(process, rules):
    request = told(rules, "say(request)")
    assert request | {"call": 0} == {
        "call": 0,
        "rule": "obey",
        "state": None,
        "event": {"type": "Do", "code": "say(request)"},
        "actor": str(ADA),
    }
    lamp = make_dataclass("Lamp", ["id", "side"])(LAMP, Enum("Side", {"L": "left"}).L)
    view = namedtuple("View", "lamps near all")([lamp], {HALL: {2, 1}}, WORLD.places)
    assert told(obeying(process, lambda world, e: view), "say(request['state'])") == {
        "lamps": [{"id": str(LAMP), "side": "left"}],
        "near": {str(HALL): [1, 2]},
        "all": None,
    }


def test_a_view_with_no_json_form_is_named(process):
    with pytest.raises(RuleError, match="holds a complex"):
        told(obeying(process, lambda world, e: [1j]), "say(1)")


@pytest.mark.parametrize(
    ("question", "value"),
    [
        (("record", LAMP), {"id": LAMP, "template": "lamp", "at": HALL, "settings": {"on": False}}),
        (("record", "nothing"), None),
        (("contents", CHEST), [{"id": KEY, "template": "key", "at": CHEST, "settings": {}}]),
        (("setting", LAMP, "on"), False),
        (("place_of", KEY), HALL),
        (("leads", HALL, "N"), YARD),
        (("leads", HALL, "down"), None),
        (("find", "key", None), [KEY]),
        (("under", CHEST), [CHEST, KEY]),
        (("set_aside",), []),
        (("friend",), {"id": ADA, "at": HALL}),
        (("clock",), 0),
        (("roll", 1), 1),
        (("new_id", HALL, "lamp"), HALL.child("lamp", 2)),
    ],
)
def test_a_rule_asks_for_what_it_needs(rules, question, value):
    args = [str(arg) if isinstance(arg, Symbol) else arg for arg in question]
    assert told(rules, f"say(ask(*{args}))") == json.loads(json.dumps({"value": value}, default=str))


@pytest.mark.parametrize(
    "question", ["'recrod'", "'record'", "'record', 3", "'record', '('", "'random', -1", "'roll', 0"]
)
def test_a_bad_question_gets_an_error_that_the_rule_may_handle(rules, question):
    assert told(rules, f"say(ask({question}))").keys() == {"error"}


def test_dice_are_the_worlds_own(rules):
    step = rules.step(WORLD, Do("say(ask('random', 2))"))
    native = rules.replace("obey", lambda world, g, e: numbers.append(g.random_numbers[2]) or [])
    numbers = []
    assert step.after == native.step(WORLD, Do("")).after != WORLD
    assert json.loads(step.said[0]) == {"value": numbers[0]}


def test_a_rule_may_refuse_pass_or_emit_the_games_own_event(rules):
    with pytest.raises(Refused, match=r"^Não\.$"):
        told(rules, "send(call=call, refuse='Não.')")
    with pytest.raises(Refused, match="no rule answers"):
        told(rules, "send(call=call, commands=None)")
    emit = {"type": "Emit", "event": {"type": "Do", "code": "say(7)"}}
    assert told(rules, f"send(call=call, commands=[{emit}])") == 7


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("sys.exit(3)", "ended with status 3"),
        ("1 / 0", "(?s)ended with status 1.*ZeroDivisionError"),
        ("ask('clock'); os._exit(0)", "ended with status 0"),
        ("print('{', end='', flush=True); os._exit(0)", "ended"),
        ("print('hello', flush=True)", "malformed line, 'hello'"),
        ("os.write(1, b'\"\\xff\"\\n')", "malformed"),
        ("print('[]', flush=True)", "Expected `object`"),
        ("print('{\"call\": 1, \"args\":' + '[' * 10**5, flush=True)", "malformed"),
        ("send(call=call)", "exactly one of"),
        ("send(call=call, commands=[], refuse='No.')", "exactly one of"),
        ("send(call=call, comands=[])", "unknown field `comands`"),
        ("send(call=-1, commands=[])", "answered call -1"),
        ("send(call=call, commands=[{'type': 'Explode'}])", "unknown type 'Explode'"),
        ("send(call=call, commands=[{'type': 'Flip', 'id': 'nothing'}])", "cannot apply"),
        ("send(call=call, error='No idea.')", "reported: No idea"),
        ("while True: os.write(1, b'x' * 2**20)", "over 16 MiB"),
    ],
)
def test_a_crash_or_nonsense_fails_that_step_only(rules, code, cause):
    with pytest.raises(RuleError, match=cause):
        told(rules, code)
    assert told(rules, "say(1)") == 1


@pytest.mark.parametrize(
    "code",
    [
        "time.sleep(60)",
        "print('{', end='', flush=True); time.sleep(60)",
        "while True: ask('clock')",
        "while True: send(call=call, ask='record', args=['house(hall)'])",
        "while True: os.write(2, b'x' * 2**16)",
    ],
)
def test_a_hang_or_a_flood_fails_that_step_only(process, rules, code, monkeypatch):
    pid = told(rules, "say(pid)")
    with monkeypatch.context() as hurried, pytest.raises(RuleError, match=r"no answer in 0\.1 s"):
        hurried.setattr(process, "timeout", 0.1)
        told(rules, code)
    assert told(rules, "say(pid)") != pid


def test_a_child_that_stops_reading_cannot_block_the_game(process, rules, monkeypatch):
    told(rules, "say(1); time.sleep(60)")
    with monkeypatch.context() as hurried, pytest.raises(RuleError, match="no answer"):
        hurried.setattr(process, "timeout", 0.1)
        told(rules, "#" * 2**22)
    assert told(rules, "say(2)") == 2


@pytest.mark.parametrize("afterwards", ["os._exit(1)", "say(0)", "print('junk', flush=True)"])
def test_what_a_child_does_after_answering_harms_no_later_step(rules, afterwards):
    assert told(rules, f"say(1); {afterwards}") == 1
    assert told(rules, "say(2)") == 2


def test_threads_take_turns(rules):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: told(rules, f"ask('clock'); say({n})"), range(40))) == list(range(40))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["no-such-program"], "cannot be started"),
        ([sys.executable, "-Sc", 'print(\'{"protocol": 2, "rules": []}\')'], "protocol"),
        ([sys.executable, "-Sc", "pass"], "ended with status 0"),
    ],
)
def test_a_program_that_does_not_greet_is_refused(command, cause):
    with pytest.raises(ProcessError, match=cause):
        RuleProcess(command)


def test_a_program_that_stays_silent_is_refused(monkeypatch):
    monkeypatch.setattr(protocol, "START_TIMEOUT", 0.1)
    with pytest.raises(ProcessError, match="no greeting"):
        RuleProcess([sys.executable, "-Sc", "input()"])


def test_a_rule_that_the_program_lacks_is_named(process):
    with pytest.raises(RuleError, match="no rule named 'castle'"):
        process.over(Rules(), "castle")


@on_posix
def test_a_child_is_stopped_when_its_rules_are_dropped():
    rules = obeying(RuleProcess(PUPPET))
    pid = told(rules, "say(pid); time.sleep(60)")
    del rules
    gc.collect()
    assert ends(pid)


@on_posix
def test_neither_a_child_nor_what_it_started_outlives_the_game():
    script = (
        "from tests.tools.rpc.test_protocol import *\n"
        "rules = obeying(RuleProcess(PUPPET, timeout=30))\n"
        "print(*told(rules, 'say([pid, linger()]); time.sleep(60)'))"
    )
    pids = subprocess.check_output(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[3], text=True
    ).split()
    assert len(pids) == 2
    assert all(map(ends, map(int, pids)))


@on_posix
def test_any_executable_loads_over_the_game_that_it_names(folder):
    (folder / "own").mkdir()
    (folder / "own/base.py").write_text(
        "from gamestate import *\nrules = Rules()\nrules.on(Tick, name='t')(id)"
    )
    program = folder / "own/rules"
    answer = """read line; echo '{"call": 1, "commands": [{"type": "Say", "text": "Tock."}]}'"""
    program.write_text(
        f"""#!/bin/sh\necho '{{"protocol": 1, "game": "base.py", "rules": ["t"]}}'\n{answer}\n"""
    )
    program.chmod(0o700)
    game = load_game("own/rules")
    assert game.rules.step(WORLD, game.names["Tick"](1)).said == ["Tock."]
    program.write_text("""#!/bin/sh\necho '{"protocol": 1, "rules": []}'\n""")
    with pytest.raises(LoadError, match='no "game"'):
        load_game("own/rules")


def test_a_program_may_listen_raise_a_notice_and_remove_with_contents(process):
    class Smashed(Notice):
        thing: Symbol

    rules = Rules()
    rules.on(Do)(lambda *_: [])

    @rules.after(Do)
    def obey(*_): ...

    commands = [
        {"type": "Remove", "id": str(CHEST), "contents": True},
        {"type": "Emit", "event": {"type": "Smashed", "thing": str(CHEST)}},
    ]
    step = process.over(rules).step(WORLD, Do(f"send(call=call, commands={commands})"))
    assert step.notices == [Smashed(CHEST)] and CHEST not in step.after
