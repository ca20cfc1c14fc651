"""What a labelled picture is, whatever format or renderer it came from."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fcn_text import geometry
from fcn_text.client.detections import Detections
from fcn_text.geometry import Array


@dataclass(frozen=True, eq=False)
class Shape:
    """One piece of text."""

    points: Array  # (K, 2) float32, clockwise
    text: str = ""
    ignore: bool = False  # Illegible or difficult: neither taught as a box nor scored.
    oriented: bool = False  # The first edge is known to run along the glyphs' tops.
    score: float = 1.0  # A prediction's.

    def moved(self, matrix: Array) -> Shape:
        return replace(self, points=geometry.transform(self.points, matrix))


@dataclass
class Scene:
    """Pixels with their text. A level that is absent from `shapes` was not labelled."""

    pixels: Array  # (H, W, 3) uint8
    shapes: dict[str, list[Shape]]  # "line", "word" and "character"
    gaps: list[Array] = field(default_factory=list)  # Polygons between words, where a line may or may not go on.


def shapes_of(found: Detections) -> list[Shape]:
    columns = zip(found.polygons, found.texts or [""] * len(found), found.scores.tolist(), strict=True)
    return [Shape(polygon, text, oriented=True, score=score) for polygon, text, score in columns]


def means_ignore(name: str) -> bool:
    """Whether a labelling tool's class or flag marks don't-cares, as `###` and LabelMe's `__ignore__` do."""
    return name.strip("_ ").lower() in ("###", "ignore")


def score_of(box: dict[str, Any]) -> float:
    """A JSON box's score, which is 1 if it has none."""
    score = 1.0 if box.get("score") is None else float(box["score"])
    if not math.isfinite(score):
        raise ValueError(f"the score {score} is not a number")
    return score


def shape(points: object, text: str = "", ignore: bool = False, score: float = 1.0) -> Shape:
    """A checked shape from any list of coordinates. Raises ValueError if it outlines nothing."""
    corners = np.array(points, np.float64)
    if corners.size % 2 or corners.size < 6:
        raise ValueError(f"an outline needs x and y for three corners or more, not {corners.size} numbers")
    if not (abs(corners) < 1e7).all():
        raise ValueError("a coordinate is not a number of pixels")
    outline = corners.reshape(-1, 2).astype(np.float32)
    if len(outline) == 4 and _crosses(outline):  # Corners listed row by row, or in no order.
        outline = max(outline[[0, 1, 3, 2]], outline[[0, 2, 1, 3]], key=lambda quad: abs(geometry.signed_area(quad)))
    return Shape(geometry.clockwise(outline), text, ignore or text.strip() == "###", score=score)


def _crosses(quad: Array) -> bool:
    """A bow tie turns left at two corners and right at the other two."""
    corners = [complex(x, y) for x, y in quad.tolist()]  # Plain numbers are quicker for so few.
    edges = [corners[k] - corners[k - 1] for k in range(4)]
    turns = [(edges[k - 1].conjugate() * edges[k]).imag for k in range(4)]
    return sum(turn > 0 for turn in turns) == sum(turn < 0 for turn in turns) == 2
