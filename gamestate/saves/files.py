"""Replacing a file so that a crash, a power cut or a full disk leaves either the old bytes or the new."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from gamestate.model.errors import FileError, MissingFile
from gamestate.saves.envelope import check_size

StrPath = str | os.PathLike[str]


def write_atomically(path: StrPath, data: bytes, *, previous: bytes | None = None) -> None:
    """Write, flush to the disk, replace, and flush the folder. It follows a link and keeps the permissions.

    `previous` is kept at `backup_of(path)`.
    """
    with file_errors("write", path), ExitStack() as staging:
        target = Path(os.path.realpath(path))
        mode = _mode(target)
        contents = {target: data} if previous is None else {backup_of(target): previous, target: data}
        staged = {
            name: staging.enter_context(_staged(name, content, mode)) for name, content in contents.items()
        }
        for name, temporary in staged.items():
            _replace(temporary, name)
        _flush_folder(target.parent)


def backup_of(path: StrPath) -> Path:
    return Path(os.path.realpath(path) + ".bak")


def read_file(path: StrPath, most: int = -1) -> bytes:
    """A file's bytes, or its first `most`. One past the limit of size is refused unread."""
    with file_errors("read", path):
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise OSError("it is not an ordinary file")
        check_size(status.st_size)
        with open(path, "rb") as file:
            return file.read(most)


@contextmanager
def file_errors(verb: str, path: StrPath) -> Iterator[None]:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise FileError(f"cannot {verb} {path!r:.200}: it is not a path")
    try:
        yield
    except OSError as error:
        failure = (MissingFile if isinstance(error, FileNotFoundError) else FileError)(
            f"cannot {verb} {os.fspath(path)}: {error.strerror or error}"
        )
        failure.errno = error.errno
        raise failure from error


def _mode(target: Path) -> int | None:
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError("it is not an ordinary file")
    return stat.S_IMODE(mode)


@contextmanager
def _staged(target: Path, data: bytes, mode: int | None) -> Iterator[Path]:
    temporary = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        # Never more open than the file that it replaces, even for a moment.
        permitted = 0o666 if mode is None else mode
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, permitted)) as file:
            file.write(data)
            file.flush()
            if mode is not None:
                temporary.chmod(mode)
            _flush(file.fileno())
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def _flush(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # there, fsync stops at the drive's cache
        import fcntl

        fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _replace(source: Path, target: Path) -> None:
    if sys.platform == "win32":
        import ctypes

        # Windows cannot flush a folder. MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH does that job.
        if not ctypes.WinDLL("kernel32", use_last_error=True).MoveFileExW(
            str(source), str(target), 0x1 | 0x8
        ):
            raise ctypes.WinError(ctypes.get_last_error())
    else:
        os.replace(source, target)


def _flush_folder(folder: Path) -> None:
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _flush(descriptor)
        finally:
            os.close(descriptor)
