"""PaddleOCR's `Label.txt`, a line a picture: `name<TAB>[{"transcription", "points"}, ...]`."""

import json
import re
from pathlib import Path

from fcn_text.data.formats.source import Found, Pictures, blame, read_lines
from fcn_text.data.labels import shape

_ROW = re.compile(r"(.+?)\s+(\[\s*[{\]].*)")


def read(file: Path, pictures: Pictures) -> Found:
    seen = set()
    for number, line in read_lines(file):
        with blame(file, number):
            if not (row := _ROW.fullmatch(line)):
                raise ValueError(f"expected a picture's name, a tab and a JSON list, not {line[:60]!r}")
            if (picture := pictures.find(row[1], file)) in seen:
                raise ValueError(f"{row[1]} is listed twice")
            seen.add(picture)
            shapes = []
            for box in json.loads(row[2]):
                text = str(box.get("transcription", ""))
                shapes.append(shape(box["points"], text, ignore=bool(box.get("difficult")) or text == "*"))
        yield picture, shapes
