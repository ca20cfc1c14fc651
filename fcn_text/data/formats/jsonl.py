"""What `fcn-text detect` prints: a JSON line a picture."""

import json
from pathlib import Path

from fcn_text.data.formats.source import Found, Pictures, blame, read_lines
from fcn_text.data.labels import shape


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
            shapes = [shape(box["quad"], score=float(box.get("score", 1))) for box in record["boxes"]]
        yield picture, shapes
