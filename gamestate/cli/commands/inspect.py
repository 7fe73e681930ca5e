"""`gamestate inspect`: a page in the browser that shows a game, plays it and scrubs through its history."""

import sys
import webbrowser
from collections.abc import Callable
from contextlib import closing
from importlib.util import find_spec
from threading import Thread
from typing import TYPE_CHECKING, Annotated

import typer

from gamestate.cli.arguments import (
    DEFAULT_GAME,
    DEFAULT_SLOT,
    WITHOUT_RULES,
    CommandError,
    OptionalSource,
    SlotOption,
    advising_rules,
    game_for,
    lacks_its_rules,
    new_world,
    slot_in,
    world_for,
)
from gamestate.cli.main_thread import MainThread
from gamestate.cli.rescue import keeping_signal_handlers, rescue, rescuing
from gamestate.cli.terminal import complain, say
from gamestate.history import is_database
from gamestate.tools.play.saves import copy_to_new_file

if TYPE_CHECKING:
    from werkzeug.serving import BaseWSGIServer

PORT, TIME_LIMIT = 8642, 3

RuleSets = Annotated[
    list[str] | None,
    typer.Option(
        "--rules",
        metavar="RULES",
        help="The game, as module:name or a file. Repeat it to switch between rule sets; "
        "the first gives new_world and upgrades. Default: the dress-up game.",
    ),
]
Port = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", help="The port on 127.0.0.1. 0 picks a free one.")
]
TimeLimit = Annotated[
    float, typer.Option(min=0.1, metavar="SECONDS", help="How long a rule may run before it is stopped.")
]
Browser = Annotated[bool, typer.Option(help="Open the page in a browser, if this is a terminal.")]


def inspect(
    source: OptionalSource = None,
    port: Port = PORT,
    rules: RuleSets = None,
    game: SlotOption = DEFAULT_SLOT,
    browser: Browser = True,
    time_limit: TimeLimit = TIME_LIMIT,
) -> None:
    """Show and play a game in the browser. Only Save changes it, and unsaved play goes to a new database."""
    if find_spec("flask") is None:
        raise CommandError("the inspector needs Flask: pip install 'gamestate-store[inspect]'")
    from gamestate.inspector.rule_sets import RuleSet
    from gamestate.inspector.server import LOOPBACK, listen
    from gamestate.inspector.session import Session
    from gamestate.inspector.sources import new_source, open_source

    main_thread = MainThread()
    with keeping_signal_handlers():
        rule_sets = [RuleSet(spec, time_limit) for spec in rules or [DEFAULT_GAME]]
    first = rule_sets[0].game if rules else game_for(None)
    if source is not None and is_database(source):
        game = slot_in(source, game)
    with advising_rules(first, lambda: world_for(source, first, game)):
        opened = new_source(new_world(first), first) if source is None else open_source(source, first, game)
    warning = WITHOUT_RULES if lacks_its_rules(opened.store.world, first) else None
    session = Session(opened, rule_sets, warning, main_thread.call)
    command = ["inspect", *(word for spec in rules or [] for word in ("--rules", spec))]
    command += ["--time-limit", f"{time_limit:g}"] if time_limit != TIME_LIMIT else []

    def bind(port: int) -> "BaseWSGIServer":
        try:
            return listen(session, port)
        except OSError as error:
            raise CommandError(f"cannot listen on port {port} ({error.strerror}): try --port 0") from None

    def write(path: str) -> None:
        opened.save() if (path, game) == (opened.path, DEFAULT_SLOT) else copy_to_new_file(opened.store, path)

    def keep_unsaved_play() -> None:
        if opened.has_unsaved_steps():
            rescue(opened.path or "inspected", ".db", write, command)

    with closing(opened):
        server = bind(port)
        if server.port != PORT:
            command += ["--port", str(server.port)]  # so that the open page goes on
        url = f"http://{LOOPBACK}:{server.port}/"
        say(f"Inspecting {opened.name or 'a new world'} at {url}")
        say(f"Save writes to {opened.target}. Press Ctrl+C to stop.", "faint")
        if warning:
            say(warning, "warning")
        if browser and sys.stdout.isatty():
            Thread(target=webbrowser.open, args=[url], daemon=True).start()  # some browsers wait for the page
        try:
            _serve(server, main_thread, keep_unsaved_play)
        except CommandError as error:
            if not isinstance(error.__context__, typer.Exit):  # after any stop but Ctrl-C, nobody is there
                raise
            server = bind(server.port)
            complain(f"gamestate: {error}")
            complain(
                "The inspector is still running. Make room and save, or press Ctrl+C again to stop anyway."
            )
            _serve(server, main_thread, keep_unsaved_play)


def _serve(server: "BaseWSGIServer", main_thread: MainThread, keep_unsaved_play: Callable[[], None]) -> None:
    with rescuing(keep_unsaved_play):
        main_thread.serve(server)
        raise typer.Exit  # Ctrl-C has been caught, and only an exception starts the rescue
