"""Resizing and warping, the same in training and in detection."""

import math

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.geometry import Array

_PIECE = 4096  # The columns of a bent line that are sampled at once.


def resize(pixels: Array, width: int, height: int) -> Array:
    """Resizes without aliasing: by halves while that fits, then linearly."""
    while pixels.shape[1] > 2 * width and pixels.shape[0] > 2 * height:
        pixels = cv2.resize(pixels, ((pixels.shape[1] + 1) // 2, (pixels.shape[0] + 1) // 2))
    return pixels if pixels.shape[:2] == (height, width) else cv2.resize(pixels, (width, height))


def warp(pixels: Array, matrix: Array, width: int, height: int, fill: tuple[float, ...] | None = None) -> Array:
    """Moves a picture by a 2x3 or 3x3 matrix on pixel edges. Beyond it lies `fill`, or its border repeated."""
    full = np.eye(3)
    full[: len(matrix)] = matrix
    # OpenCV puts whole numbers at pixel centres.
    full = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]]) @ full @ np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    move = cv2.warpAffine if len(matrix) == 2 else cv2.warpPerspective
    border = cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT
    return move(pixels, full[: len(matrix)], (width, height), borderMode=border, borderValue=fill or (0,))


def reduce(pixels: Array, matrix: Array, width: int, height: int, fill: tuple[float, ...]) -> Array:
    """`warp` by a 2x3 matrix, without the aliasing that linear sampling has below a half."""
    if (shrink := 2 * math.sqrt(abs(np.linalg.det(matrix[:, :2])))) < 1:
        full = np.array(pixels.shape[1::-1])
        size = np.ceil(full * shrink).astype(int)
        pixels, matrix = resize(pixels, *size.tolist()), matrix * [*(full / size), 1]
    return warp(pixels, matrix, width, height, fill)


def straighten(pixels: Array, quad: Array, width: int, height: int) -> Array:
    """What a parallelogram holds, as a horizontal width x height picture."""
    corners = np.array([[0, 0], [width, 0], [0, height]], np.float32)
    return warp(pixels, cv2.getAffineTransform(quad[[0, 1, 3]].astype(np.float32), corners), width, height)


def _sampled(pixels: Array, points: Array) -> Array:
    """The pixels at (h, w, 2) points. OpenCV takes no side past 32,767, so it gets only the part under them."""
    low = (points.min((0, 1)) - 1).astype(int).clip(0, np.subtract(pixels.shape[1::-1], 1))
    (left, top), (right, bottom) = low.tolist(), np.maximum(points.max((0, 1)) + 2, low + 1).astype(int).tolist()
    centres = (points - low - 0.5).astype(np.float32)
    return cv2.remap(pixels[top:bottom, left:right], centres, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def unbend(pixels: Array, outline: Array) -> Array:
    """What a (2K, 2) band holds. Each column runs from a point of its top to the opposite one, at equal steps."""
    top, bottom = geometry.rails(outline)
    along = geometry.arc_lengths((top + bottom) / 2)
    width, height = (max(math.ceil(side), 1) for side in (along[-1], np.hypot(*(bottom - top).T).mean()))
    columns, rows = (np.arange(width) + 0.5) * along[-1] / width, (np.arange(height)[:, None, None] + 0.5) / height
    pieces = []
    for some in np.array_split(columns, math.ceil(width / _PIECE)):
        upper, lower = (np.stack([np.interp(some, along, axis) for axis in side.T], axis=1) for side in (top, bottom))
        pieces.append(_sampled(pixels, upper + rows * (lower - upper)))
    return np.hstack(pieces)
