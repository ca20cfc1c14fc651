"""COCO's one JSON file for a set. Every category is text, and `iscrowd` or `ignore` is don't-care."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.data.formats.source import Found, Pictures, blame, check_size, read_json
from fcn_text.data.labels import Shape, shape


def _shape(annotation: dict[str, Any]) -> Shape:
    outlines = annotation.get("segmentation")
    if isinstance(outlines, list) and len(outlines) == 1:
        points = outlines[0]
    elif isinstance(outlines, list) and outlines:  # One piece of text, seen in parts.
        points = cv2.convexHull(np.concatenate([shape(part).points for part in outlines]))
    else:
        x, y, width, height = map(float, annotation["bbox"])
        # CVAT keeps a turned rectangle as its level box and an angle.
        degrees = float((annotation.get("attributes") or {}).get("rotation", 0))
        points = geometry.rectangles((x + width / 2, y + height / 2), (width, height), np.radians(degrees))
    ignore = any(int(annotation.get(key) or 0) for key in ("iscrowd", "ignore"))
    return shape(points, str(annotation.get("text", "")), ignore, float(annotation.get("score", 1)))


def read(file: Path, pictures: Pictures) -> Found:
    document = read_json(file)
    found: dict[str, tuple[Path, list[Shape]]] = {}
    with blame(file):
        for number, image in enumerate(document["images"], 1):
            with blame(file, f"image {number}"):
                picture = pictures.find(image["file_name"], file)
                check_size(picture, image.get("width"), image.get("height"))
                if str(image["id"]) in found:
                    raise ValueError(f"the id {image['id']} is used twice")
                found[str(image["id"])] = picture, []
        for number, annotation in enumerate(document["annotations"], 1):
            with blame(file, f"annotation {number}"):
                if str(annotation["image_id"]) not in found:
                    raise ValueError(f"no image has the id {annotation['image_id']}")
                found[str(annotation["image_id"])][1].append(_shape(annotation))
    yield from found.values()
