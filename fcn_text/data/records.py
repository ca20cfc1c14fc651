"""A labelled picture as a record of plain arrays, and a record as a scene. Needs no TensorFlow."""

from typing import Any

import numpy as np

from fcn_text import geometry, images, resample
from fcn_text.data.formats import Labelled
from fcn_text.data.labels import Scene, Shape
from fcn_text.data.lines import lines_from_words

KINDS = ("line", "word", "character", "gap")  # A gap between two words may or may not part their lines.
# Training never enlarges more than this, so a larger picture is stored smaller: a longer side, and a text height.
USEFUL_SIDE = 1400
USEFUL_HEIGHT = 28


def encode(labelled: Labelled, level: str) -> dict[str, Any]:
    """The picture upright, as JPEG bytes, and its shapes with their corners end to end in `points`."""
    picture = images.read(labelled.path)
    heights = [geometry.thickness(shape.points) for shape in labelled.shapes if not shape.ignore]
    smallest = max(float(np.percentile(heights, 10)), 1) if heights else np.inf
    scale = max(USEFUL_SIDE / max(picture.width, picture.height), USEFUL_HEIGHT / smallest)
    scale = scale if scale < 0.75 else 1.0
    pixels = picture.pixels(scale)  # Also proves that the file decodes.
    content = labelled.path.read_bytes()
    jpeg = content.startswith(b"\xff\xd8")
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    if scale < 1 or not jpeg or (images.stored_to_displayed(labelled.path) != np.eye(2, 3)).any():
        content = images.encode(resample.resize(pixels, *size), ".jpg")
    kinds = {level: labelled.shapes, "character": labelled.characters}
    if labelled.levels:
        kinds, level = kinds | labelled.levels, "line"
    elif level == "word":
        kinds["line"], gaps = lines_from_words(labelled.shapes)
        kinds["gap"] = [Shape(gap) for gap in gaps]
    shapes = [(kind, shape) for kind, own in kinds.items() for shape in own]
    points = np.concatenate([np.zeros((0, 2)), *(shape.points for _, shape in shapes)])
    return {
        "image": content,
        "level": level,
        "points": (points * size / (picture.width, picture.height)).astype(np.float32),
        "shapes": {
            "kind": [KINDS.index(kind) for kind, _ in shapes],
            "corners": [len(shape.points) for _, shape in shapes],
            "text": [shape.text for _, shape in shapes],
            "ignore": [shape.ignore for _, shape in shapes],
            "oriented": [shape.oriented for _, shape in shapes],
        },
    }


def level(record: dict[str, Any]) -> str:
    """The level that was labelled. A record of words holds the lines that they seem to form, too."""
    return "word" if record["level"] in ("word", b"word") else "line"


def decode(record: dict[str, Any]) -> Scene:
    columns = record["shapes"]
    outlines = np.split(record["points"], np.cumsum(columns["corners"], dtype=int))
    kinds: dict[str, list[Shape]] = {"line": [], "word": []} if level(record) == "word" else {"line": []}
    for points, kind, ignore, oriented in zip(
        outlines, columns["kind"], columns["ignore"], columns["oriented"], strict=False
    ):
        kinds.setdefault(KINDS[kind], []).append(Shape(points, "", bool(ignore), bool(oriented)))
    gaps = [gap.points for gap in kinds.pop("gap", [])]
    return Scene(images.read(record["image"]).pixels(), kinds, gaps)
