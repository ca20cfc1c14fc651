"""Section 3.2, character components: MSERs inside a block, filtered by area (T1) and aspect (T2)."""

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines.zhang.parameters import Parameters
from fcn_text.geometry import Array

# A component is kept as this many of its extreme points, which give its extent in any direction.
_DIRECTIONS = np.stack([np.cos(np.arange(16) * np.pi / 8), np.sin(np.arange(16) * np.pi / 8)]).astype(np.float32)
_INSIDE = 0.85  # The least share of a component that lies in its block.


def _distinct(outlines: Array, nesting: float) -> Array:
    """Less each component whose bounds overlap a larger one's by more than `nesting`, as intersection over union."""
    boxes = geometry.bounds(outlines) + (0, 0, 1, 1)
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    kept: list[int] = []
    for index in np.argsort(-areas, kind="stable").tolist():
        sides = np.minimum(boxes[kept, 2:], boxes[index, 2:]) - np.maximum(boxes[kept, :2], boxes[index, :2])
        shared = sides.clip(0).prod(1)
        if (shared <= nesting * (areas[kept] + areas[index] - shared)).all():
            kept.append(index)
    return outlines[kept]


def components(grey: Array, inside: Array, parameters: Parameters) -> Array:
    """(N, 16, 2) outlines of the light and dark components that lie in a block's mask, each character once."""
    area = cv2.countNonZero(inside)
    if min(grey.shape) < 3:
        return np.zeros((0, 16, 2), np.float32)
    least = max(round(parameters.t1 * area), 8)
    mser = cv2.MSER.create(
        delta=parameters.delta, min_area=least, max_area=max(area // 2, least + 1), max_variation=0.5, min_diversity=0
    )
    regions, boxes = mser.detectRegions(grey)
    outlines = []
    for region, (_, _, width, height) in zip(regions, np.reshape(boxes, (-1, 4)).tolist(), strict=True):
        points = np.asarray(region)
        stubby = max(width, height) <= parameters.t2 * min(width, height)
        if stubby and inside[points[::5, 1], points[::5, 0]].mean() > _INSIDE:
            hull = cv2.convexHull(points)[:, 0].astype(np.float32)
            outlines.append(hull[(hull @ _DIRECTIONS).argmax(0)] + 0.5)
    return _distinct(np.array(outlines, np.float32).reshape(-1, 16, 2), parameters.nesting)
