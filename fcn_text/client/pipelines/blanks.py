"""Section 4.1, word partition: a line is cut at its blanks."""

import itertools

import cv2
import numpy as np

from fcn_text import geometry, resample
from fcn_text.geometry import Array

_HEIGHT = 48
_MARGIN = 4  # A word keeps this much of the blank on each side.
_PITCH_WEIGHT = 0.3  # What a long step between two centroids counts for, beside the inkless run between them.


def _inkless(grey: Array, start: float, end: float) -> Array:
    """(N, 2) starts and ends of a strip's runs of columns without ink. Text is known to lie from `start` to `end`."""
    body = grey[_HEIGHT // 6 : -_HEIGHT // 6]
    written = body[:, max(int(start) - _HEIGHT // 4, 0) : int(end) + _HEIGHT // 4]
    threshold = cv2.threshold(written, 0, 1, cv2.THRESH_OTSU)[0]
    # The rim is more background than the middle is.
    light_background = (grey[[0, 1, -2, -1]] > threshold).mean() > (
        grey[_HEIGHT // 3 : -_HEIGHT // 3] > threshold
    ).mean()
    bare = ((body > threshold) != light_background).sum(0) <= 1
    return np.flatnonzero(np.diff(np.r_[False, bare, False])).reshape(-1, 2)


def partition(pixels: Array, quad: Array, blank: float, along: Array | None = None) -> list[Array]:
    """The quads of a line's words. A blank lies between two centroids, `blank` heights wider than the usual gap.

    `along` holds two or more centroids as rising shares of the line's length. Without it, each run of ink has one.
    """
    length, thickness = geometry.sizes(quad)
    width = int(np.clip(_HEIGHT * length / thickness, 1, 100 * _HEIGHT))
    grey = cv2.cvtColor(resample.straighten(pixels, quad, width, _HEIGHT), cv2.COLOR_RGB2GRAY)
    if along is None:
        runs = _inkless(grey, 0, width)
        inked = np.r_[0, runs.ravel(), width].reshape(-1, 2)
        centroids = inked[inked[:, 1] > inked[:, 0]].mean(1)
        if len(centroids) < 2:
            return [quad]
    else:
        centroids = along * width
        runs = _inkless(grey, centroids[0], centroids[-1])
    middles = runs.mean(1)

    def widest(left: float, right: float) -> Array:
        between = runs[(middles > left) & (middles <= right)]
        return between[np.diff(between).argmax()] if len(between) else np.full(2, (left + right) / 2)

    gaps = np.array([widest(*pair) for pair in itertools.pairwise(centroids)])
    widths, pitches = gaps[:, 1] - gaps[:, 0], np.diff(centroids)
    blanks = gaps[widths - np.median(widths) + _PITCH_WEIGHT * (pitches - np.median(pitches)) > blank * _HEIGHT]
    first = max((end - _MARGIN for start, end in runs if start == 0 and end < centroids[0]), default=0)
    last = min((start + _MARGIN for start, end in runs if end == width and start > centroids[-1]), default=width)
    starts = np.r_[first, np.maximum(blanks[:, 1] - _MARGIN, blanks.mean(1))]
    ends = np.r_[np.minimum(blanks[:, 0] + _MARGIN, blanks.mean(1)), last]
    spans = np.stack([starts, ends], axis=1).clip(0, width) / width
    return [quad[[0, 0, 3, 3]] + span[[0, 1, 1, 0], None] * (quad[1] - quad[0]) for span in spans]
