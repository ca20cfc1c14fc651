"""Which corner of a box is its text's top-left: its own way up, weighed against that of the picture's other text."""

import math
from collections.abc import Callable

import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines import bands
from fcn_text.client.pipelines.base import Candidates
from fcn_text.client.pipelines.fast.kernels import Boxes
from fcn_text.geometry import Array

# What the picture's dominant direction counts for against a box's own way up, and uprightness against all of them.
_DOMINANT_PULL = 0.6
_UPRIGHT_PULL = 0.3
_QUARTER = math.pi / 2
_STUBBY = 1.7  # A box less than this many text heights long follows the others' axis.
# The upright network is asked about this many boxes, of at least this score. The rest follow the dominant direction.
_MOST_ASKED, _LEAST_SCORE = 64, 0.6


def _dominant_axis(angles: Array, weights: Array) -> float:
    """The angle, within 45 degrees of horizontal, along or across which most of the weight runs."""
    x, y = weights @ geometry.unit(4 * angles)
    rough = math.atan2(y, x) / 4
    offsets = geometry.wrap(angles - rough, _QUARTER)
    near = abs(offsets) < math.radians(12)
    return rough + float(np.average(offsets[near], weights=weights[near])) if near.any() else rough


def _asked(scores: Array, lengths: Array, angles: Array) -> Array:
    """Indices of the long lines, which settle the dominant direction, and first of those across it, which differ."""
    likely = np.flatnonzero(scores >= _LEAST_SCORE)
    if len(likely) <= _MOST_ASKED:
        return likely
    lengths, angles = lengths[likely], angles[likely]
    across = (abs(geometry.wrap(angles - angles[lengths.argmax()])) > math.pi / 6) & (lengths > 2)
    return likely[np.lexsort((-lengths, ~across))[:_MOST_ASKED]]


def oriented(boxes: Boxes, judge: Callable[[list[Array]], Array]) -> Candidates:
    """`judge` gives (N, 2) ways up for N outlines, as `upright.ups` does."""
    sizes, angles = geometry.sizes(boxes.quads), geometry.angles(boxes.quads)
    lengths = sizes.max(-1) / boxes.heights
    stubby, bent = lengths < _STUBBY, np.flatnonzero(np.isfinite(boxes.outlines[:, 0, 0])).tolist()
    axis = _dominant_axis(angles[~stubby], (boxes.scores**4 * lengths**2)[~stubby])
    angles = angles - stubby * geometry.wrap(angles - axis, _QUARTER)

    tall = sizes[:, 1] > sizes[:, 0]
    lengthwise = geometry.rectangles(boxes.quads.mean(1), -np.sort(-sizes), angles + tall * _QUARTER)
    asked, ups = _asked(boxes.scores, lengths, angles), np.zeros((len(angles), 2))
    ups[asked] = judge([boxes.outlines[index] if index in bent else lengthwise[index] for index in asked.tolist()])
    ups *= np.minimum(lengths / 3, 1)[:, None]  # A lone 6 is a 9 upside down.

    x, y = (boxes.scores**4 * np.minimum(lengths / 3, 3)) @ ups + (0, -_UPRIGHT_PULL)
    direction = float(geometry.wrap(axis + round((math.atan2(x, -y) - axis) / _QUARTER) * _QUARTER, 2 * math.pi))
    ups -= _DOMINANT_PULL * geometry.turn(geometry.unit(direction))

    turns = np.rint((np.arctan2(ups[:, 0], -ups[:, 1]) - angles) / _QUARTER).astype(int)
    sizes = np.where(turns[:, None] % 2, sizes[:, ::-1], sizes)
    quads = geometry.rectangles(boxes.quads.mean(1), sizes, angles + turns * _QUARTER)
    outlines = {index: bands.read_as(boxes.outlines[index], quads[index]) for index in bent}
    return Candidates(quads, boxes.scores, direction, outlines=outlines)
