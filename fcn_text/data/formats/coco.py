"""COCO's one JSON file for a set. `iscrowd`, `ignore` or a category of that name is don't-care."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.data.formats.pictures import Pictures
from fcn_text.data.formats.source import Found, Placed, blame, read_json
from fcn_text.data.labels import Shape, means_ignore, score_of, shape


def _outlines(segmentation: Any) -> list[Any]:
    """Tools spell "no outline" as null, [], [[]] or a placeholder of under three corners. A mask gives none."""
    if not isinstance(segmentation, list) or not segmentation:
        return []
    if isinstance(segmentation[0], int | float) or all(np.shape(part) == (2,) for part in segmentation):
        segmentation = [segmentation]  # One outline, not wrapped in a list.
    return [part for part in segmentation if np.size(part) > 4 and np.ptp(np.array(part, float))]


def _shape(annotation: dict[str, Any], ignored_categories: set[str]) -> Shape:
    outlines = _outlines(annotation.get("segmentation"))
    if len(outlines) == 1:
        points = outlines[0]
    elif outlines:  # One piece of text, seen in parts.
        points = cv2.convexHull(np.concatenate([shape(part).points for part in outlines]))
    else:
        x, y, width, height = map(float, annotation["bbox"])
        # CVAT keeps a turned rectangle as its level box and an angle.
        degrees = float((annotation.get("attributes") or {}).get("rotation", 0))
        points = geometry.rectangles((x + width / 2, y + height / 2), (width, height), np.radians(degrees))
    ignore = any(int(annotation.get(key) or 0) for key in ("iscrowd", "ignore"))
    ignore |= str(annotation.get("category_id")) in ignored_categories
    return shape(points, str(annotation.get("text", "")), ignore, score_of(annotation))


def read(file: Path, pictures: Pictures) -> Found:
    document = read_json(file)
    found: dict[str, tuple[Path, list[Placed]]] = {}
    with blame(file):
        ignored = {str(one.get("id")) for one in document.get("categories") or () if means_ignore(str(one.get("name")))}
        for number, image in enumerate(document["images"], 1):
            with blame(file, f"image {number}"):
                picture = pictures.find(image["file_name"], file)
                pictures.check_size(picture, image.get("width"), image.get("height"))
                if str(image["id"]) in found:
                    raise ValueError(f"the id {image['id']} is used twice")
                found[str(image["id"])] = picture, []
        for number, annotation in enumerate(document["annotations"], 1):
            with blame(file, place := f"annotation {number}"):
                if str(annotation["image_id"]) not in found:
                    raise ValueError(f"no image has the id {annotation['image_id']}")
                found[str(annotation["image_id"])][1].append((place, _shape(annotation, ignored)))
    yield from found.values()
