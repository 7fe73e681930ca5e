"""A save in a file, in either form, with copies of what it replaced beside it."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gamestate.model.errors import FileError, SaveError, UpgradeError
from gamestate.saves.binary_format import dumps, loads
from gamestate.saves.envelope import FORMAT, HEAD_SIZE, SaveInfo, read_heading, unseal
from gamestate.saves.files import (
    StrPath,
    file_errors,
    permanent_copy,
    read_file,
    replaced_bytes,
    write_atomically,
)
from gamestate.saves.json_format import from_json, to_json
from gamestate.saves.json_reader import json_info, read_json
from gamestate.saves.templates import Templates
from gamestate.saves.upgrade import Upgrades
from gamestate.state.world import World


def save(world: World, path: StrPath, *, summary: Mapping[str, object] | None = None) -> None:
    """Replace a file with a save, atomically and durably. A name that ends in `.json` gets the JSON form.

    The last save of another world is kept under the same name with `.bak` added. A file that cannot be read, or
    is from another version of the game, is kept under a name of its own. A database or a read-only file is refused.
    """
    with file_errors("write", path):
        as_json = os.fspath(path).lower().endswith(".json")
    data = to_json(world, summary=summary).encode() if as_json else dumps(world, summary=summary)
    new = _Content(world.version, FORMAT, world if as_json else unseal(data)[1].tobytes())
    write_atomically(path, data, copies=_copies(path, new))


def load(
    path: StrPath,
    *,
    upgrades: Upgrades | None = None,
    version: int | None = None,
    templates: Templates | None = None,
) -> World:
    """The world in a file of either form, upgraded as `upgrade` would. The file is never changed."""
    with _errors_with_path(path):
        data = read_file(path)
        read = from_json if _is_json(data) else loads
        return read(data, upgrades=upgrades, version=version, templates=templates)


def peek(path: StrPath) -> SaveInfo:
    """A save's `.version` and `.summary`, for a load menu. It reads only the start of a binary save."""
    with _errors_with_path(path):
        start = read_file(path, HEAD_SIZE)
        return json_info(read_file(path)) if _is_json(start) else read_heading(start)[0]


class _Content(NamedTuple):
    """What a save holds, apart from its summary."""

    version: int
    format: int
    world: World | bytes  # a binary save's body, which compares without being decoded


def _content(data: bytes) -> _Content | None:
    """None if this is no save that can be read."""
    try:
        if _is_json(data):
            world, format_ = read_json(data)
            return _Content(world.version, format_, world)
        info, body = unseal(data)
        return _Content(info.version, info.format, body.tobytes())
    except SaveError:
        return None


def _copies(path: StrPath, new: _Content) -> dict[Path, bytes]:
    """The files to write so that replacing `path` loses nothing."""
    data = replaced_bytes(path)
    old = _content(data)
    copies = _permanent_copies(path, data, old, new)
    if old is not None and old != new:
        # A backup that must not be replaced, such as a read-only one, stays, and the next name is used.
        for backup in (_backup_of(path), Path(f"{_backup_of(path)}.bak")):
            with suppress(SaveError):
                older = replaced_bytes(backup)
                return copies | _permanent_copies(path, older, _content(older), old) | {backup: data}
    return copies


def _permanent_copies(path: StrPath, data: bytes, old: _Content | None, new: _Content) -> dict[Path, bytes]:
    if old is None:
        return permanent_copy(path, "unreadable", data) if data else {}
    if old.version != new.version:
        return permanent_copy(path, f"version-{old.version}", data)
    return permanent_copy(path, f"format-{old.format}", data) if old.format != new.format else {}


def _backup_of(path: StrPath) -> Path:
    return Path(os.path.realpath(path) + ".bak")


def _is_json(data: bytes) -> bool:
    """Whether a brace comes early, with no control code before it. Zeros are allowed, since UTF-16 has them."""
    return re.match(rb"[^{\x01-\x08\x0e-\x1f\x90-\x9f]{0,1024}\{", data) is not None


@contextmanager
def _errors_with_path(path: StrPath) -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    except UpgradeError as error:
        raise UpgradeError(f"{os.fspath(path)}: {error}") from error.__cause__
    except SaveError as error:
        hint = ""
        with suppress(SaveError):
            if _content(read_file(_backup_of(path))):
                hint = f"; the previous good save is {_backup_of(path)}"
        raise SaveError(f"{os.fspath(path)}: {error}{hint}") from None
