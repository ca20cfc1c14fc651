"""What all label readers share: reading a file, blaming a line, and finding the picture that a name means."""

import contextlib
import json
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from fcn_text import images
from fcn_text.data.labels import Shape
from fcn_text.errors import LabelError

MAX_BYTES = 500_000_000

# What a reader yields: a picture, and some of its shapes.
Found = Iterator[tuple[Path, list[Shape]]]


@contextlib.contextmanager
def blame(file: Path, place: int | str = "") -> Iterator[None]:
    """Reports a fault in the block as one at that line, or that named place, of the file."""
    where = f"{file}:{place}" if isinstance(place, int) else f"{file}: {place}".removesuffix(": ")
    try:
        yield
    except LabelError:
        raise
    except json.JSONDecodeError as error:
        raise LabelError(f"{where if place else f'{file}:{error.lineno}'}: not valid JSON: {error.msg}") from None
    except KeyError as error:
        raise LabelError(f"{where}: {error} is missing") from None
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError, OSError) as error:
        raise LabelError(f"{where}: {getattr(error, 'strerror', None) or error}") from None


def _content(file: Path) -> bytes:
    if file.stat().st_size > MAX_BYTES:
        raise ValueError(f"larger than the limit of {MAX_BYTES // 10**6} MB for a label file")
    return file.read_bytes()


def read_json(file: Path) -> Any:
    with blame(file):
        return json.loads(_content(file))


def read_lines(file: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold something. A transcription in another encoding does not spoil its box."""
    with blame(file):
        content = _content(file)
        if b"\0" in content:
            raise ValueError("not UTF-8 text; if it is UTF-16, save it as UTF-8")
    for number, raw in enumerate(content.splitlines(), 1):
        line = raw.decode("utf-8-sig", "replace").strip()
        if line.strip(',;" \t'):
            yield number, line


def _parts(name: object) -> tuple[str, ...]:
    return PurePosixPath(unicodedata.normalize("NFC", str(name)).replace("\\", "/")).parts


class Pictures:
    """The pictures under a folder, found by the ends of their paths, with or without the suffix."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise LabelError(f"{folder}: no such folder")
        self.folder = folder
        self.paths = images.find(folder)
        if not self.paths:
            raise LabelError(f"{folder}: holds no pictures")
        self._by_ending: dict[tuple[str, ...], list[Path]] = {}
        for path in self.paths:
            for parts in (_parts(path.absolute()), _parts(path.absolute().with_suffix(""))):
                for start in range(len(parts)):
                    self._by_ending.setdefault(parts[start:], []).append(path)

    def matching(self, name: object) -> list[Path]:
        """Those that share the longest ending with a path, which may be from another machine."""
        parts = _parts(name)
        return next(filter(None, (self._by_ending.get(parts[start:]) for start in range(len(parts)))), [])

    def find(self, name: object, beside: Path) -> Path:
        """The one picture that a label file, `beside`, means by a name."""
        near = beside.absolute().parent.joinpath(*_parts(name))
        matches = self._by_ending.get(_parts(near)) or self.matching(near)
        if len(matches) > 1:  # The label file's own folder is no help here, but the name's may be.
            matches = min(matches, self.matching(name), key=len)
        if not matches:
            raise ValueError(f"there is no picture {str(name)!r} in {self.folder}")
        if len(matches) > 1:
            raise ValueError(f"{str(name)!r} could mean {matches[0]} or {matches[1]}")
        return matches[0]


def check_size(picture: Path, width: object, height: object) -> None:
    """Labels drawn on a resized or unturned copy would land beside their text."""
    if width and height:
        shown = next(images.pages(picture))
        if (float(str(width)), float(str(height))) != (shown.width, shown.height):
            raise ValueError(f"labelled at {width}x{height}, but {picture} displays at {shown.width}x{shown.height}")
