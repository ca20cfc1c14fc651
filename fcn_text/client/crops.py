"""A box's pixels, horizontal and upright, as a recogniser wants them."""

import math

import cv2
import numpy as np

from fcn_text import geometry, resample
from fcn_text.errors import UsageError
from fcn_text.geometry import Array

DEFAULT_MARGIN = 0.2
MOST_MARGIN = 10
_PIECE = 4096  # The columns of a bent line that are sampled at once.


def check_margin(margin: float) -> None:
    if not 0 <= margin <= MOST_MARGIN:
        raise UsageError(f"margin is in text heights, from 0 to {MOST_MARGIN}, not {margin}")


def sides(outline: Array) -> tuple[Array, Array]:
    """A (2K, 2) outline's top and bottom, each (K, 2) in reading direction."""
    half = len(outline) // 2
    return outline[:half], outline[: half - 1 : -1]


def arc_lengths(points: Array) -> Array:
    """(K,) distances along a (K, 2) line, from its start."""
    return np.r_[0, np.hypot(*np.diff(points, axis=0).T).cumsum()]


def padded(outline: Array, margin: float) -> Array:
    """A (2K, 2) outline with `margin` text heights on every side, and one more pair of points at each end."""
    top, bottom = sides(outline)
    down = bottom - top
    rails = np.stack([top - margin * down, bottom + margin * down])
    back = margin * geometry.turn(down[[0, -1]])
    top, bottom = np.concatenate([rails[:, :1] + back[0], rails, rails[:, -1:] - back[1]], axis=1)
    return np.concatenate([top, bottom[::-1]])


def _sampled(pixels: Array, points: Array) -> Array:
    """The pixels at (h, w, 2) points. OpenCV takes no side past 32,767, so it gets only the part under them."""
    low = (points.min((0, 1)) - 1).astype(int).clip(0, np.subtract(pixels.shape[1::-1], 1))
    (left, top), (right, bottom) = low.tolist(), np.maximum(points.max((0, 1)) + 2, low + 1).astype(int).tolist()
    centres = (points - low - 0.5).astype(np.float32)
    return cv2.remap(pixels[top:bottom, left:right], centres, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _unbent(pixels: Array, outline: Array) -> Array:
    """Each column of the crop runs from a point of the top to its opposite, at equal steps along the middle."""
    top, bottom = sides(outline)
    along = arc_lengths((top + bottom) / 2)
    width, height = (max(math.ceil(side), 1) for side in (along[-1], np.hypot(*(bottom - top).T).mean()))
    columns, rows = (np.arange(width) + 0.5) * along[-1] / width, (np.arange(height)[:, None, None] + 0.5) / height
    pieces = []
    for some in np.array_split(columns, math.ceil(width / _PIECE)):
        upper, lower = (np.stack([np.interp(some, along, axis) for axis in side.T], axis=1) for side in (top, bottom))
        pieces.append(_sampled(pixels, upper + rows * (lower - upper)))
    return np.hstack(pieces)


def cut(views: list[Array], quads: Array, outlines: list[Array | None], margin: float) -> list[Array]:
    """An RGB crop for each of (N, 4, 2) quads, or for its outline if it is bent, from the view that shows it best."""
    check_margin(margin)
    quads, crops = geometry.padded(quads, margin), []
    sizes = np.ceil(geometry.sizes(quads)).clip(1).astype(int).tolist()
    for quad, size, outline in zip(quads, sizes, outlines, strict=True):
        if outline is None:
            own = [resample.straighten(pixels, quad, *size) for pixels in views]
        else:
            own = [_unbent(pixels, padded(outline, margin)) for pixels in views]
        crops.append(max(own, key=np.std) if len(own) > 1 else own[0])
    return crops
