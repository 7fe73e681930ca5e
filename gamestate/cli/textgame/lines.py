"""Lists, names and switches the lines of a game in play."""

from gamestate import Refused
from gamestate.cli.terminal import counted, say
from gamestate.cli.textgame.names import same_but_for_case, unquoted
from gamestate.history import Store


def tell(store: Store) -> None:
    for line in store.lines():
        fork = f", from {line.parent} after step {line.forks_at:,}" if line.parent else ""
        say(f"{'*' if line.name == store.line else ' '} {line.name}: {counted(line.length, 'step')}{fork}")


def switch(store: Store, typed: str) -> None:
    """Go to a line by its name in any letter case, or by its number: `switch 2` finds "line 2"."""
    names = [line.name for line in store.lines()]
    for wanted in map(unquoted, (typed, f"line {typed}", typed.removeprefix("to "))):
        if len(alike := same_but_for_case(wanted, names)) == 1:
            store.switch(alike[0])
            say(f'Switched to "{store.line}", at step {store.position:,}.')
            return
    raise Refused("Switch to which line? `lines` lists them.")


def name(store: Store, typed: str) -> None:
    if not typed:
        raise Refused("Name this line what? Try `name second try`.")
    store.name_line(unquoted(typed))
    say(f'This line is now "{store.line}".')
