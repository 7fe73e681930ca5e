"""The commands that read and manage the games in a database, and their traces."""

from typing import Annotated

import typer

from gamestate import Rules, history
from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    NEEDS_RULES,
    CommandError,
    Database,
    ForceOption,
    JsonOption,
    RulesOption,
    SlotOption,
    YesOption,
    advising_rules,
    game_for,
    lacks_its_rules,
    name_of,
    require_database,
    require_vacant,
    store_for,
)
from gamestate.cli.display.entries import entry_data, entry_lines
from gamestate.cli.keyboard import Keyboard
from gamestate.cli.terminal import counted, say, say_all, say_json
from gamestate.history import Store, is_database

LastOption = Annotated[
    int | None, typer.Option("--last", "-n", min=1, help="Only so many of the latest steps.")
]


def games(database: Database, as_json: JsonOption = False) -> None:
    """List the games in a database, one name a line."""
    require_database(database)
    names = Store.games(database)
    if as_json:
        say_json(names)
    else:
        say_all(names)


def log(
    database: Database,
    last: LastOption = None,
    as_json: JsonOption = False,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """List the steps that led to a game's present, each with its event, its rule and its changes."""
    with store_for(database, game_for(rules), slot) as store:
        steps = range(store.first + 1, store.position + 1)[-(last or 0) :]
        entries = map(store.entry, steps)
        if as_json:
            say_json(list(map(entry_data, entries)))
            return
        if store.first and store.first + 1 in steps:
            say(f"The first {counted(store.first, 'step')} are no longer kept.", "faint")
        say_all(line for entry in entries for line in entry_lines(entry))
        if not steps:
            say("No steps.")
        if undone := store.length - store.position:
            say(f"{counted(undone, 'undone step')} can be redone.", "faint")
        if others := len(store.lines()) - 1:
            say(
                f'This is the line "{store.line}". `lines`, in play, lists {counted(others, "other")}.',
                "faint",
            )


def trace(
    database: Database,
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")],
    last: LastOption = None,
    force: ForceOption = False,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Write a game's start and its events as one small file, to replay or to attach to a bug report."""
    require_vacant(output, force)
    with store_for(database, game_for(rules), slot) as store:
        made = store.trace(store.position - last if last and last < store.position - store.first else None)
    made.save(output)
    say(f"Wrote {counted(len(made), 'step')} to {output}.")
    if made.first and len(made) != last:
        say(_trace_start(made.first))


def replay(
    source: Annotated[str, typer.Argument(metavar="TRACE", help="A trace, or a database.")],
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Run a game's events through the rules again. Fails at the first step and address that differ."""
    game = game_for(rules)
    if history.is_database(source):
        with store_for(source, game, slot) as store:
            trace = store.trace()
    else:
        trace = history.Trace.load(source)
    if game.version() not in (None, played := trace.start.version):
        raise CommandError(
            f"{name_of(source)} was played in version {played} of the game, and these rules are version "
            f"{game.version()}. Its steps cannot be upgraded: replay it with the rules of version {played}"
        )
    with advising_rules(game, lambda: trace.start):
        difference = history.replay(trace, game.rules, game.templates())
    if difference:
        hint = f"; {NEEDS_RULES}" if lacks_its_rules(trace.start, game) else ""
        raise CommandError(f"{difference}{hint}")
    say(f"Replayed {counted(len(trace), 'step')}, with no difference.")
    if trace.first:
        say(_trace_start(trace.first))


def backup(
    database: Database,
    copy: Annotated[str | None, typer.Argument(metavar="COPY", help="The SQLite file to write.")] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="COPY", help="The same.")] = None,
    force: ForceOption = False,
) -> None:
    """Copy every game of a database, with its history, to one file. It is safe while games are being played."""
    if (copy is None) == (output is None):
        raise CommandError("name one file to write, as in: gamestate backup games.db copy.db")
    target = copy or output or ""
    require_database(database)
    if not force and is_database(target) and "://" not in target and Store.games(target):
        raise CommandError(f"{target} exists already: choose another name, or replace its games with --force")
    count = Store.backup(database, target, replace=force)
    say(f"Copied {counted(count, 'game')} of {name_of(database)} to {target}.")


def prune(
    database: Database,
    keep: Annotated[int, typer.Option("--keep", min=0, help="How many of the latest steps to keep.")],
    yes: YesOption = False,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Forget a game's older steps, and the branches that fork from them. Its world stays as it is."""
    require_database(database)
    with Store.open(database, Rules(), game=slot) as store:
        first = store.first
        doomed = counted(max(0, store.position - keep - first), "step")
        if not yes and Keyboard().objects(f"Forget {doomed} for good?"):
            raise CommandError("nothing was pruned")
        store.prune(keep=keep)
        say(f"Forgot {counted(store.first - first, 'step')}, and kept {store.position - store.first:,}.")


def delete(
    database: Database,
    slot: Annotated[str, typer.Option("--game", metavar="NAME", help="The game to delete.")],
    yes: YesOption = False,
) -> None:
    """Remove one game, and all its history, from a database."""
    require_database(database)
    if (
        not yes
        and slot in Store.games(database)
        and Keyboard().objects(f"Delete the game {slot!r} for good?")
    ):
        raise CommandError("nothing was deleted")
    Store.delete(database, slot)
    say(f"Deleted the game {slot!r} from {name_of(database)}.")


def _trace_start(first: int) -> str:
    return f"It starts after step {first}: a trace leaves out what was pruned or came before an upgrade."
