"""Recognises a folder's label format and reads it. Training and evaluation share these readers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fcn_text.data.formats import coco, icdar, jsonl, labelme, msra, paddle
from fcn_text.data.formats.source import Found, Pictures, read_json
from fcn_text.data.labels import Shape
from fcn_text.errors import LabelError

READERS: dict[str, Callable[[Path, Pictures], Found]] = {
    "ICDAR": icdar.read,
    "MSRA-TD500": msra.read,
    "PaddleOCR": paddle.read,
    "LabelMe": labelme.read,
    "COCO": coco.read,
    "JSON lines": jsonl.read,
}
_CHARACTERS = "_GT.txt"


@dataclass(frozen=True)
class Labelled:
    """A picture's file and its text."""

    path: Path
    shapes: list[Shape]
    characters: list[Shape]


@dataclass(frozen=True)
class Folder:
    path: Path
    pictures: list[Labelled]
    level: str | None  # Where the format says what it holds.


def _format(file: Path, pictures: Pictures) -> str | None:
    suffix = file.suffix.lower()
    if suffix == ".json":
        keys = document.keys() if isinstance(document := read_json(file), dict) else ()
        return "LabelMe" if "shapes" in keys else "COCO" if "annotations" in keys else None
    if file.name.lower() == "label.txt":
        return "PaddleOCR"
    if suffix == ".txt":
        return "ICDAR" if icdar.claims(file, pictures) else None
    return {".gt": "MSRA-TD500", ".jsonl": "JSON lines"}.get(suffix)


def _read(source: Path, pictures: Pictures, what: str) -> tuple[str, dict[Path, list[Shape]]]:
    if not source.exists():
        raise LabelError(f"{source}: no such file or folder")
    found = (file for file in source.rglob("*") if not any(part[0] == "." for part in file.relative_to(source).parts))
    files: dict[str, list[Path]] = {}
    for file in sorted(found) if source.is_dir() else [source]:
        # A file that is named outright and is in no other format is `detect`'s output, whatever it is called.
        if name := _format(file, pictures) if file != source or not _starts_a_result(file) else "JSON lines":
            files.setdefault(name, []).append(file)
    if len(files) > 1:  # Results saved among the pictures are not their labels.
        files.pop("JSON lines", None)
    if not files:
        raise LabelError(f"{source}: no {what} in a known format ({', '.join(READERS)})")
    if len(files) > 1:
        kinds = " and ".join(f"{name} ({some[0]})" for name, some in files.items())
        raise LabelError(f"{source}: holds {what} in more than one format, {kinds}; keep one")
    ((name, chosen),) = files.items()
    shapes: dict[Path, list[Shape]] = {}
    origins: dict[Path, Path] = {}
    for file in chosen:
        for picture, own in READERS[name](file, pictures):
            if picture in shapes:
                raise LabelError(f"{file}: {picture} already has {what}, in {origins[picture]}")
            shapes[picture], origins[picture] = own, file
    return name, shapes


def _starts_a_result(file: Path) -> bool:
    with file.open("rb") as opened:
        return b'{"image":' in opened.read(16)


def read_folder(folder: Path) -> Folder:
    """Every picture under a folder, with its labels. Any fault in them is raised here, with its file and line."""
    pictures = Pictures(folder)
    name, shapes = _read(folder, pictures, "labels")
    if missing := [path for path in pictures.paths if path not in shapes]:
        others = f" (nor have {len(missing) - 1} more)" if len(missing) > 1 else ""
        raise LabelError(f"{missing[0]}: has no {name} labels{others}; a picture with no text needs an empty entry")
    labelled = []
    for path in pictures.paths:
        characters = path.with_name(path.stem + _CHARACTERS)
        labelled.append(Labelled(path, shapes[path], icdar.read_characters(characters) if characters.exists() else []))
    return Folder(folder, labelled, "line" if name == "MSRA-TD500" else None)


def read_predictions(source: Path, folder: Path) -> dict[Path, list[Shape]]:
    """Any detector's boxes, from a file or folder in any label format, for pictures under `folder`."""
    return _read(source, Pictures(folder), "predictions")[1]
