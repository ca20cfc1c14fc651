"""Section 4.1, word partition: a line is cut at its blanks."""

import cv2
import numpy as np

from fcn_text import geometry, resample
from fcn_text.geometry import Array

_HEIGHT = 48


def partition(pixels: Array, quad: Array, blank: float) -> list[Array]:
    """The quads of a line's words. A blank is a run of inkless columns, well wider than those between letters."""
    length, thickness = geometry.sizes(quad)
    width = int(np.clip(_HEIGHT * length / thickness, 1, 100 * _HEIGHT))
    grey = cv2.cvtColor(resample.straighten(pixels, quad, width, _HEIGHT), cv2.COLOR_RGB2GRAY)
    ink = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[1] > 0
    if ink[[0, -1]].mean() > 0.5:  # The margins above and below are ground.
        ink = ~ink
    inked = ink[_HEIGHT // 8 : -_HEIGHT // 8].sum(0) > 1
    starts, ends = np.flatnonzero(np.diff(np.r_[False, inked, False])).reshape(-1, 2).T
    if len(starts) < 2:
        return [quad]
    gaps = starts[1:] - ends[:-1]
    cuts = np.flatnonzero(gaps > np.percentile(gaps, 40) + blank * _HEIGHT * 0.8)
    spans = np.stack([starts[np.r_[0, cuts + 1]] - 2, ends[np.r_[cuts, -1]] + 2], axis=1) / width
    return [quad[[0, 0, 3, 3]] + span[[0, 1, 1, 0], None] * (quad[1] - quad[0]) for span in spans]
