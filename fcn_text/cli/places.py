"""The files that `detect` was given, a place for each one's outputs, and the rule for what may be replaced."""

import collections
import errno
import os
from pathlib import Path

from fcn_text import files, images
from fcn_text.errors import UsageError

_MOST_SUFFIXES = 8  # In the count of what was skipped.


def expand(arguments: list[str]) -> tuple[list[str], list[Path]]:
    """Files as given, and folders as the pictures under them, each once. Then what else those folders hold."""
    found: list[str] = []
    skipped: list[Path] = []
    for argument in arguments:
        if not os.path.isdir(argument):
            found.append(argument)
            continue
        pictures, others = images.survey(Path(argument), images.DOCUMENT_SUFFIXES)
        if not pictures:
            raise UsageError(f"{argument}: holds no pictures{f'; {counted(others)}' if others else ''}")
        found += map(str, pictures)
        skipped += others
    inputs = {os.path.abspath(path): path for path in found}
    return list(inputs.values()), [Path(path) for path in {*map(os.path.abspath, skipped)} - inputs.keys()]


def counted(skipped: list[Path]) -> str:
    """Such as "skipped 3 by their suffix: 2 .txt, 1 .svg"."""
    kinds = collections.Counter(
        sorted("linked folder" if path.is_dir() else path.suffix.lower() or "with no suffix" for path in skipped)
    ).most_common()
    parts = [f"{count} {kind}" for kind, count in kinds[:_MOST_SUFFIXES]]
    if rest := sum(count for _, count in kinds[_MOST_SUFFIXES:]):
        parts.append(f"{rest} more")
    return f"skipped {len(skipped)} by {'its' if len(skipped) == 1 else 'their'} suffix: {', '.join(parts)}"


class Places:
    """Outputs keep their inputs' names, under the folders in which those differ."""

    def __init__(self, arguments: list[str], inputs: list[str], overwrite: bool) -> None:
        self._overwrite = overwrite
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
        """Refuses an input."""
        if target.exists() and os.path.realpath(target) in self._inputs:
            raise UsageError(f"writing {target} would overwrite an input; choose a folder apart from the pictures")
        return target

    def is_taken(self, target: Path) -> bool:
        """Whether writing there would lose a file. An empty one, as `mktemp` makes, and a stream hold nothing."""
        holds = self.safe(target).is_file() and not files.is_stream(target) and target.stat().st_size > 0
        return holds and not self._overwrite

    def for_labels(self, target: Path) -> Path:
        """Refuses any file that exists, whoever wrote it."""
        if self.is_taken(target):
            raise UsageError(
                f"{target} exists, and may hold corrected labels; choose another --output, or add --overwrite"
            )
        return target

    def for_picture(self, target: Path, content: bytes | None = None) -> Path:
        """Refuses a file that exists, unless it is as an earlier run left it, or holds that very content."""
        if self.is_taken(target) and not files.is_signed(target) and content != target.read_bytes():
            cause = "exists, and is not as fcn-text left it; choose another folder, or add --overwrite"
            raise FileExistsError(errno.EEXIST, cause, str(target))
        return target
