"""YOLO's text files, one a picture, in shares of its width and height. Every class is text.

A line is `class cx cy width height`, or `class x1 y1 x2 y2 ...` for a turned box (OBB) or a polygon.
A prediction's confidence may follow either.
"""

import re
from pathlib import Path

import numpy as np

from fcn_text import geometry
from fcn_text.data.formats.pictures import Pictures
from fcn_text.data.formats.source import NUMBER, Found, Placed, blame, read_lines
from fcn_text.data.labels import Shape, shape

_LINE = re.compile(rf"\d+(?:\.0*)?(?:\s+{NUMBER}){{4,}}")
_OVERHANG = 0.5  # A turned box's corner may lie past the picture's edge, by far less than this share.


def recognises(line: str) -> bool:
    return bool(_LINE.fullmatch(line)) and all(abs(float(share) - 0.5) <= 0.5 + _OVERHANG for share in line.split()[1:])


def _shape(line: str, size: tuple[int, int]) -> Shape:
    if not recognises(line):
        raise ValueError(f"expected YOLO's class, then coordinates from 0 to 1, not {line[:60]!r}")
    numbers = [float(number) for number in line.split()[1:]]
    score = numbers.pop() if len(numbers) % 2 else 1.0
    points = np.reshape(numbers, (-1, 2)) * size
    return shape(geometry.rectangles(points[0], points[1], 0) if len(points) == 2 else points, score=score)


def read(file: Path, pictures: Pictures) -> Found:
    with blame(file):
        picture = pictures.find(file.stem, file)
    shapes: list[Placed] = []
    for number, line in read_lines(file):
        with blame(file, number):
            shapes.append((number, _shape(line, pictures.size(picture))))
    yield picture, shapes
