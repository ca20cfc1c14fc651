"""Section 3.2, character components: MSERs inside a block, filtered by area (T1) and aspect (T2)."""

import cv2
import numpy as np

from fcn_text.client.pipelines.zhang.parameters import Parameters
from fcn_text.geometry import Array

# A component is kept as this many of its extreme points, which give its extent in any direction.
_DIRECTIONS = np.stack([np.cos(np.arange(16) * np.pi / 8), np.sin(np.arange(16) * np.pi / 8)]).astype(np.float32)


def components(grey: Array, inside: Array, parameters: Parameters) -> Array:
    """(N, 16, 2) outlines of the light and dark components that lie in a block's mask."""
    area = cv2.countNonZero(inside)
    if min(grey.shape) < 3:
        return np.zeros((0, 16, 2), np.float32)
    least = max(round(parameters.t1 * area), 8)
    mser = cv2.MSER.create(
        delta=3, min_area=least, max_area=max(area // 2, least + 1), max_variation=0.5, min_diversity=0
    )
    regions, boxes = mser.detectRegions(grey)
    outlines, seen = [], set()
    for region, (x, y, width, height) in zip(regions, np.reshape(boxes, (-1, 4)).tolist(), strict=True):
        # Nested MSERs repeat one character many times.
        if (key := (x // 2, y // 2, (x + width) // 2, (y + height) // 2)) in seen:
            continue
        seen.add(key)
        points = np.asarray(region)
        if (
            max(width, height) <= parameters.t2 * min(width, height)
            and inside[points[::5, 1], points[::5, 0]].mean() > 0.85
        ):
            hull = cv2.convexHull(points)[:, 0].astype(np.float32)
            outlines.append(hull[(hull @ _DIRECTIONS).argmax(0)] + 0.5)
    return np.array(outlines, np.float32).reshape(-1, 16, 2)
