"""A save in a file, in either form, with the previous good one beside it."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from gamestate.model.errors import FileError, SaveError, UpgradeError
from gamestate.saves.binary import dumps, loads
from gamestate.saves.editable import from_json, json_info, to_json
from gamestate.saves.envelope import HEAD_SIZE, SaveInfo, is_intact, read_heading
from gamestate.saves.files import StrPath, backup_of, file_errors, read_file, write_atomically
from gamestate.saves.upgrading import Upgrades
from gamestate.state.world import World


def save(world: World, path: StrPath, *, summary: Mapping[str, object] | None = None) -> None:
    """Replace a file with a save, atomically and durably. A name that ends in `.json` gets the JSON form.

    The save that it replaces, if that is a good one, is kept under the same name with `.bak` added.
    """
    with file_errors("write", path):
        as_json = os.fspath(path).lower().endswith(".json")
    data = to_json(world, summary=summary).encode() if as_json else dumps(world, summary=summary)
    write_atomically(path, data, previous=_good_save(path))


def load(path: StrPath, *, upgrades: Upgrades | None = None, version: int | None = None) -> World:
    """The world in a file of either form, upgraded as `upgrade` would. The file is never changed."""
    with _naming(path):
        data = read_file(path)
        return (from_json if _is_json(data) else loads)(data, upgrades=upgrades, version=version)


def peek(path: StrPath) -> SaveInfo:
    """A save's `.version` and `.summary`, for a load menu. It reads only the start of a binary save."""
    with _naming(path):
        start = read_file(path, HEAD_SIZE)
        return json_info(read_file(path)) if _is_json(start) else read_heading(start)[0]


def _is_json(data: bytes) -> bool:
    """Whether a brace comes early, with no control code before it that text lacks. UTF-16 is full of zeros."""
    return re.match(rb"[^{\x01-\x08\x0e-\x1f\x90-\x9f]{0,1024}\{", data) is not None


def _good_save(path: StrPath) -> bytes | None:
    try:
        data = read_file(path)
        if _is_json(data):
            from_json(data)
            return data
        return data if is_intact(data) else None
    except SaveError:
        return None


@contextmanager
def _naming(path: StrPath) -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    except UpgradeError as error:
        raise UpgradeError(f"{os.fspath(path)}: {error}") from error.__cause__
    except SaveError as error:
        backup = backup_of(path)
        hint = f"; the previous good save is {backup}" if _good_save(backup) else ""
        raise SaveError(f"{os.fspath(path)}: {error}{hint}") from None
