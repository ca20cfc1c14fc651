"""What to hide, and what to hide it with."""

import re
from typing import Any, Protocol

import cv2
import numpy as np
from PIL import ImageColor

from fcn_text import geometry
from fcn_text.client import crops, drawing
from fcn_text.client.pipelines.base import Cover
from fcn_text.errors import UsageError
from fcn_text.geometry import Array

Fill = str | tuple[int, int, int]

# Redaction reaches this far past a box, in text heights; and this far, where no cover catches what a box cuts off.
MARGIN, LONE_MARGIN = 0.1, 0.2
# A cell of the mosaic is this many times as wide as its patch is thick, so that it mixes several whole letters.
_CELL = 1.5
_STRIP = 64  # The rows that are filled at once.


class Pattern(Protocol):
    def search(self, text: str, /) -> Any: ...


def pattern(match: str | Pattern) -> Pattern:
    try:
        return re.compile(match) if isinstance(match, str) else match
    except re.PatternError as error:
        raise UsageError(f"match is a regular expression, and {match!r} is none: {error}") from None


def parse_fill(fill: Fill) -> Fill:
    """The name of a fill, or a colour's red, green and blue."""
    if fill in ("blur", "pixelate"):
        return fill
    try:
        red, green, blue = ImageColor.getrgb(fill) if isinstance(fill, str) else fill  # type: ignore[misc]
        return tuple(bytes([red, green, blue]))  # type: ignore[return-value]
    except TypeError, ValueError:
        raise UsageError(f"fill is blur, pixelate or an opaque colour such as black or #ff8800, not {fill!r}") from None


def mask(
    size: tuple[int, int], stretch: Array, quads: Array, outlines: list[Array | None], covers: list[Cover]
) -> Array:
    """(H, W) bool, set over the boxes and the covers, whose pixels are `stretch` times finer than the picture's."""
    hidden, margin = np.zeros(size, np.uint8), MARGIN if covers else LONE_MARGIN
    for cover in covers:
        left, top, right, bottom = np.rint(cover.window / np.tile(stretch, 2)).astype(int).tolist()
        part = hidden[top:bottom, left:right]
        stretched: Array = cv2.resize(
            cover.mask.astype(np.uint8),
            (max(right - left, 1), max(bottom - top, 1)),
            interpolation=cv2.INTER_NEAREST_EXACT,
        )
        part |= stretched[: part.shape[0], : part.shape[1]]
    for quad, outline in zip(drawing.fixed(geometry.padded(quads, margin) / stretch), outlines, strict=True):
        corners = quad if outline is None else drawing.fixed(crops.padded(outline, margin) / stretch)
        cv2.fillPoly(hidden, [corners], 1, shift=drawing.SHIFT)
    return hidden.view(bool)


def _coarsen(pixels: Array, hidden: Array, smooth: bool) -> None:
    """Replaces each patch with a mosaic. A blur is that mosaic smoothed, so that no deconvolution can undo it."""
    marks = hidden.view(np.uint8)
    for contour in cv2.findContours(marks, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        own = np.s_[y : y + height, x : x + width]
        cell = _CELL * 2 * cv2.distanceTransform(np.pad(marks[own], 1), cv2.DIST_L2, 3).max()
        cells = max(int(width / cell), 1), max(int(height / cell), 1)
        mosaic = cv2.resize(pixels[own], cells, interpolation=cv2.INTER_AREA)
        coarse = cv2.resize(mosaic, (width, height), interpolation=cv2.INTER_CUBIC if smooth else cv2.INTER_NEAREST)
        np.copyto(pixels[own], coarse, where=hidden[own][..., None])


def filled(pixels: Array, hidden: Array, fill: Fill) -> Array:
    """A copy of (H, W, 3) pixels, with a parsed fill where the (H, W) mask is set."""
    pixels = pixels.copy()
    if isinstance(fill, str):
        _coarsen(pixels, hidden, smooth=fill == "blur")
    else:
        row = np.full((1, pixels.shape[1], 3), fill, np.uint8)
        for top in range(0, len(pixels), _STRIP):  # OpenCV's masked copy is ten times as fast as NumPy's.
            part = pixels[top : top + _STRIP]
            cv2.copyTo(row.repeat(len(part), axis=0), hidden[top : top + _STRIP].view(np.uint8), part)
    return pixels
