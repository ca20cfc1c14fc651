"""LabelMe's JSON files, one a picture. A label or a ticked flag such as `__ignore__` is don't-care."""

from pathlib import Path
from typing import Any

import numpy as np

from fcn_text import geometry
from fcn_text.data.formats.pictures import Pictures
from fcn_text.data.formats.source import Found, Placed, blame, read_json
from fcn_text.data.labels import Shape, means_ignore, score_of, shape


def _shape(drawn: dict[str, Any]) -> Shape:
    kind, points, label = drawn.get("shape_type") or "polygon", drawn["points"], str(drawn.get("label", ""))
    if kind not in ("polygon", "rectangle", "oriented_rectangle", "rotation", "quadrilateral"):
        raise ValueError(f"a {kind} outlines no text; draw a polygon or a rectangle")
    if kind == "rectangle" and len(points) == 2:
        points = geometry.bounding_quad(np.array(points, float))
    ticked = [flag for flag, value in (drawn.get("flags") or {}).items() if value]
    ignore = means_ignore(label) or any(flag == "difficult" or means_ignore(flag) for flag in ticked)
    return shape(points, label, ignore or bool(drawn.get("difficult")), score_of(drawn))


def read(file: Path, pictures: Pictures) -> Found:
    document = read_json(file)
    with blame(file):
        # Files renamed together keep a stale `imagePath`, so the shared name counts first.
        picture = pictures.find(file.stem if pictures.count(file.stem) == 1 else document["imagePath"], file)
        pictures.check_size(picture, document.get("imageWidth"), document.get("imageHeight"))
        shapes: list[Placed] = []
        for number, drawn in enumerate(document["shapes"], 1):
            with blame(file, place := f"shape {number}"):
                if drawn.get("label") != "_background_":
                    shapes.append((place, _shape(drawn)))
    yield picture, shapes
