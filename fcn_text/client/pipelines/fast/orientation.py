"""Which corner of a box is its text's top-left."""

import math

import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines.base import Candidates
from fcn_text.client.pipelines.fast.kernels import Boxes, dominant_axis

# What the picture's dominant direction counts for against a box's own `up`, and uprightness against all of them.
_DOMINANT_PULL = 0.6
_UPRIGHT_PULL = 0.3
_QUARTER = math.pi / 2


def oriented(boxes: Boxes) -> Candidates:
    lengths = geometry.sizes(boxes.quads).max(-1) / boxes.heights
    ups = boxes.ups * np.minimum(lengths / 3, 1)[:, None]  # A lone 6 is a 9 upside down.
    x, y = (boxes.scores**4 * np.minimum(lengths / 3, 3)) @ ups + (0, -_UPRIGHT_PULL)
    axis = dominant_axis(boxes.quads, boxes.scores)
    direction = float(geometry.wrap(axis + round((math.atan2(x, -y) - axis) / _QUARTER) * _QUARTER, 2 * math.pi))
    ups = ups - _DOMINANT_PULL * geometry.turn(geometry.unit(direction))
    turns = np.rint((np.arctan2(ups[:, 0], -ups[:, 1]) - geometry.angles(boxes.quads)) / _QUARTER).astype(int)
    quads = np.take_along_axis(boxes.quads, (np.arange(4) + turns[:, None])[..., None] % 4, axis=1)
    outlines = {}
    for index in np.flatnonzero(np.isfinite(boxes.outlines[:, 0, 0])).tolist():
        outline = boxes.outlines[index]
        half = len(outline) // 2
        backward = (outline[half - 1] - outline[0]) @ (quads[index, 1] - quads[index, 0]) < 0
        outlines[index] = np.roll(outline, half * backward, axis=0)
    return Candidates(quads, boxes.scores, direction, outlines=outlines)
