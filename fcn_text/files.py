"""Writing so that a reader, or a kill, never meets half a file."""

import contextlib
import errno
import os
import shutil
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def scratch(path: Path) -> Iterator[Path]:
    """A hidden, unused name beside `path`. Whatever is still there when the block ends is removed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".part-{os.urandom(6).hex()}")
    try:
        yield temporary
    finally:
        if temporary.is_dir():
            shutil.rmtree(temporary)
        temporary.unlink(missing_ok=True)


@contextlib.contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A name to write a file under, which becomes `path` if the block ends well."""
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "is a folder, where a file was to be written", str(path))
    if path.exists() and not path.is_file():  # A pipe, or a device such as /dev/null, must not be replaced.
        yield path
        return
    with scratch(path.resolve()) as temporary:
        yield temporary
        os.replace(temporary, path.resolve())


def write(path: Path, content: str | bytes) -> None:
    with atomic(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
