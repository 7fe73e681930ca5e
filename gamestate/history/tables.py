"""The tables of a database, and the calls that concern whole games. The same SQL runs on SQLite and on PostgreSQL."""

from zlib import crc32

from gamestate.history.databases import Database
from gamestate.model.errors import MissingGame, StoreError
from gamestate.model.suggest import suggestion

FORMAT = 2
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


def tables_in(database: Database) -> list[str]:
    return [table for table in _TABLES if database.run(database.has_table, (table,))]


def create_tables(database: Database) -> None:
    if len(tables_in(database)) < len(_TABLES):
        database.run(database.lock_tables)
        for table, columns in _TABLES.items():
            columns = columns.format(blob=database.blob, clustered=database.clustered)
            database.run(f"CREATE TABLE IF NOT EXISTS {table} {columns}")


def games(database: Database, only: str | None = None) -> list[str]:
    def read() -> list[str]:
        sql, values = ("", ()) if only is None else (" WHERE name = ?", (only,))
        has_table = database.run(database.has_table, ("gamestate_games",))
        found = database.run("SELECT name FROM gamestate_games" + sql, values) if has_table else ()
        return sorted(str(name) for (name,) in found)

    return database.transaction(read)


def missing(database: Database, name: str) -> MissingGame:
    known = games(database)
    hint = suggestion(name, known) or (f"; it has {known[:20]}" if known else "")
    return MissingGame(f"{database.label} has no game named {name!r}{hint}")


def delete(database: Database, name: str) -> None:
    def work() -> None:
        for (game,) in database.run(
            "SELECT id FROM gamestate_games WHERE name = ?" + database.for_update, (name,)
        ):
            for table in tables_in(database):
                database.run(
                    f"DELETE FROM {table} WHERE {'id' if table == 'gamestate_games' else 'game'} = ?", (game,)
                )

    if name not in games(database):
        raise missing(database, name)
    database.transaction(work, writes=True)


def copy(source: Database, target: Database, replace: bool) -> int:
    """Copy every game as it is at one moment. Gives how many there are."""

    def write() -> int:
        if not replace and games(target):
            raise StoreError(f"{target.label} has games already, which a backup would replace")
        create_tables(target)
        for table in _TABLES:
            target.run(f"DELETE FROM {table}")
        for table in tables_in(source):
            key = {"gamestate_games": "id", "gamestate_pages": "game, kind, number"}.get(
                table, "game, line, position"
            )
            size, last = key.count(",") + 1, ()
            while rows := source.run(
                f"SELECT * FROM {table} {f'WHERE ({key}) > ({_marks(size)})' if last else ''} ORDER BY {key} LIMIT 256",
                last,
            ):
                for row in rows:
                    target.run(f"INSERT INTO {table} VALUES ({_marks(len(row))})", row)
                last = rows[-1][:size]
        return len(games(source))

    def read() -> int:
        if not games(source):
            raise MissingGame(f"{source.label} has no games to copy")
        return target.transaction(write, writes=True)

    return source.transaction(read)


def checksummed(data: bytes) -> bytes:
    return crc32(data).to_bytes(4) + data


def verified(data: object) -> bytes:
    if type(data) is not bytes or data[:4] != crc32(body := data[4:]).to_bytes(4):
        raise StoreError("the history is damaged: a checksum is wrong")
    return body


def _marks(count: int) -> str:
    return ", ".join("?" * count)
