"""Reads a folder's labels, whatever their format. Training and evaluation share these readers."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from fcn_text import geometry
from fcn_text.data.formats import coco, icdar, jsonl, labelme, levels, msra, paddle, yolo
from fcn_text.data.formats.pictures import Pictures
from fcn_text.data.formats.recognise import UNSURE, label_files
from fcn_text.data.formats.source import Found, Placed, blame, read_json
from fcn_text.data.labels import Shape
from fcn_text.errors import LabelError

_BOTH_LEVELS = "lines and words"
READERS: dict[str, Callable[[Path, Pictures], Found]] = {
    "ICDAR": icdar.read,
    "YOLO": yolo.read,
    "MSRA-TD500": msra.read,
    "PaddleOCR": paddle.read,
    "LabelMe": labelme.read,
    "COCO": coco.read,
    "JSON lines": jsonl.read,
    _BOTH_LEVELS: levels.read,
}
_CHARACTERS = "_GT.txt"
# A detector may put a false alarm on its padding. More than this share of misplaced boxes is a fault of scale.
_STRAY_PREDICTIONS = 0.05


@dataclass(frozen=True)
class Labelled:
    """A picture's file and its text."""

    path: Path
    shapes: list[Shape]
    characters: list[Shape]
    levels: dict[str, list[Shape]] = field(default_factory=dict)  # Lines and words, if the format holds both.


@dataclass(frozen=True)
class Folder:
    path: Path
    pictures: list[Labelled]
    level: str | None  # What `shapes` hold, where the format says.

    @property
    def has_both_levels(self) -> bool:
        return any(picture.levels for picture in self.pictures)

    def at(self, level: str | None) -> Folder:
        """The folder with that level's labels as its `shapes`, if it has both levels. Otherwise, itself."""
        if not (level and self.has_both_levels):
            return self
        return Folder(self.path, [replace(one, shapes=one.levels[level]) for one in self.pictures], level)


def _misplaced(placed: list[Placed], picture: Path, size: tuple[int, int]) -> list[tuple[int | str, str]]:
    """The places of boxes that cannot be in this picture's pixels, each with the reason."""
    placed = [(place, one) for place, one in placed if not one.ignore]
    bounds = geometry.bounds([one.points for _, one in placed])
    low, high = bounds[:, :2], bounds[:, 2:]
    # Shares from 0 to 1 end before 2 even as inclusive pixels.
    if (((high - low) < 1).any(1) | (high <= 2).all(1)).all() and max(size) > 2:
        return [(place, "every box is under a pixel; coordinates must be in pixels") for place, _ in placed]
    reason = f"the box lies outside {picture}, which displays at {size[0]}x{size[1]}"
    outside = ((low >= size) | (high <= 0)).any(1)
    return [(place, reason) for (place, _), out in zip(placed, outside.tolist(), strict=True) if out]


def _read(source: Path, pictures: Pictures, what: str, level: str = "line") -> tuple[str, dict[Path, list[Shape]]]:
    files = label_files(source, pictures, what)
    unsure = files.pop(UNSURE, [])
    if not files and not unsure:
        raise LabelError(f"{source}: no {what} in a known format ({', '.join(READERS)})")
    if len(files) > 1:
        kinds = " and ".join(f"{name} ({some[0]})" for name, some in files.items())
        raise LabelError(f"{source}: holds {what} in more than one format, {kinds}; keep one")
    name = next(iter(files), "ICDAR")
    reader = partial(levels.read, level=level) if name == _BOTH_LEVELS else READERS[name]
    shapes: dict[Path, list[Shape]] = {}
    origins: dict[Path, Path] = {}
    faults = []
    for file in files.get(name, ()):
        for picture, placed in reader(file, pictures):
            if picture in shapes:
                raise LabelError(f"{file}: {picture} already has {what}, in {origins[picture]}")
            shapes[picture], origins[picture] = [one for _, one in placed], file
            faults += [(file, *fault) for fault in _misplaced(placed, picture, pictures.size(picture))]
    if len(faults) > (0 if what == "labels" else _STRAY_PREDICTIONS * sum(map(len, shapes.values()))):
        with blame(*faults[0][:2]):
            raise ValueError(faults[0][2])
    # A file that shows no box is empty labels, or a fault, unless its picture has better: then it is something else
    # about the picture, as SROIE's `entities` are. Those that lie among label files go first.
    folders = {file.parent for file in origins.values()}
    for file in sorted(unsure, key=lambda file: file.parent not in folders):
        with blame(file):
            picture = pictures.find(file.stem, file)
        if picture in shapes:
            continue
        if file.suffix.lower() == ".json":
            read_json(file)
        elif name in ("ICDAR", "YOLO"):
            shapes |= {picture: [one for _, one in placed] for picture, placed in reader(file, pictures)}
    return name, shapes


def read_folder(folder: Path) -> Folder:
    """Every picture under a folder, with its labels. Any fault in them is raised here, with its file and line."""
    pictures = Pictures(folder)
    name, shapes = _read(folder, pictures, "labels")
    paths = [
        path for path in pictures.paths if path in shapes or (name, path.parent.name) != ("PaddleOCR", paddle.CROPS)
    ]
    if missing := [path for path in paths if path not in shapes]:
        others = f" (nor have {len(missing) - 1} more)" if len(missing) > 1 else ""
        raise LabelError(f"{missing[0]}: has no {name} labels{others}; a picture with no text needs an empty entry")
    both = {"line": shapes, "word": _read(folder, pictures, "labels", "word")[1]} if name == _BOTH_LEVELS else {}
    labelled = []
    for path in paths:
        file = path.with_name(path.stem + _CHARACTERS)
        characters = icdar.read_characters(file) if file.exists() else []
        labelled.append(Labelled(path, shapes[path], characters, {level: own[path] for level, own in both.items()}))
    return Folder(folder, labelled, "line" if name in ("MSRA-TD500", _BOTH_LEVELS) else None)


def read_predictions(source: Path, folder: Path, level: str = "line") -> dict[Path, list[Shape]]:
    """Any detector's boxes, from a file or folder in any label format, for pictures under `folder`."""
    name, shapes = _read(source, Pictures(folder), "predictions", level)
    return icdar.with_confidences(shapes) if name == "ICDAR" else shapes
