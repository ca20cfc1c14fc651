"""Tells a folder's label files from whatever else lies there, and names their format."""

import contextlib
import itertools
import re
from pathlib import Path

from fcn_text.data.formats import icdar, paddle, yolo
from fcn_text.data.formats.pictures import Pictures
from fcn_text.data.formats.source import blame, read_json, read_lines
from fcn_text.errors import LabelError

# A file that is named for a picture and shows no box: empty labels, damaged labels, or a transcription.
UNSURE = "unsure"
_JSON_KEYS = {"LabelMe": {"shapes"}, "COCO": {"annotations"}, "lines and words": {"line", "word"}}
_HEAD = 20  # Lines in which a label file shows a box, whatever titles come first.


def _head(file: Path) -> bytes:
    with blame(file), file.open("rb") as opened:
        return opened.read(1 << 16)


def _json(file: Path, pictures: Pictures) -> str | None:
    try:
        document = read_json(file)
    except LabelError:
        if re.search(rb'"(shapes|annotations|images)"\s*:\s*\[', _head(file)):
            raise
        return UNSURE if pictures.count(file.stem) else None
    keys = document.keys() if isinstance(document, dict) else set()
    return next((name for name, needed in _JSON_KEYS.items() if needed <= keys), None)


def _text(file: Path, pictures: Pictures) -> str | None:
    if file.name.lower() == "label.txt":
        return "PaddleOCR"
    named = pictures.count(icdar.picture_name(file, pictures))
    lines = None
    with contextlib.suppress(LabelError):  # If it turns out to be needed, its reader says why it cannot be read.
        lines = [line for _, line in itertools.islice(read_lines(file), _HEAD)]
    if lines and paddle.recognises(lines[0]):
        return "PaddleOCR"
    if not icdar.has_prefix(file) and any(map(yolo.recognises, lines or ())):
        return "YOLO"
    boxes = any(map(icdar.recognises, lines or ()))
    if icdar.has_prefix(file):
        return "ICDAR" if named or boxes or not lines else None
    return None if not named else "ICDAR" if boxes else UNSURE


def _format(file: Path, pictures: Pictures) -> str | None:
    match file.suffix.lower():
        case ".json":
            return _json(file, pictures)
        case ".txt":
            return _text(file, pictures)
        case suffix:
            return {".gt": "MSRA-TD500", ".jsonl": "JSON lines"}.get(suffix)


def label_files(source: Path, pictures: Pictures, what: str) -> dict[str, list[Path]]:
    """The files of a folder, or one file, that may hold `what`, "labels" or "predictions", by format."""
    if not source.exists():
        raise LabelError(f"{source}: no such file or folder")
    if not source.is_dir():
        # `detect`'s output may be called anything.
        name = "JSON lines" if b'{"image":' in _head(source)[:16] else _format(source, pictures)
        return {name: [source]} if name else {}
    files: dict[str, list[Path]] = {}
    for file in sorted(source.rglob("*")):
        hidden = any(part[0] == "." for part in file.relative_to(source).parts)
        if not hidden and not file.is_dir() and (name := _format(file, pictures)):
            files.setdefault(name, []).append(file)
    # ICDAR's labels and results may share a folder.
    own, other = ("gt_", "res_") if what == "labels" else ("res_", "gt_")
    if any(file.name.startswith(own) for file in files.get("ICDAR", ())):
        files["ICDAR"] = [
            file for file in files["ICDAR"] if not file.name.startswith(other) or pictures.count(file.stem)
        ]
    # PaddleOCR's lists for training and testing repeat the lines of Label.txt.
    if whole := [file for file in files.get("PaddleOCR", ()) if file.name.lower() == "label.txt"]:
        files["PaddleOCR"] = whole
    # Results that `detect` saved among the pictures are not their labels.
    if files.keys() - {"JSON lines", UNSURE}:
        files.pop("JSON lines", None)
    return files
