"""Finds the command that was asked for, runs it, and turns whatever goes wrong into a sentence."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from gamestate import GameStateError, SymbolError
from gamestate.cli.terminal import complain, prepare_streams, say
from gamestate.tools.errors import Inconclusive

# Each command's file in `commands`, and its function. Only the one that is run is imported.
OWN_COMMANDS = {
    "play": "play:play",
    "show": "saves:show",
    "map": "saves:draw_map",
    **{name: f"saves:{name}" for name in ("check", "diff")},
    **{
        name: f"databases:{name}" for name in ("log", "trace", "replay", "games", "backup", "prune", "delete")
    },
    **{name: f"searches:{name}" for name in ("compare", "profile", "solve")},
    "inspect": "inspect:inspect",
}
INCONCLUSIVE, INTERRUPTED = 3, 130


def main(args: Sequence[str] | None = None) -> int:
    """Run a command line, and give its exit status."""
    prepare_streams()
    args = list(sys.argv[1:] if args is None else args) or ["--help"]
    try:
        command = typer.main.get_command(_app(args[0]))
        return int(command.main(args, "gamestate", standalone_mode=False) or 0)
    except typer.TyperException as error:
        asked = f" {args[0]}" if args[0] in _commands(args[0]) else ""
        complain(f"gamestate: {error.format_message().rstrip('.')} (see gamestate{asked} --help)")
        return error.exit_code
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except (GameStateError, SymbolError) as error:
        complain(f"gamestate: {error}")
        return INCONCLUSIVE if isinstance(error, Inconclusive) else 1
    except OSError as error:
        complain(f"gamestate: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
        return 1
    finally:
        _drop_unwritable_output()


def _app(wanted: str) -> typer.Typer:
    app = typer.Typer(
        add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
    )
    app.callback()(_options)
    commands = _commands(wanted)
    for name in [wanted] if wanted in commands else commands:
        command = commands[name]()
        settings = {"ignore_unknown_options": command.__name__ == "unavailable"}
        summary = re.split(r"(?<=\.)\s", command.__doc__ or "")[0]
        app.command(name, short_help=summary, context_settings=settings)(command)
    return app


def _commands(wanted: str) -> dict[str, Callable[[], Any]]:
    """What imports each command. Other packages add theirs as entry points, which are slow to look up."""
    own = {name: partial(resolve_name, f"gamestate.cli.commands.{at}") for name, at in OWN_COMMANDS.items()}
    if wanted in own:
        return {**own}
    from importlib.metadata import entry_points

    points = entry_points(group="gamestate.commands")
    return {**{point.name: partial(_added_command, point.name, point.load) for point in points}, **own}


def _added_command(name: str, load: Callable[[], Any]) -> Any:
    """Another package's command. One that cannot be imported fails when it is run, and not in `--help`."""
    path = sys.path.copy()
    if sys.argv[0].endswith("__main__.py") and path[0] == os.getcwd():
        # `python -m` puts the current folder first, where an application's packages would hide the installed ones.
        del sys.path[0]
    try:
        return load()
    except ImportError as error:
        reason = f"the command {name} cannot be imported: {error}. Does a package on the path hide its own?"
    finally:
        sys.path[:] = path

    def unavailable(arguments: Annotated[list[str] | None, typer.Argument()] = None) -> None:
        """Not available here."""
        raise GameStateError(reason)

    return unavailable


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"gamestate {version('gamestate-store')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Play, read, check and compare the saves of any game that is built on gamestate."""


def _drop_unwritable_output() -> None:
    """Python flushes again as it exits, and would report a closed pipe or a full disk a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
