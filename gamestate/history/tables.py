"""The tables of a database. The same SQL runs on SQLite and on PostgreSQL.

Every `head` and `data` value is the CRC-32 of the rest, in four big-endian bytes, and then msgpack. Readers ignore
extra members at the end of a head or a line.

`gamestate_steps` has the rows of step_rows.py. A line holds only the steps after its fork, and a run of idle ticks is
under its last position.

In `gamestate_games`, `writer` is the random id of whoever made the revision, and `epoch` is unused. `head` is:

    [line, position, length, last upgrade's step, first, position of clear_undo, idle ms since an undo, lines started]
    the last revision of each of the last eight writers, by id
    the revision at which a line last changed
    the snapshot's [line, position], and then how far play has gone since

In `gamestate_pages`, a save and a layer start with their world's line and position, in eight bytes each. By kind:

    line   under its number: [name, parent, the line that holds the step at its fork, forks_at, length, last upgrade's
           step]. For the current line, the head has the last two.
    save   under 0: a save whose ranks are the sequence numbers
    layer  from 0: [places, instances, arrivals, {key: metadata}, {id: [kind, holder, sequence number, template,
           settings, ways]}], with nil for what is gone
"""

from gamestate.history.connection import Database, StateId

FORMAT = 3
_TABLES = {
    "gamestate_games": """(
        id BIGINT PRIMARY KEY, name TEXT NOT NULL UNIQUE, format INTEGER NOT NULL,
        revision BIGINT NOT NULL, epoch BIGINT NOT NULL, writer BIGINT NOT NULL, head {blob} NOT NULL)""",
    "gamestate_pages": """(
        game BIGINT NOT NULL, kind TEXT NOT NULL, number BIGINT NOT NULL, data {blob} NOT NULL,
        PRIMARY KEY (game, kind, number))""",
    "gamestate_steps": """(
        game BIGINT NOT NULL, line BIGINT NOT NULL, position BIGINT NOT NULL, data {blob} NOT NULL,
        PRIMARY KEY (game, line, position)){clustered}""",
}
KEYS = {  # the first column of each is the game's id
    "gamestate_games": ("id",),
    "gamestate_pages": ("game", "kind", "number"),
    "gamestate_steps": ("game", "line", "position"),
}


def tables_in(database: Database) -> list[str]:
    return [table for table in _TABLES if database.run(database.has_table, (table,))]


def create_tables(database: Database) -> None:
    if len(tables_in(database)) < len(_TABLES):
        database.run(database.lock_tables)
        for table, columns in _TABLES.items():
            columns = columns.format(blob=database.blob, clustered=database.clustered)
            database.run(f"CREATE TABLE IF NOT EXISTS {table} {columns}")


def state_ids(database: Database, ids: list[int]) -> dict[int, StateId]:
    """The state of each of these games that is still there."""
    listed = ", ".join(f"{id:d}" for id in ids)  # not parameters, whose number is limited
    sql = f"SELECT id, revision, writer FROM gamestate_games WHERE id IN ({listed})"
    rows = database.transaction(lambda: database.run(sql))
    return {id: (revision, writer) for id, revision, writer in rows}


def names(database: Database, clauses: str = "", *values: str) -> list[str]:
    """Those of the games, in order."""

    def read() -> list[str]:
        has_table = database.run(database.has_table, ("gamestate_games",))
        found = database.run("SELECT name FROM gamestate_games" + clauses, values) if has_table else ()
        return sorted(str(name) for (name,) in found)

    return database.transaction(read)
