"""Pictures of results: outlines and heat maps."""

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.geometry import Array

GREEN, RED, BLUE = (0, 200, 60), (255, 40, 40), (40, 110, 255)
SHIFT = 4  # The bits of a coordinate that lie after its point.


def fixed(points: Array) -> Array:
    """Points as OpenCV draws them: in fixed point, with whole numbers at pixel centres."""
    return np.rint((points - 0.5) * 2**SHIFT).astype(np.int32)


def outline(pixels: Array, polygons: Array | list[Array], colour: tuple[int, int, int] = GREEN) -> Array:
    """Draws on `pixels`, with a dot on each first corner: the text's top-left."""
    widest = max(1, round(max(pixels.shape[:2]) / 500))
    for polygon in polygons:
        stroke = min(max(int(geometry.thickness(polygon) / 8), 1), widest)
        corners = fixed(polygon)
        cv2.polylines(pixels, [corners], True, colour, stroke, cv2.LINE_AA, shift=SHIFT)
        cv2.circle(pixels, corners[0].tolist(), 2 * stroke << SHIFT, colour, cv2.FILLED, cv2.LINE_AA, shift=SHIFT)
    return pixels


def heat(pixels: Array, probabilities: Array) -> Array:
    """A map of values in 0..1, stretched over a dimmed picture."""
    levels = cv2.resize(np.rint(probabilities * 255).astype(np.uint8), pixels.shape[1::-1])
    return cv2.addWeighted(pixels, 0.35, cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)[..., ::-1], 0.65, 0)
