"""Reading a file, and replacing one so that a crash, a power cut or a full disk leaves the old bytes or the new."""

import errno
import os
import re
import stat
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from gamestate.model.errors import FileError, MissingFile
from gamestate.saves.envelope import check_size
from gamestate.saves.sqlite_files import is_sqlite_file

StrPath = str | os.PathLike[str]

_TEMPORARY = re.compile(r"\..*\.gamestate-[0-9a-f]{12}\.tmp", re.DOTALL)
_ABANDONED_AFTER = 3600  # seconds; for where a folder cannot be locked
_UNSUPPORTED = {errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.EBADF, errno.ENOSYS}
_IN_USE = {5, 32, 33}  # Windows: access denied, a sharing violation, a lock violation
_RETRY_DELAYS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 1, 2)


def read_file(path: StrPath, limit: int = -1) -> bytes:
    """A file's bytes, or its first `limit`. A database, or a file past the limit of size, is refused unread."""
    with file_errors("read", path):
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise OSError("it is not an ordinary file")
        refuse_database(path)
        check_size(status.st_size)
        if not status.st_size:  # it may be a database that has only just been opened
            return b""
        with open(path, "rb") as file:
            return file.read(limit)


def refuse_database(path: StrPath) -> None:
    if is_sqlite_file(path):
        raise OSError("it is a SQLite database, or part of one; Store.open reads the games in it")


def replaced_bytes(path: StrPath) -> bytes:
    """What a write to this path would replace, if anything. Raises if it must not be replaced."""
    with file_errors("write", path):
        if _writable_mode(Path(path)) is None:
            return b""
    return read_file(path)


def permanent_copy(path: StrPath, label: str, data: bytes) -> dict[Path, bytes]:
    """The copy to write so that `data` is kept beside `path` permanently. Empty if there is one already."""
    for number in count(1):
        name = Path(f"{os.path.realpath(path)}.{label}{f'.{number}' if number > 1 else ''}.bak")
        if not os.path.lexists(name):
            return {name: data}
        with suppress(OSError):
            if os.path.getsize(name) == len(data) and read_file(name) == data:
                break
    return {}


def write_atomically(path: StrPath, data: bytes, *, copies: Mapping[Path, bytes] | None = None) -> None:
    """Write, flush to the disk, replace, and flush the folder. It follows a link and keeps the permissions.

    `copies` are other files of the same folder, which are put in place first, in order.
    """
    with ExitStack() as cleanup:
        with file_errors("write", path):
            target = Path(os.path.realpath(path))
            mode = _writable_mode(target)
            folder = cleanup.enter_context(_opened_folder(target.parent))
            contents = {**(copies or {}), target: data}
            staged = {name: cleanup.enter_context(_staged(name, contents[name], mode)) for name in contents}
            for name, temporary in staged.items():
                _replace(temporary, name)
        try:
            if folder is not None:
                with _where_supported():
                    _flush(folder)
        except OSError as error:
            failure = FileError(
                f"{os.fspath(path)} was written, but a power cut could still undo that: "
                f"flushing its folder failed: {error.strerror}"
            )
            failure.errno = error.errno
            raise failure from error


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


def _writable_mode(target: Path) -> int | None:
    """The permissions of a file that may be replaced, or None if there is no file."""
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError("it is not an ordinary file")
    refuse_database(target)
    # A rename ignores the file's permissions, and so does `access` for root.
    if not (mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is read-only")
    return stat.S_IMODE(mode)


@contextmanager
def _opened_folder(folder: Path) -> Iterator[int | None]:
    """A descriptor of the folder, if the system gives one. First removes the temporary files of killed writes.

    Every write holds a shared lock on its folder, so whoever gets an exclusive one knows that none is under way.
    """
    with ExitStack() as closing:
        descriptor = None
        if sys.platform != "win32":
            with suppress(PermissionError):  # a folder may allow writing and not listing
                descriptor = os.open(folder, os.O_RDONLY)
                closing.callback(os.close, descriptor)
        is_alone = _lock(descriptor, exclusive=True)
        _remove_temporary_files(folder, None if is_alone else time.time() - _ABANDONED_AFTER)
        # Another write holds the exclusive lock only briefly. If some program holds it for longer, no write can
        # take it to remove our temporary file, so it is safe to go on without a lock.
        for delay in _RETRY_DELAYS[:4]:
            if _lock(descriptor, exclusive=False) is not False:
                break
            time.sleep(delay)
        yield descriptor


def _lock(descriptor: int | None, exclusive: bool) -> bool | None:
    """Whether the lock was taken. None where there are no locks, as on some network volumes and in WebAssembly."""
    if sys.platform != "win32" and descriptor is not None:
        try:
            import fcntl

            fcntl.flock(descriptor, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except (OSError, ImportError) as error:
            return False if isinstance(error, BlockingIOError) else None
        return True
    return None


def _remove_temporary_files(folder: Path, written_before: float | None) -> None:
    with suppress(OSError):
        for name in filter(_TEMPORARY.fullmatch, os.listdir(folder)):
            with suppress(OSError):
                if written_before is None or os.path.getmtime(folder / name) < written_before:
                    os.unlink(folder / name)


@contextmanager
def _staged(target: Path, data: bytes, mode: int | None) -> Iterator[Path]:
    temporary = target.with_name(f".{target.name[:40]}.gamestate-{os.urandom(6).hex()}.tmp")
    try:
        # It is created with the old file's permissions, so that nobody else can read it meanwhile.
        permitted = 0o666 if mode is None else mode
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, permitted)) as file:
            file.write(data)
            file.flush()
            if mode is not None:
                temporary.chmod(mode)
            _flush(file.fileno())
        yield temporary
    finally:
        with suppress(OSError):  # the next write removes it
            temporary.unlink()


def _flush(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # there, fsync stops at the drive's cache
        import fcntl

        with _where_supported():  # network volumes lack it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


@contextmanager
def _where_supported() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise


def _replace(source: Path, target: Path) -> None:
    if sys.platform == "win32":
        import ctypes

        # Windows cannot flush a folder. MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH does that job.
        move = ctypes.WinDLL("kernel32", use_last_error=True).MoveFileExW
        delays = iter(_RETRY_DELAYS)
        while not move(str(source), str(target), 0x1 | 0x8):
            code = ctypes.get_last_error()
            # A virus scanner or an indexer may hold either file for a moment.
            if code not in _IN_USE or (delay := next(delays, None)) is None:
                raise ctypes.WinError(code)
            time.sleep(delay)
    else:
        os.replace(source, target)
