"""Boxes in the formats that the readers here, and labelling tools, open."""

import json
from typing import Any

from fcn_text import geometry
from fcn_text.data.labels import Shape
from fcn_text.geometry import Array


def _rounded(values: Array, digits: int = 1) -> Any:
    return values.astype(float).round(digits).tolist()


def icdar(shapes: list[Shape]) -> str:
    """Whole pixels, as the competition's scripts need, and the text if there is any."""
    lines = []
    for shape in shapes:
        quad = shape.points if len(shape.points) == 4 else geometry.tightest_quad(shape.points)
        text = "###" if shape.ignore else '"{}"'.format(shape.text.replace('"', '""')) if shape.text else None
        lines.append(
            ",".join([*(str(round(number)) for number in quad.ravel().tolist()), *filter(None, [text])]) + "\n"
        )
    return "".join(lines)


def labelme(shapes: list[Shape], image_path: str, width: int, height: int) -> str:
    """`image_path` is relative to the file."""
    drawn = [
        {
            "label": "###" if shape.ignore else shape.text or "text",
            "points": _rounded(shape.points),
            "group_id": None,
            "description": "",
            "shape_type": "polygon",
            "flags": {},
            "score": round(shape.score, 4),
        }
        for shape in shapes
    ]
    document: dict[str, Any] = {
        "version": "5.5.0",
        "flags": {},
        "shapes": drawn,
        "imagePath": image_path,
        "imageData": None,
    }
    return json.dumps({**document, "imageHeight": height, "imageWidth": width}, indent=2) + "\n"


class Coco:
    """Gathers pictures into one document."""

    def __init__(self) -> None:
        self._images: list[dict[str, Any]] = []
        self._annotations: list[dict[str, Any]] = []

    def add(self, shapes: list[Shape], file_name: str, width: int, height: int, page: int = 0) -> None:
        image = {"id": len(self._images) + 1, "file_name": file_name, "width": width, "height": height}
        self._images.append(image | ({"page": page} if page else {}))
        for shape in shapes:
            low, high = shape.points.min(0), shape.points.max(0)
            self._annotations.append(
                {
                    "id": len(self._annotations) + 1,
                    "image_id": image["id"],
                    "category_id": 1,
                    "segmentation": [_rounded(shape.points.ravel())],
                    "bbox": _rounded(low) + _rounded(high - low),
                    "area": round(geometry.signed_area(shape.points), 1),
                    "iscrowd": int(shape.ignore),
                    "score": round(shape.score, 4),
                    **({"text": shape.text} if shape.text else {}),
                }
            )

    def dumps(self) -> str:
        categories = [{"id": 1, "name": "text"}]
        return (
            json.dumps(
                {
                    "info": {},
                    "licenses": [],
                    "categories": categories,
                    "images": self._images,
                    "annotations": self._annotations,
                }
            )
            + "\n"
        )
