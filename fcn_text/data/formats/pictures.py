"""Finds the picture that a label file means, and checks labels against its size."""

import bisect
import re
import unicodedata
from pathlib import Path, PurePosixPath

from fcn_text import images
from fcn_text.errors import LabelError

_Parts = tuple[str, ...]


def _parts(name: object) -> _Parts:
    return PurePosixPath(unicodedata.normalize("NFC", str(name)).replace("\\", "/")).parts


def _words(folders: _Parts) -> set[str]:
    return set(re.findall(r"[^\W_]+", " ".join(folders).lower()))


def _nearest(matches: list[_Parts], file: _Parts) -> list[_Parts]:
    """Of sorted paths, those that belong best with a file.

    They lie in the deepest folder that also holds it, as `train/img` does for `train/gt`, and their folders' names
    share the most words with its own, as `test_images` does with `test_gt`.
    """
    for depth in reversed(range(len(file))):
        start, end = (
            side(matches, file[:depth], key=lambda parts, depth=depth: parts[:depth])  # type: ignore[misc]
            for side in (bisect.bisect_left, bisect.bisect_right)
        )
        if start < end:
            break
    own = _words(file[depth:-1])
    shared = {parts: len(own & _words(parts[depth:-1])) for parts in matches[start:end]}
    most = max(shared.values())
    return [parts for parts in matches[start:end] if shared[parts] == most]


class Pictures:
    """The pictures under a folder, found by the ends of their paths, with or without the suffix."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise LabelError(f"{folder}: no such folder")
        self.folder = folder
        self.paths = images.find(folder)
        if not self.paths:
            raise LabelError(f"{folder}: holds no pictures")
        self._by_parts = {_parts(path.absolute()): path for path in self.paths}
        self._by_ending: dict[_Parts, list[_Parts]] = {}
        for parts in sorted(self._by_parts):
            for spelling in (parts, (*parts[:-1], PurePosixPath(parts[-1]).stem)):
                for start in range(len(spelling)):
                    self._by_ending.setdefault(spelling[start:], []).append(parts)
        self._sizes: dict[Path, tuple[int, int]] = {}

    def _matching(self, name: object) -> list[_Parts]:
        parts = _parts(name)
        return next(filter(None, (self._by_ending.get(parts[start:]) for start in range(len(parts)))), [])

    def count(self, name: object) -> int:
        """How many pictures share the longest ending with a path, which may be from another machine."""
        return len(self._matching(name))

    def find(self, name: object, beside: Path) -> Path:
        """The one picture that a label file, `beside`, means by a name."""
        matches = self._matching(beside.absolute().parent.joinpath(*_parts(name)))
        if len(matches) > 1:  # The label file's own folder is no help here, but the name's may be.
            matches = _nearest(min(matches, self._matching(name), key=len), _parts(beside.absolute()))
        if not matches:
            raise ValueError(f"there is no picture {str(name)!r} in {self.folder}")
        if len(matches) > 1:
            raise ValueError(f"{str(name)!r} could mean {self._by_parts[matches[0]]} or {self._by_parts[matches[1]]}")
        return self._by_parts[matches[0]]

    def size(self, picture: Path) -> tuple[int, int]:
        """The width and height at which it displays."""
        if picture not in self._sizes:
            shown = next(images.pages(picture))
            self._sizes[picture] = shown.width, shown.height
        return self._sizes[picture]

    def check_size(self, picture: Path, width: object, height: object) -> None:
        """Labels drawn on a resized or unturned copy would land beside their text."""
        if width and height and (float(str(width)), float(str(height))) != (size := self.size(picture)):
            raise ValueError(f"labelled at {width}x{height}, but {picture} displays at {size[0]}x{size[1]}")
