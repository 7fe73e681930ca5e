"""`gamestate play`."""

import logging
from contextlib import nullcontext
from typing import Annotated

import typer

from gamestate import GameStateError, Symbol, SymbolError
from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    WITHOUT_RULES,
    CommandError,
    OptionalSource,
    RulesOption,
    SlotOption,
    advising_rules,
    game_for,
    lacks_its_rules,
    name_of,
    names_database,
    new_world,
    store_for,
    world_for,
)
from gamestate.cli.keyboard import Keyboard
from gamestate.cli.rescue import rescuing
from gamestate.cli.terminal import complain, say
from gamestate.cli.textgame.saves import SaveSlot
from gamestate.cli.textgame.session import Session
from gamestate.history import Store, is_database
from gamestate.tools.loading.loader import Game, Reloader, load_function
from gamestate.tools.play.saves import Saves


def play(
    source: OptionalSource = None,
    rules: RulesOption = None,
    slot: SlotOption = DEFAULT_SLOT,
    start: Annotated[
        str | None, typer.Option("--from", metavar="SAVE", help="What a new game in a database starts from.")
    ] = None,
    actor: Annotated[
        str | None, typer.Option("--as", metavar="ADDRESS", help="Whom to play. Default: the friend.")
    ] = None,
) -> None:
    """Play as a text game, from the keyboard or a pipe. In a database, every move is kept as it is made.

    Type `help` in play for the verbs. A new database is made for a name that ends in .db, .sqlite or .sqlite3.

    A thing goes by the end of its address, by words of its template or of its `name` or `what` setting, or by its
    full address, which `look` and `why` take for any record. Letter case matters only in file names, and between
    names that differ in nothing else. `ask bo about keys` gives a text field "keys": put quotes around text that
    itself starts with such a word. A verb alone is played if it takes one thing and the rules accept just one.
    Where there is no such way, a direction plays the game's Walk, Move, Step or Go, if that takes just a direction.

    The list of actions holds up to 24 of each kind of event, and fewer among thousands of things. What it leaves
    out can still be typed.

    From a pipe, lines are UTF-8 and at most 10,000 characters, and # starts a comment line. A refused move is
    answered on standard output. A rule that fails, or a file that is not written, makes the exit status 1. Either
    way, the remaining lines are played.
    """
    # A player reads this terminal, and a rule's failure may name what is hidden.
    logging.getLogger("gamestate.secrets").addHandler(logging.NullHandler())
    reloader = Reloader(rules) if rules else None
    game, keyboard = reloader.game if reloader else game_for(None), Keyboard()
    in_database = source is not None and names_database(source)
    if start and not in_database:
        raise CommandError("--from needs a database to play in: a URL, or a name that ends in .db")
    with advising_rules(game, lambda: world_for(start or source, game, slot)):
        if source and in_database:
            opened = Saves(_open(source, game, slot, start))
        else:
            opened = Saves.open(source, game) if source else Saves(Store(new_world(game), game.rules))
    with opened.store as store:
        command = ["play", *(["--rules", rules] if rules else []), *(["--as", actor] if actor else [])]
        saves = SaveSlot(opened, keyboard, command, durable=in_database)
        session = Session(store, saves, store.world.instances[Symbol(actor)].id if actor else None)
        _use(session, game)
        if lacks_its_rules(store.world, game):
            say(WITHOUT_RULES, "warning")
        with rescuing(saves.rescue) if keyboard.is_terminal else nullcontext():
            failed = _run(session, keyboard, reloader)
    if failed and not keyboard.is_terminal:
        raise typer.Exit(1)


def _open(database: str, game: Game, slot: str, start: str | None) -> Store:
    games = Store.games(database) if is_database(database) else []
    is_new, version = slot not in games, game.version()
    if start and not is_new:
        raise CommandError(
            f"{name_of(database)} has a game named {slot!r} already: choose another with --game"
        )
    if is_new:
        world = world_for(start, game) if start else new_world(game)
    else:
        with store_for(database, game, slot) as stored:
            world = stored.world
    game = game.for_world(world)
    store = Store.open(
        database,
        game.rules,
        game=slot,
        start=world if is_new else None,
        upgrades=game.upgrades,
        version=version,
        templates=game.templates(world),
    )
    verb = "Started" if is_new else "Playing"
    say(f"{verb} the game {slot!r} in {name_of(database)}. Every move is kept.", "faint")
    if is_new and games:
        others = ", ".join(games[:8]) + (" and more" if len(games) > 8 else "")
        say(f"It also has {others}: choose one with --game.", "faint")
    return store


def _use(session: Session, game: Game) -> None:
    session.store.rules = game.rules
    session.won = load_function("won", game) if callable(game.names.get("won")) else None


def _run(session: Session, keyboard: Keyboard, reloader: Reloader | None) -> bool:
    """Play to the end. Gives whether anything failed, which a refused move has not."""
    keyboard.complete_from(session.completions)
    session.look()
    if keyboard.is_terminal:
        say("Type a number or a phrase. `help` lists the rest.", "faint")
    failed = False
    while not session.is_over:
        line = keyboard.next_line()
        try:
            if line is None:
                session.quit()
                continue
            if reloader and (news := reloader.poll()):
                complain(news) if reloader.error else say(news, "faint")
                _use(session, game := reloader.game)
                session.store.upgrade(game.upgrades, templates=game.templates(session.store.world))
            session.answer(line)
        except (GameStateError, SymbolError) as error:
            complain(f"gamestate: {error}")
            failed = True
        except KeyboardInterrupt:
            if not keyboard.is_terminal:
                raise
            say("\nInterrupted.", "warning")
    return failed
