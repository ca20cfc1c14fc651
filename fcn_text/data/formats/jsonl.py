"""What `fcn-text detect` prints: a JSON line a picture."""

import json
from pathlib import Path

from fcn_text.data.formats.pictures import Pictures
from fcn_text.data.formats.source import Found, Placed, blame, read_lines
from fcn_text.data.labels import score_of, shape


def read(file: Path, pictures: Pictures) -> Found:
    seen = set()
    for number, line in read_lines(file):
        with blame(file, number):
            record = json.loads(line)
            if "error" in record:
                raise ValueError(f"{record['image']} has no result: {record['error']}")
            if (picture := pictures.find(record["image"], file)) in seen:
                raise ValueError(f"{record['image']} is listed twice")
            seen.add(picture)
            pictures.check_size(picture, record.get("width"), record.get("height"))
            shapes: list[Placed] = [
                (number, shape(box.get("polygon") or box["quad"], score=score_of(box))) for box in record["boxes"]
            ]
        yield picture, shapes
