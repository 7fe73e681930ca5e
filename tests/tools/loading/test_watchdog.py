import signal
import sys
import threading
from pathlib import Path

import pytest

from gamestate.tools import LoadError, Reloader
from gamestate.tools.errors import TimedOut
from gamestate.tools.loading.watchdog import Watchdog

pytestmark = pytest.mark.usefixtures("folder")


def helper():
    return sum(range(50))


def loop_with_calls():
    while helper(): helper()  # fmt: skip  # noqa: E701


def loop_that_catches():
    while True:
        try:
            helper()
        except Exception:
            continue


def test_a_result_or_an_error_comes_through():
    assert Watchdog(60).run(helper) == 1225
    with pytest.raises(SystemExit):
        Watchdog(60).run(sys.exit)


def test_the_loop_is_named_rather_than_what_it_calls():
    line = loop_with_calls.__code__.co_firstlineno + 1
    with pytest.raises(TimedOut) as stopped:
        Watchdog(0.3, {loop_with_calls.__code__: "the rule mine"}).run(lambda: loop_with_calls())
    assert f"the rule mine was stopped after 0.3 s, at {__file__}, line {line}." in str(stopped.value)


@pytest.mark.parametrize("loop", [loop_with_calls, loop_that_catches])
def test_a_loop_that_is_stopped_runs_no_more(loop):
    threads = []
    with pytest.raises(TimedOut):
        Watchdog(0.1).run(lambda: (threads.append(threading.current_thread()), loop()))
    threads[0].join(30)
    assert not threads[0].is_alive()


def test_code_that_blocks_is_left_behind():
    never = threading.Event()
    with pytest.raises(TimedOut, match="test_watchdog"):
        Watchdog(0.1).run(lambda: never.wait())
    never.set()


def test_a_known_loop_is_given_up_early_unless_the_caller_is_patient():
    watchdog, done = Watchdog(0.1), threading.Event()

    def slow():
        while not done.wait(0.01): pass  # fmt: skip  # noqa: E701

    with pytest.raises(TimedOut):
        watchdog.run(slow)
    watchdog._seconds = 3600
    with pytest.raises(TimedOut, match="the function slow"):
        watchdog.run(slow, is_patient=False)
    threading.Timer(0.3, done.set).start()
    assert watchdog.run(slow) is None


def test_an_import_that_never_ends_is_named_and_the_next_save_loads():
    file, good = Path("bells.py").absolute(), "from gamestate import Rules\nrules = Rules()\n"
    file.write_text(good)
    reloader = Reloader(file, time_limit=0.3)
    for ending in ("while True: pass", "import time; time.sleep(5)"):
        file.write_text(good + ending)
        assert f"{file}, line 3" in reloader.poll()
    file.write_text(good)
    assert reloader.poll().startswith("Reloaded")
    file.write_text("while True: pass")
    with pytest.raises(LoadError, match="the import was stopped"):
        Reloader(file, time_limit=0.05)


def test_a_game_is_imported_on_the_main_thread_under_a_time_limit():
    file, before = Path("bells.py"), list(map(signal.getsignal, signal.valid_signals()))
    text = "import signal, gamestate\nrules = gamestate.Rules()\n"
    file.write_text(text := text + "signal.signal(signal.SIGTERM, signal.getsignal(signal.SIGTERM))\n")
    reloader = Reloader(file, time_limit=10)
    file.write_text(text + "# saved")
    assert reloader.poll().startswith("Reloaded")
    assert list(map(signal.getsignal, signal.valid_signals())) == before


@pytest.mark.parametrize("work", [loop_with_calls, loop_that_catches, lambda: threading.Event().wait()])
def test_work_on_the_main_thread_is_stopped(work):
    with pytest.raises(TimedOut, match=f"the function {work.__name__} was stopped"):
        Watchdog(0.1).run_on_main_thread(work)


def test_a_game_may_load_another_as_it_is_imported():
    Path("bells.py").write_text(
        "from gamestate.tools import load_game\nrules = load_game('gamestate.dressup').rules"
    )
    assert list(Reloader("bells.py", time_limit=10).game.rules)
