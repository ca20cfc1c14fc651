"""The files that `detect` was given, and a place for each one's outputs that is no input's and no other's."""

import collections
import os
from pathlib import Path

from fcn_text import images
from fcn_text.errors import UsageError


def expand(arguments: list[str]) -> list[str]:
    """Files as given, and folders as the pictures under them. Each is listed once."""
    found: list[str] = []
    for argument in arguments:
        pictures = images.find(Path(argument)) if os.path.isdir(argument) else [argument]
        if not pictures:
            raise UsageError(f"{argument}: holds no pictures")
        found += map(str, pictures)
    return list({os.path.abspath(path): path for path in found}.values())


class Places:
    """Outputs keep their inputs' names, under the folders in which those differ."""

    def __init__(self, arguments: list[str], inputs: list[str]) -> None:
        root = os.path.commonpath(
            [os.path.abspath(one if os.path.isdir(one) else os.path.dirname(one)) for one in arguments]
        )
        self.relative = {path: Path(os.path.relpath(path, root)) for path in inputs}
        self._inputs = {os.path.realpath(path) for path in inputs}
        # Letter case does not tell files apart on every disk.
        shared = collections.Counter(str(one.with_suffix("")).casefold() for one in self.relative.values())
        self._taken: set[str] = set()
        self._stems: dict[tuple[str, int], Path] = {}
        for path, one in self.relative.items():
            self._claim(path, 0, one if shared[str(one.with_suffix("")).casefold()] > 1 else one.with_suffix(""))

    def _claim(self, source: str, page: int, stem: Path) -> None:
        while str(stem).casefold() in self._taken:
            stem = stem.with_name(f"{stem.name}_")
        self._taken.add(str(stem).casefold())
        self._stems[source, page] = stem

    def stem(self, source: str, page: int = 0) -> Path:
        """A relative path with no suffix of its own, unique to that page of that input."""
        if (source, page) not in self._stems:
            first = self._stems[source, 0]
            self._claim(source, page, first.with_name(f"{first.name}-page{page}"))
        return self._stems[source, page]

    def safe(self, target: Path) -> Path:
        if os.path.realpath(target) in self._inputs:
            raise UsageError(f"writing {target} would overwrite an input; choose a folder apart from the pictures")
        return target
