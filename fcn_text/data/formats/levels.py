"""Lines and words in one JSON file a picture: `{"line": [{"points", "ignore"}, ...], "word": [...]}`."""

from dataclasses import replace
from pathlib import Path

from fcn_text.data.formats.pictures import Pictures
from fcn_text.data.formats.source import Found, Placed, blame, read_json
from fcn_text.data.labels import score_of, shape


def read(file: Path, pictures: Pictures, level: str = "line") -> Found:
    document = read_json(file)
    shapes: list[Placed] = []
    with blame(file):
        picture = pictures.find(file.stem, file)
        for number, box in enumerate(document[level], 1):
            with blame(file, place := f"{level} {number}"):
                found = shape(box["points"], str(box.get("text", "")), bool(box.get("ignore")), score_of(box))
                # Corners start at the text's top-left, but a don't-care's may be around anything.
                shapes.append((place, replace(found, oriented=not found.ignore)))
    yield picture, shapes
