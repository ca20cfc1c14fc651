"""Writes what `detect` finds: boxes in a format, and pictures."""

import contextlib
import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from fcn_text import Detections, Detector, ImageError, files, images
from fcn_text.cli.places import Places
from fcn_text.data.formats import writers
from fcn_text.data.labels import shapes_of
from fcn_text.errors import UsageError
from fcn_text.geometry import Array

FORMATS = ("jsonl", "icdar", "coco", "labelme")
_FILE_NAMES = {"icdar": "res_{}.txt", "labelme": "{}.json"}  # These formats have a file for each picture.
_OUR_PICTURE = re.compile(r"\d{4,}\.png|\d\d-[a-z0-9-]+\.jpg")


class Boxes:
    """Boxes go to a file that appears when it is whole, to a file for each picture, or to stdout."""

    def __init__(self, kind: str, output: str | None, places: Places, overwrite: bool) -> None:
        self._kind, self._places, self._coco = kind, places, writers.Coco()
        self._output = Path(output) if output and output != "-" else None
        self._stream: IO[str] = sys.stdout
        if not self._output:
            if kind in _FILE_NAMES:
                raise UsageError(f"--format={kind} writes a file for each picture, so it needs --output=FOLDER")
            return
        if kind not in _FILE_NAMES and self._output.suffix.lower() in images.SUFFIXES:
            raise UsageError(f"--output={output} is for the boxes, as text; for a picture, use --draw=FOLDER")
        for target in [self._file(source, 0) for source in places.relative] if kind in _FILE_NAMES else [self._output]:
            if places.safe(target).is_file() and kind != "jsonl" and not overwrite:
                raise UsageError(
                    f"{target} exists, and may hold corrected labels; choose another --output, or add --overwrite"
                )

    def _file(self, source: str, page: int) -> Path:
        assert self._output
        stem = self._output / self._places.stem(source, page)
        return stem.with_name(_FILE_NAMES[self._kind].format(stem.name))

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self._output and self._kind not in _FILE_NAMES:
                self._stream = stack.enter_context(stack.enter_context(files.atomic(self._output)).open("w"))
            yield
            if self._kind == "coco":
                self._stream.write(self._coco.dumps())

    def add(self, found: Detections) -> None:
        source = str(found.source)
        if self._kind == "jsonl":
            print(writers.json_line(found), file=self._stream, flush=True)
        elif self._kind == "coco":
            self._coco.add(
                shapes_of(found), self._places.relative[source].as_posix(), found.width, found.height, found.page
            )
        elif self._kind == "icdar":
            files.write(self._file(source, found.page), writers.icdar(shapes_of(found)))
        else:
            file = self._file(source, found.page)
            files.write(
                file, writers.labelme(shapes_of(found), os.path.relpath(source, file.parent), found.width, found.height)
            )

    def fail(self, error: ImageError) -> None:
        if self._kind == "jsonl":
            print(json.dumps({"image": error.source, "error": error.cause}), file=self._stream, flush=True)


class Pictures:
    """`folders` names a folder for any of "draw", "redact", "crops" and "explain"."""

    def __init__(self, folders: dict[str, Path], places: Places, margin: float) -> None:
        self._folders, self._places, self._margin = folders, places, margin
        if {"draw", "redact"} <= folders.keys() and folders["draw"].resolve() == folders["redact"].resolve():
            raise UsageError("--draw and --redact would overwrite each other; give each its own folder")
        for kind, folder in folders.items():
            for source in places.relative:
                if kind in ("draw", "redact"):
                    self._whole(kind, source, 0)
                else:
                    self._parts(kind, source, 0)
            folder.mkdir(parents=True, exist_ok=True)

    def _whole(self, kind: str, source: str, page: int) -> Path:
        suffix = ".jpg" if Path(source).suffix.lower() in (".jpg", ".jpeg", ".heic", ".heif") else ".png"
        return self._places.safe(Path(f"{self._folders[kind] / self._places.stem(source, page)}{suffix}"))

    def _parts(self, kind: str, source: str, page: int) -> tuple[Path, list[Path]]:
        """A picture's folder of crops or stages, and those that an earlier run left in it."""
        folder = self._folders[kind] / self._places.stem(source, page)
        earlier = folder.glob("*.png" if kind == "crops" else "*.jpg")
        return folder, [self._places.safe(file) for file in earlier if _OUR_PICTURE.fullmatch(file.name)]

    def _fill(self, kind: str, found: Detections, parts: dict[str, Array]) -> None:
        folder, earlier = self._parts(kind, str(found.source), found.page)
        for name, pixels in parts.items():
            files.write(folder / name, images.encode(pixels, Path(name).suffix))
        for file in earlier:
            if file.name not in parts:
                file.unlink()

    def add(self, found: Detections, detector: Detector) -> None:
        for kind in self._folders:
            if kind == "crops":
                self._fill(
                    kind, found, {f"{number:04}.png": crop for number, crop in enumerate(found.crops(self._margin))}
                )
            elif kind == "explain":
                stages = enumerate(detector.explain(found.picture).items())
                self._fill(
                    kind, found, {f"{number:02}-{name.replace(' ', '-')}.jpg": one for number, (name, one) in stages}
                )
            else:
                file = self._whole(kind, str(found.source), found.page)
                files.write(file, images.encode(found.draw() if kind == "draw" else found.redact(), file.suffix))
