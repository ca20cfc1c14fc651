"""Which corner of a box is its text's top-left."""

import math

import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines.base import Candidates
from fcn_text.client.pipelines.fast.kernels import Boxes
from fcn_text.geometry import Array

# What the picture's dominant direction counts for against a box's own `up`, and uprightness against all of them.
_DOMINANT_PULL = 0.6
_UPRIGHT_PULL = 0.3
_QUARTER = math.pi / 2
_STUBBY = 1.7  # A box less than this many text heights long follows the others' axis.


def _dominant_axis(angles: Array, weights: Array) -> float:
    """The angle, within 45 degrees of horizontal, along or across which most of the weight runs."""
    x, y = weights @ geometry.unit(4 * angles)
    rough = math.atan2(y, x) / 4
    offsets = geometry.wrap(angles - rough, _QUARTER)
    near = abs(offsets) < math.radians(12)
    return rough + float(np.average(offsets[near], weights=weights[near])) if near.any() else rough


def oriented(boxes: Boxes) -> Candidates:
    sizes, angles = geometry.sizes(boxes.quads), geometry.angles(boxes.quads)
    lengths = sizes.max(-1) / boxes.heights
    stubby = lengths < _STUBBY
    axis = _dominant_axis(angles[~stubby], (boxes.scores**4 * lengths**2)[~stubby])
    angles = angles - stubby * geometry.wrap(angles - axis, _QUARTER)
    ups = boxes.ups * np.minimum(lengths / 3, 1)[:, None]  # A lone 6 is a 9 upside down.
    x, y = (boxes.scores**4 * np.minimum(lengths / 3, 3)) @ ups + (0, -_UPRIGHT_PULL)
    direction = float(geometry.wrap(axis + round((math.atan2(x, -y) - axis) / _QUARTER) * _QUARTER, 2 * math.pi))
    ups = ups - _DOMINANT_PULL * geometry.turn(geometry.unit(direction))
    turns = np.rint((np.arctan2(ups[:, 0], -ups[:, 1]) - angles) / _QUARTER).astype(int)
    sizes = np.where(turns[:, None] % 2, sizes[:, ::-1], sizes)
    quads = geometry.rectangles(boxes.quads.mean(1), sizes, angles + turns * _QUARTER)
    outlines = {}
    for index in np.flatnonzero(np.isfinite(boxes.outlines[:, 0, 0])).tolist():
        outline = boxes.outlines[index]
        half = len(outline) // 2
        backward = (outline[half - 1] - outline[0]) @ (quads[index, 1] - quads[index, 0]) < 0
        outlines[index] = np.roll(outline, half * backward, axis=0)
    return Candidates(quads, boxes.scores, direction, outlines=outlines)
