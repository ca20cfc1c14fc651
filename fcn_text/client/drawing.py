"""Pictures of results: outlines, heat maps and redaction."""

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines.base import Cover
from fcn_text.geometry import Array

GREEN, RED = (0, 200, 60), (255, 40, 40)
# Redaction reaches this far past a box, in text heights.
_REDACTED_MARGIN = 0.2


def _fixed(points: Array) -> Array:
    return np.rint((points - 0.5) * 16).astype(np.int32)


def outline(pixels: Array, polygons: Array | list[Array], colour: tuple[int, int, int] = GREEN) -> Array:
    """Draws on `pixels`, with a dot on each first corner: the text's top-left."""
    widest = max(1, round(max(pixels.shape[:2]) / 500))
    for polygon in polygons:
        stroke = int(np.clip(geometry.thickness(polygon) / 8, 1, widest))
        corners = _fixed(polygon)
        cv2.polylines(pixels, [corners], True, colour, stroke, cv2.LINE_AA, shift=4)
        cv2.circle(pixels, corners[0].tolist(), 32 * stroke, colour, cv2.FILLED, cv2.LINE_AA, shift=4)
    return pixels


def heat(pixels: Array, chances: Array) -> Array:
    """A map of values in 0..1, stretched over a dimmed picture."""
    levels = cv2.resize(np.rint(chances * 255).astype(np.uint8), pixels.shape[1::-1])
    return cv2.addWeighted(pixels, 0.35, cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)[..., ::-1], 0.65, 0)


def text_mask(size: tuple[int, int], quads: Array, covers: list[Cover]) -> Array:
    """(H, W) uint8, set over the boxes and over all else that may be text."""
    mask = np.zeros(size, np.uint8)
    for cover in covers:
        left, top, right, bottom = np.rint(cover.window).astype(int).tolist()
        grown = cv2.dilate(cover.mask.astype(np.uint8), np.ones((3, 3), np.uint8))
        part = mask[top:bottom, left:right]
        stretched = cv2.resize(
            grown, (max(right - left, 1), max(bottom - top, 1)), interpolation=cv2.INTER_NEAREST_EXACT
        )
        cv2.bitwise_or(part, stretched[: part.shape[0], : part.shape[1]], part)
    for quad in geometry.padded(quads, _REDACTED_MARGIN):
        cv2.fillConvexPoly(mask, _fixed(quad), 1, shift=4)
    return mask
