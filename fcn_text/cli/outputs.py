"""Writes the boxes that `detect` finds, in a format."""

import contextlib
import dataclasses
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from fcn_text import Detections, ImageError, files, images
from fcn_text.cli.places import Places
from fcn_text.data.formats import writers
from fcn_text.data.labels import shapes_of
from fcn_text.errors import UsageError

FORMATS = ("jsonl", "text", "icdar", "coco", "labelme")
_FILE_NAMES = {"icdar": "res_{}.txt", "labelme": "{}.json"}  # These formats have a file for each page.


class Boxes:
    """Boxes go to a file that appears when it is whole, to a file for each page, or to stdout.

    Attributes:
        left_alone: how many pages have LabelMe files already, which a person may have corrected.
    """

    def __init__(self, kind: str, output: str | None, places: Places) -> None:
        self._kind, self._places, self._coco = kind, places, writers.Coco()
        self._output = Path(output) if output and output != "-" else None
        self._stream: IO[bytes] | None = None
        self._last: str | None = None
        self.left_alone = 0
        if not self._output:
            if kind in _FILE_NAMES:
                raise UsageError(f"--format={kind} writes a file for each picture, so it needs --output=FOLDER")
        elif kind not in _FILE_NAMES:
            if self._output.suffix.lower() in images.DOCUMENT_SUFFIXES:
                raise UsageError(f"--output={output} is for the boxes, as text; for a picture, use --draw=FOLDER")
            places.for_labels(self._output)
        elif kind == "icdar":
            for source in places.relative:
                places.for_labels(self._file(source, 0))

    def _file(self, source: str, page: int) -> Path:
        assert self._output
        stem = self._output / self._places.stem(source, page)
        return stem.with_name(_FILE_NAMES[self._kind].format(stem.name))

    def _is_labelled(self, source: str, page: int) -> bool:
        return self._kind == "labelme" and self._places.is_taken(self._file(source, page))

    def unlabelled(self, inputs: list[str]) -> list[str]:
        """The inputs that have a page still to label."""
        wanted = []
        for source in inputs:
            with contextlib.suppress(ImageError):  # It is reported in its turn.
                pages = images.count_pages(source) if self._is_labelled(source, 0) else 0
                if pages and all(self._is_labelled(source, page) for page in range(pages)):
                    self.left_alone += pages
                    continue
            wanted.append(source)
        return wanted

    def _emit(self, text: str) -> None:
        content = text.encode(errors="surrogateescape")  # A file's name may be in no encoding.
        if self._stream:
            self._stream.write(content)
            self._stream.flush()
            return
        with files.named("stdout"):
            if hasattr(sys.stdout, "buffer"):  # UTF-8, whatever the locale.
                sys.stdout.buffer.write(content)
            else:
                sys.stdout.write(text)
            sys.stdout.flush()

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self._output and self._kind not in _FILE_NAMES:
                self._stream = stack.enter_context(files.writing(self._output))
            yield
            if self._kind == "coco":
                self._emit(self._coco.dumps())

    def _text(self, found: Detections) -> str:
        """A form feed parts pages. With several inputs, each one's name comes first."""
        before, self._last = self._last, found.source
        heading = f"==> {found.source} <==\n" if before != found.source and len(self._places.relative) > 1 else ""
        text = found.text
        return "\f" * (before is not None) + heading + text + "\n" * bool(text)

    def add(self, found: Detections) -> None:
        source, size = str(found.source), (found.width, found.height)
        if self._kind == "jsonl":
            self._emit(json.dumps(found.to_dict()) + "\n")
        elif self._kind == "text":
            self._emit(self._text(found))
        elif self._kind == "coco":
            self._coco.add(shapes_of(found), self._places.relative[source].as_posix(), *size, found.page)
        elif self._kind == "icdar":
            quads = [
                dataclasses.replace(one, points=quad) for one, quad in zip(shapes_of(found), found.quads, strict=True)
            ]
            files.write(self._places.for_labels(self._file(source, found.page)), writers.icdar(quads))
        elif self._is_labelled(source, found.page):
            self.left_alone += 1
        else:
            file = self._file(source, found.page)
            files.write(file, writers.labelme(shapes_of(found), os.path.relpath(source, file.parent), *size))

    def fail(self, error: ImageError) -> None:
        if self._kind == "jsonl":
            self._emit(json.dumps({"image": error.source, "error": error.cause}) + "\n")
