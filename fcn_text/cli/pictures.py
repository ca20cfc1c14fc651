"""Writes the pictures that `detect` makes: drawn and redacted copies, crops and stages."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from fcn_text import Detections, Detector, files, images
from fcn_text.cli.places import Places
from fcn_text.client.redaction import Fill, Pattern
from fcn_text.errors import UsageError
from fcn_text.images import writing

_PARTS = {"crops": re.compile(r"\d{4,}\.png"), "explain": re.compile(r"\d\d-[a-z0-9-]+\.(jpg|png)")}


class _Document:
    """A redacted PDF, TIFF or GIF. It appears with its last page, and never with one missing."""

    def __init__(self, target: Path) -> None:
        self._target, self._pages = target, 0
        self._stack = contextlib.ExitStack()
        self._temporary = self._stack.enter_context(files.scratch(target))
        self._writer = self._stack.enter_context(contextlib.ExitStack())
        file = self._writer.enter_context(self._temporary.open("w+b"))
        self._add = self._writer.enter_context(writing.document(file, target.suffix))

    def add(self, found: Detections, fill: Fill, match: Pattern | None) -> None:
        with files.named(self._target):
            self._add(found.redact(fill, match), found.picture)
            self._pages += 1
            if self._pages == found.picture.pages:
                self._writer.close()
                files.replace(self._temporary, self._target)
                files.sign(self._target)

    def close(self) -> None:
        self._stack.close()


class Pictures:
    """`folders` names a folder for any of "draw", "redact", "crops" and "explain"."""

    def __init__(
        self, folders: dict[str, Path], places: Places, margin: float, fill: Fill, match: Pattern | None
    ) -> None:
        self._folders, self._places = folders, places
        self._margin, self._fill, self._match = margin, fill, match
        self._document: _Document | None = None
        self._index: int | None = None  # Of the input that the document is of.
        if {"draw", "redact"} <= folders.keys() and folders["draw"].resolve() == folders["redact"].resolve():
            raise UsageError("--draw and --redact would overwrite each other; give each its own folder")
        for kind in folders.keys() & {"draw", "redact"}:
            for source in places.relative:
                own = Path(source).suffix.lower()
                kept = kind == "redact" and own in (".pdf", ".gif")
                self._copy(kind, source, 0, own if kept else ".jpg" if own in writing.PHOTO_SUFFIXES else ".png")
        for folder in folders.values():
            folder.mkdir(parents=True, exist_ok=True)

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._end_document()

    def _end_document(self) -> None:
        document, self._document = self._document, None
        if document:
            document.close()

    def _copy(self, kind: str, source: str, page: int, suffix: str) -> Path:
        return self._places.safe(Path(f"{self._folders[kind] / self._places.stem(source, page)}{suffix}"))

    def _write(self, contents: dict[Path, bytes]) -> None:
        """None of them, if one's place is taken."""
        for target, content in contents.items():
            self._places.for_picture(target, content)
        for target, content in contents.items():
            files.write(target, content)
            files.sign(target)

    def _write_parts(self, kind: str, found: Detections, parts: dict[str, bytes]) -> None:
        """Fills a page's folder of crops or stages, and removes those that only an earlier run made."""
        folder = self._folders[kind] / self._places.stem(str(found.source), found.page)
        earlier = [file for file in folder.glob("*") if _PARTS[kind].fullmatch(file.name) and file.name not in parts]
        stale = [self._places.safe(file) for file in earlier if file.is_file() and files.is_signed(file)]
        self._write({folder / name: content for name, content in parts.items()})
        for file in stale:
            file.unlink()

    def _add_to_document(self, found: Detections, suffix: str) -> None:
        if found.index != self._index:
            self._end_document()
            self._index = found.index
            self._document = _Document(self._places.for_picture(self._copy("redact", str(found.source), 0, suffix)))
        if self._document:
            self._document.add(found, self._fill, self._match)

    def add(self, kind: str, found: Detections, detector: Detector) -> None:
        if kind == "crops":
            crops = enumerate(found.crops(self._margin))
            self._write_parts(kind, found, {f"{number:04}.png": images.encode(one, ".png") for number, one in crops})
        elif kind == "explain":
            suffix = writing.lossy_suffix(*found.picture.square_size)
            stages = {
                f"{number:02}-{name.replace(' ', '-')}{suffix}": images.encode(one, suffix)
                for number, (name, one) in enumerate(detector.explain(found.picture).items())
            }
            self._write_parts(kind, found, stages)
        elif kind == "redact" and (whole := writing.document_suffix(found.picture)):
            self._add_to_document(found, whole)
        else:
            target = self._copy(kind, str(found.source), found.page, writing.page_suffix(found.picture))
            pixels = found.draw() if kind == "draw" else found.redact(self._fill, self._match)
            self._write({target: images.encode(pixels, target.suffix, found.picture.dpi)})
