"""Writing so that a reader, or a kill, never meets half a file, and telling our own files from a user's."""

import contextlib
import errno
import os
import re
import shutil
import stat
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

_DESCRIPTOR = re.compile(r"/(?:dev|proc/\d+(?:/task/\d+)?)/fd/(\d+)")
_MOST_LINKS = 40  # In a chain, as Linux allows.
# A signature is the last six digits of the modification time, counted in Windows's ticks of 100 ns.
_TICK, _SIGNATURES = 100, 1_000_000

_unfinished: set[Path] = set()


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):  # Most often it has been renamed, or could not be made.
        if stat.S_ISDIR(path.stat().st_mode):
            shutil.rmtree(path)
        else:
            path.unlink()


def remove_unfinished() -> None:
    """For a process that is about to exit without leaving its `with` blocks."""
    for path in list(_unfinished):
        _remove(path)


@contextlib.contextmanager
def named(path: Path | str) -> Iterator[None]:
    """An error that names a scratch file, or as a full disk's does, none, names the user's path."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or ".part-" in str(error.filename)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


@contextlib.contextmanager
def scratch(path: Path) -> Iterator[Path]:
    """A hidden, unused name beside `path`. Whatever is still there when the block ends is removed."""
    if not path.parent.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".part-{os.urandom(6).hex()}")
    _unfinished.add(temporary)
    try:
        with named(path):
            yield temporary
    finally:
        _remove(temporary)
        _unfinished.discard(temporary)


def _descriptor(path: Path) -> int | None:
    """The open file that a path such as /dev/stdout stands for."""
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and (found := _DESCRIPTOR.fullmatch(f"{path.parent.resolve()}/{path.name}")):
            return int(found[1])
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or an open file, which is written to and never replaced."""
    return _descriptor(path) is not None or (path.exists() and not path.is_file() and not path.is_dir())


def replace(temporary: Path, path: Path) -> None:
    """Renames a finished file, which takes the permissions of the one that it replaces."""
    if path.exists():
        shutil.copymode(path, temporary)
    os.replace(temporary, path)


@contextlib.contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A name to write a file under, which becomes `path` if the block ends well."""
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "is a folder, where a file was to be written", str(path))
    if is_stream(path):
        yield path
        return
    target = path.resolve() if path.is_symlink() else path
    with scratch(target) as temporary:
        yield temporary
        replace(temporary, target)


@contextlib.contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """A file that appears when it is whole, or a stream, written to from where it stands."""
    if (number := _descriptor(path)) is not None:
        with named(path), open(os.dup(number), "wb") as file:
            yield file
    else:
        with named(path), atomic(path) as temporary, open(temporary, "ab") as file:
            yield file


def write(path: Path, content: str | bytes) -> None:
    with writing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def _signed_time(path: Path, status: os.stat_result) -> int:
    coarse = status.st_mtime_ns // (_TICK * _SIGNATURES)
    signature = 1 + zlib.crc32(os.fsencode(f"{path.name} {status.st_size} {coarse}")) % (_SIGNATURES - 1)
    return (coarse * _SIGNATURES + signature) * _TICK


def sign(path: Path) -> None:
    """Marks a file as ours, until it is edited or renamed, by moving its modification time under 0.1 s.

    A list beside it would be in the way of whoever reads the folder, and a redacted copy may carry no tag.
    """
    with contextlib.suppress(OSError):  # Where times cannot be set, the file passes for a user's, which is safe.
        status = path.stat()
        os.utime(path, ns=(status.st_atime_ns, _signed_time(path, status)))


def is_signed(path: Path) -> bool:
    status = path.stat()
    return status.st_mtime_ns == _signed_time(path, status)
