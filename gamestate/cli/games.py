"""`gamestate games`."""

from gamestate.cli.arguments import Database, JsonOption, require_database
from gamestate.cli.terminal import say_all, say_json
from gamestate.history import Store


def games(database: Database, as_json: JsonOption = False) -> None:
    """List the games in a database, one name a line."""
    require_database(database)
    names = Store.games(database)
    if as_json:
        say_json(names)
    else:
        say_all(names)
