"""A database that is damaged or forged gives an error. It never hangs, and never takes all memory."""

import os
import random
import shutil
import sqlite3
import tracemalloc
import zlib
from contextlib import closing, suppress
from pathlib import Path

import msgpack
import pytest

from gamestate import GAME, GameStateError, Store, StoreError, Tick, dumps
from gamestate.history.game_rows import checksummed
from tests.history.game import Count, Stir, new_world, play, rules

OLD = Path(__file__).with_name("samples") / "format-1-lines.sqlite"
WRONG = [
    None,
    True,
    -1,
    0,
    1,
    2,
    3,
    70,
    2**62,
    2**64 - 1,
    0.5,
    "",
    "game",
    "~x",
    "house(hall)",
    b"",
    [],
    [[]],
    {},
    {"a": 1},
]


def execute(path, statement, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, values).fetchall()


@pytest.fixture
def played(sqlite, frequent_snapshots):
    with Store.open(sqlite, rules, "lines", new_world(), synchronous=False) as store:
        for n in range(14):
            store.dispatch(Stir(n))
        for event in (Tick(0), Tick(9), Tick(1), Tick(1), Count(), None, Count(), Count(), None, Tick(1)):
            store.dispatch(event) if event else store.undo()
    return sqlite


def read_everything(path, game="lines"):
    with Store.open(path, rules, game, synchronous=False) as store:
        dumps(store.world)
        store.why(GAME, "never set")
        for n in range(store.first + 1, min(store.length, store.first + 25) + 1):
            str(store.entry(n))
        store.trace(max(store.first, store.position - 25))
        store.copy()
        store.undo()
        play(store, 4, Count())
        for line in store.lines():
            store.switch(line.name)
        store.prune(keep=0)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE gamestate_games SET head = substr(head, 1, 9)",
        *(
            f"UPDATE gamestate_games SET {n}"
            for n in ("format = 4", "revision = -5", "revision = x'00'", "writer = 'a'")
        ),
        "UPDATE gamestate_pages SET data = 'text'",
        "UPDATE gamestate_pages SET number = 0.5 WHERE kind = 'save'",
        "UPDATE gamestate_steps SET position = 2.5 WHERE position = 2",
        "UPDATE gamestate_steps SET data = zeroblob(length(data)) WHERE position = 2",
        *(f"DELETE FROM gamestate_steps WHERE position = {n}" for n in (1, 7, 14, 17, 18)),
        *(f"DELETE FROM gamestate_pages WHERE kind = '{kind}'" for kind in ("save", "line", "layer")),
        *(
            f"DELETE FROM gamestate_pages WHERE kind = 'layer' AND number = ({n})"
            for n in ("0", "SELECT max(number) FROM gamestate_pages WHERE kind = 'layer'")
        ),
        *(
            f"UPDATE gamestate_pages SET data = zeroblob(length(data)) WHERE kind = '{kind}'"
            for kind in ("save", "layer", "line")
        ),
    ],
)
def test_a_damaged_or_newer_database_gives_an_error_and_no_wrong_world(played, damage):
    execute(played, damage)
    with pytest.raises(StoreError, match=r"damaged|newer"), Store.open(played, rules, "lines") as store:
        store.at(0)


def test_a_damaged_schema_gives_an_error(opened, played):
    data = Path(played).read_bytes()
    Path(played).write_bytes(data.replace(b"NOT NULL", b"NOT \xceULL"))
    for call in (opened, Store.games):
        with pytest.raises(StoreError, match=r"games\.db"):
            call(played)


def test_a_truncated_database_gives_an_error(opened, played):
    data = Path(played).read_bytes()
    for size in range(100, len(data) - 4096, 3001):
        Path(played).write_bytes(data[:size])
        with pytest.raises(StoreError):
            opened(played)


def forged(data, dice):
    """The same msgpack, with one part of it replaced or left out."""
    if isinstance(data, list | dict) and data and dice.random() < 0.9:
        key = dice.choice(list(data) if isinstance(data, dict) else range(len(data)))
        if dice.random() < 0.1:
            del data[key]
        else:
            data[key] = forged(data[key], dice)
        return data
    return dice.choice(WRONG)


@pytest.mark.parametrize("format_", [1, 2])
def test_rows_with_a_right_checksum_and_wrong_content_raise_only_our_errors(played, tmp_path, format_):
    """GAMESTATE_TEST_FORGERIES sets how many are tried."""
    source, dice = shutil.copy(OLD, tmp_path) if format_ == 1 else played, random.Random(format_)
    game = "upgraded" if format_ == 1 else "lines"
    [(id_, head)] = execute(source, "SELECT id, head FROM gamestate_games WHERE name = ?", game)
    rows = [("gamestate_games SET head = ? WHERE id = ?", (id_,), head, 0)] * 4
    for *key, data in execute(
        source, "SELECT * FROM gamestate_pages WHERE game = ? AND kind != 'save' ORDER BY 2, 3", id_
    ):
        rows.append(
            (
                "gamestate_pages SET data = ? WHERE (game, kind, number) = (?, ?, ?)",
                key,
                data,
                16 * (key[1] == "layer"),
            )
        )
    for *key, data in execute(source, "SELECT * FROM gamestate_steps") if format_ == 2 else ():
        rows.append(("gamestate_steps SET data = ? WHERE (game, line, position) = (?, ?, ?)", key, data, 1))
    refused, tries = 0, int(os.environ.get("GAMESTATE_TEST_FORGERIES", 40 * format_))
    for _ in range(tries):
        statement, key, data, skipped = dice.choice(rows)
        prefix, body, finish = data[4 : 4 + skipped], data[4 + skipped :], bytes
        with suppress(zlib.error):
            body, finish = zlib.decompress(body), zlib.compress
        body = msgpack.packb(forged(msgpack.unpackb(body, strict_map_key=False), dice))
        path = shutil.copy(source, tmp_path / "forged.db")
        execute(path, f"UPDATE {statement}", checksummed(prefix + finish(body)), *key)
        try:
            read_everything(path, game)
        except GameStateError:
            refused += 1
    assert refused > tries // 4


@pytest.mark.parametrize("line", [["main", 0, 2, 5, 19, 0], ["main", 0, 1, 5, 19, 0]])
def test_lines_that_fork_from_each_other_are_refused(played, line):
    data = checksummed(msgpack.packb(line))
    execute(played, "UPDATE gamestate_pages SET data = ? WHERE kind = 'line' AND number = 1", data)
    with pytest.raises(StoreError, match="do not fit together"):
        read_everything(played)


def bomb(start):
    """It expands to 1 GiB."""
    compressor = zlib.compressobj()
    first, block = (
        compressor.compress(data) + compressor.flush(zlib.Z_FULL_FLUSH) for data in (start, b"\x80" * 2**20)
    )
    return first + block * 1024


@pytest.mark.parametrize(
    ("format_", "statement", "data"),
    [
        (1, "gamestate_pages SET data = ? WHERE kind = 'chunk'", lambda: bomb(b"\xdc\0\x40")),
        (1, "gamestate_pages SET data = ? WHERE kind = 'chunk'", lambda: bomb(b"\xdc\0\x40\xdd\x40\0\0\0")),
        (1, "gamestate_pages SET data = ? WHERE kind = 'chunk'", lambda: bomb(b"\xdc\0\x40\xc6\x40\0\0\0")),
        (
            1,
            "gamestate_pages SET data = ? WHERE kind = 'shelved'",
            lambda: msgpack.packb([bomb(b"\xdc\0\x40\xdd\x40\0\0\0")]),
        ),
        (1, "gamestate_pages SET data = ? WHERE kind = 'tail'", lambda: b"\x90"),
        (1, "gamestate_games SET head = ?", lambda: b"\x01"),
        (2, "gamestate_steps SET data = ? WHERE position = 2", lambda: b"C" + bomb(b"\xdd\x40\0\0\0")),
        (2, "gamestate_steps SET data = ? WHERE position = 2", lambda: b"c\xdd\x7f\xff\xff\xff"),
        (2, "gamestate_pages SET data = ? WHERE kind = 'line'", lambda: b"\xdd\x7f\xff\xff\xff"),
    ],
)
def test_a_small_row_cannot_take_all_memory(played, tmp_path, format_, statement, data):
    path = shutil.copy(OLD, tmp_path) if format_ == 1 else played
    execute(path, f"UPDATE {statement}", checksummed(data()))
    tracemalloc.start()
    try:
        with pytest.raises(StoreError, match="damaged"):
            read_everything(path)
        assert tracemalloc.get_traced_memory()[1] < 2**28
    finally:
        tracemalloc.stop()
