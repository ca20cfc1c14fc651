"""Section 3.1 of both papers: the Text-Block FCN's salient map, and the connected blocks in it."""

from collections.abc import Iterator

import cv2
import numpy as np

from fcn_text import geometry, resample
from fcn_text.client.pipelines.base import Request, Run, infer
from fcn_text.geometry import Array
from fcn_text.images import Picture

# A block this stubby has no direction of its own, so it is boxed level unless that takes this much more area.
_STUBBY, _SLACK = 1.5, 1.15


def sides(scales: tuple[int, ...], request: Request) -> list[int]:
    """The longer sides to infer at. A requested size is the largest, and the others keep their proportion."""
    return [max(round(side * (request.size or max(scales)) / max(scales)), 1) for side in scales]


def scaled(picture: Picture, side: int) -> Array:
    scale = side / max(picture.width, picture.height)
    return resample.resize(
        picture.pixels(scale), max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    )


def salient_map(picture: Picture, run: Run, side: int, request: Request) -> Array:
    """(h, w) probabilities of text, with that longer side."""
    maps = infer(run, "text-block", scaled(picture, side))
    for name in sorted(maps):
        request.show(f"{'salient map' if name == 'block' else name} at {side}", maps[name][..., 0])
    return maps["block"][..., 0]


def blocks(mask: Array, least_area: float) -> Iterator[tuple[tuple[slice, slice], Array]]:
    """Each connected block, with its holes filled: the window around it, and its uint8 mask there."""
    for outline in cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        inside = cv2.drawContours(np.zeros((height, width), np.uint8), [outline], 0, 1, cv2.FILLED, offset=(-x, -y))
        if cv2.countNonZero(inside) >= least_area:
            yield np.s_[y : y + height, x : x + width], inside


def rectangles(salient: Array, threshold: float, least_area: float) -> tuple[Array, Array]:
    """The (N, 4, 2) quads around a map's blocks, and each block's mean."""
    quads, means = [], []
    for (rows, columns), inside in blocks(salient > threshold, least_area):
        centre, long, short, angle = geometry.fit_rectangle(cv2.findNonZero(inside))
        sides = np.array([long, short]) + 1
        if long < _STUBBY * short and inside.size < _SLACK * sides.prod():
            quads.append(geometry.box_quad(columns.start, rows.start, columns.stop, rows.stop))
        else:
            quads.append(geometry.rectangles(centre + (columns.start + 0.5, rows.start + 0.5), sides, angle))
        means.append(salient[rows, columns][inside > 0].mean())
    return np.reshape(quads, (-1, 4, 2)), np.array(means)
