"""Lines inferred from word labels, so that the many word-level pictures teach lines too."""

import math

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.data.labels import Shape
from fcn_text.geometry import Array

# Gaps between words, in text heights: a line surely goes on below the first, and surely ends past the second.
JOINED_GAP = 0.9
PARTED_GAP = 2.2


def lines_from_words(words: list[Shape]) -> tuple[list[Shape], list[Array]]:
    """The lines that the words surely form, and polygons over the gaps that could go either way."""
    if not words:
        return [], []
    centres, lengths, shorts, angles = map(
        np.array, zip(*(geometry.fit_rectangle(w.points) for w in words), strict=True)
    )
    heights = np.maximum([geometry.thickness(word.points) for word in words], 1e-3)
    straight = shorts < 1.4 * heights
    # A short word has no direction of its own, so a pair is measured in the frame of its longer member.
    forward = geometry.unit(np.where(lengths > 1.3 * shorts, angles, 0))
    sure, unknown = [], []
    for i, word in enumerate(words):
        offsets = centres - centres[i]
        taller = np.maximum(heights, heights[i])
        near = (np.hypot(*offsets.T) < (lengths + lengths[i]) / 2 + PARTED_GAP * taller) & (lengths <= lengths[i])
        near[i] = False
        for j in np.flatnonzero(near):
            other = words[j]
            axes = np.stack([forward[i], geometry.turn(forward[i])])
            mine, theirs = word.points @ axes.T, other.points @ axes.T
            gap, apart = np.maximum(theirs.min(0) - mine.max(0), mine.min(0) - theirs.max(0))
            # A bent word's line may go on in any direction, so its neighbour need not lie in the same row.
            other_row = straight[i] and straight[j] and apart > -0.3 * min(heights[i], heights[j])
            if gap < -0.7 * heights[j] or gap > PARTED_GAP * taller[j] or other_row:
                continue
            parallel = lengths[j] < 1.8 * shorts[j] or abs(geometry.wrap(angles[i] - angles[j])) < math.radians(8)
            alike = min(heights[i], heights[j]) > 0.6 * taller[j] and abs(offsets[j] @ axes[1]) < 0.3 * taller[j]
            legible = not (word.ignore or other.ignore)
            if gap < JOINED_GAP * taller[j] and parallel and alike and legible and straight[i] and straight[j]:
                sure.append((i, j))
            else:
                unknown.append(_between(word.points, other.points, 0.5 * taller[j]))
    return [_join([words[i] for i in group]) for group in geometry.connected(len(words), sure)], unknown


def _between(a: Array, b: Array, reach: float) -> Array:
    """The hull of two outlines' facing ends, reaching a little into each."""
    ends = [own[np.argsort(np.hypot(*(own - other.mean(0)).T))[:2]] for own, other in ((a, b), (b, a))]
    step = ends[1].mean(0) - ends[0].mean(0)
    step *= reach / max(float(np.hypot(*step)), 1e-6)
    corners = np.concatenate([*ends, ends[0] - step, ends[1] + step]).astype(np.float32)
    return cv2.convexHull(corners)[:, 0]


def _join(words: list[Shape]) -> Shape:
    if len(words) == 1:
        return words[0]
    return Shape(geometry.tightest_quad(np.concatenate([word.points for word in words])))
