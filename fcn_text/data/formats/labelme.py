"""LabelMe's JSON files, one a picture. The label `###` or `ignore`, or a ticked `ignore` flag, is don't-care."""

from pathlib import Path
from typing import Any

import numpy as np

from fcn_text import geometry
from fcn_text.data.formats.source import Found, Pictures, blame, check_size, read_json
from fcn_text.data.labels import Shape, shape


def _shape(drawn: dict[str, Any]) -> Shape:
    kind, points, label = drawn.get("shape_type") or "polygon", drawn["points"], str(drawn.get("label", ""))
    if kind not in ("polygon", "rectangle", "oriented_rectangle", "rotation", "quadrilateral"):
        raise ValueError(f"a {kind} outlines no text; draw a polygon or a rectangle")
    if kind == "rectangle" and len(points) == 2:
        points = geometry.bounding_quad(np.array(points, float))
    ignore = label == "ignore" or bool((drawn.get("flags") or {}).get("ignore") or drawn.get("difficult"))
    return shape(points, label, ignore, float(drawn.get("score") or 1))


def read(file: Path, pictures: Pictures) -> Found:
    document = read_json(file)
    with blame(file):
        # Files renamed together keep a stale `imagePath`, so the shared name counts first.
        picture = pictures.find(file.stem if len(pictures.matching(file.stem)) == 1 else document["imagePath"], file)
        check_size(picture, document.get("imageWidth"), document.get("imageHeight"))
        shapes = []
        for number, drawn in enumerate(document["shapes"], 1):
            with blame(file, f"shape {number}"):
                shapes.append(_shape(drawn))
    yield picture, shapes
