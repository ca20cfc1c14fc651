"""PaddleOCR's `Label.txt`, a line a picture: `name<TAB>[{"transcription", "points"}, ...]`."""

import json
import re
from pathlib import Path

from fcn_text.data.formats.pictures import Pictures
from fcn_text.data.formats.source import Found, Placed, blame, read_lines
from fcn_text.data.labels import score_of, shape

_ROW = re.compile(r"(.+?)\s+(\[\s*[{\]].*)")
CROPS = "crop_img"  # Where PPOCRLabel saves each box's pixels, to train a recogniser on.


def recognises(line: str) -> bool:
    return bool(re.match(r'[^\t]+\t\[\s*(\]$|\{.*"points")', line))


def read(file: Path, pictures: Pictures) -> Found:
    seen = set()
    for number, line in read_lines(file):
        with blame(file, number):
            if not (row := _ROW.fullmatch(line)):
                raise ValueError(f"expected a picture's name, a tab and a JSON list, not {line[:60]!r}")
            if (picture := pictures.find(row[1], file)) in seen:
                raise ValueError(f"{row[1]} is listed twice")
            seen.add(picture)
            shapes: list[Placed] = []
            for box in json.loads(row[2]):
                text = str(box.get("transcription", ""))
                ignore = bool(box.get("difficult")) or text == "*"
                shapes.append((number, shape(box["points"], text, ignore, score_of(box))))
        yield picture, shapes
