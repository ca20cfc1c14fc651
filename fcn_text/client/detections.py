"""The text found in one picture."""

import math

import numpy as np

from fcn_text import geometry, resample
from fcn_text.client import drawing
from fcn_text.client.order import reading_order
from fcn_text.client.pipelines.base import Candidates
from fcn_text.errors import UsageError
from fcn_text.geometry import Array
from fcn_text.images import Picture

DEFAULT_MARGIN = 0.2
MOST_MARGIN = 10


class Detections:
    """Boxes in reading order, in the pixels of the picture as it is displayed.

    Attributes:
        quads: (N, 4, 2) float32 corners, clockwise from the text's top-left, inside the picture.
        scores: (N,) float32, from 0 to 1.
        angles: (N,) float32 reading directions, in degrees clockwise, from -180 to 180.
        source, page: the picture's path, if it has one, and its page, from 0.
        width, height: the picture's size.
        threshold: the least score that a box needed.
        version: the served model's version, or None without a server.
    """

    def __init__(self, picture: Picture, candidates: Candidates, threshold: float, version: int | None = None) -> None:
        self.source, self.page, self.version, self.threshold = picture.source, picture.page, version, threshold
        self.width, self.height = picture.width, picture.height
        inside = candidates.quads.clip(0, (self.width, self.height)).astype(np.float32)
        edges = np.linalg.norm(inside - inside[:, [1, 2, 3, 0]], axis=-1)
        scores = candidates.scores.astype(np.float32)
        chosen = np.flatnonzero((scores >= threshold) & (edges >= 1).all(1))
        chosen = chosen[reading_order(candidates.quads[chosen], candidates.direction)]
        self.quads: Array = inside[chosen]
        self.scores: Array = scores[chosen]
        # Cutting a box at the border skews it, so angles and crops come from the whole one.
        self._whole = candidates.quads[chosen]
        self.angles: Array = np.degrees(geometry.angles(self._whole)).astype(np.float32)
        self.picture, self._candidates = picture, candidates

    def __len__(self) -> int:
        return len(self.scores)

    def __repr__(self) -> str:
        return f"<Detections: {len(self)} in {self.source or 'a picture'}, {self.width}x{self.height}>"

    def at(self, threshold: float) -> Detections:
        """The same picture's boxes at another threshold, without running the network again."""
        return Detections(self.picture, self._candidates, threshold, self.version)

    def crops(self, margin: float = DEFAULT_MARGIN) -> list[Array]:
        """A level, upright RGB array for each box, with `margin` text heights around it."""
        check_margin(margin)
        crops = []
        for quad in geometry.padded(self._whole, margin):
            width, height = (max(math.ceil(side), 1) for side in geometry.sizes(quad))
            crops.append(resample.straighten(self.picture.pixels(), quad, width, height))
        return crops

    def draw(self) -> Array:
        """An RGB copy of the picture with each box outlined, and a dot at its text's top-left."""
        return drawing.outline(self.picture.pixels().copy(), self.quads)

    def mask(self) -> Array:
        """(H, W) bool: all that may be text, with what is too small or too doubtful to box."""
        return drawing.text_mask((self.height, self.width), self._candidates.quads, self._candidates.covers).view(bool)

    def redact(self) -> Array:
        """An RGB copy of the picture, solid black under `mask()`."""
        return np.asarray(self.picture.pixels() * ~self.mask()[..., None])


def check_margin(margin: float) -> None:
    if not 0 <= margin <= MOST_MARGIN:
        raise UsageError(f"margin is in text heights, from 0 to {MOST_MARGIN}, not {margin}")
