"""Maps to boxes: each connected kernel is grown back by the text's height."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines import bands
from fcn_text.client.pipelines.base import Maps
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.geometry import Array
from fcn_text.manifest import LEVELS

KERNEL_STRIDE = 2
MAP_STRIDE = 4
_ELONGATED = 0.75  # The eccentricity of a kernel 2.6 times as long as it is thick, whose box is 1.7 times.
_BENT = 0.2  # A kernel that strays from straight by this share of its height is curved.
_HEIGHT_TRUST = 0.7  # How far a box's thickness follows `height`, and not its kernel's thickness.


@dataclass(frozen=True)
class Boxes:
    quads: Array  # (N, 4, 2), clockwise from any corner
    outlines: Array  # (N, 2K, 2) bands around bent text, and NaN for straight
    scores: Array
    heights: Array

    def __getitem__(self, chosen: Array) -> Boxes:
        return Boxes(*(part[chosen] for part in vars(self).values()))

    def moved(self, step: Array, origin: Array) -> Boxes:
        quads, outlines = self.quads * step + origin, self.outlines * step + origin
        return Boxes(quads, outlines, self.scores, self.heights * step.mean())

    @staticmethod
    def joined(parts: list[Boxes]) -> Boxes:
        return Boxes(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def grow(maps: Maps, level: str, parameters: Parameters) -> Boxes:
    """A box for each kernel, in the pixels that the network saw."""
    mask = maps[level][..., 0] > parameters.kernel_threshold
    cells = np.flatnonzero(mask)
    if not len(cells):
        return Boxes(*(np.zeros((0, *shape)) for shape in ((4, 2), (2 * bands.POINTS, 2), (), ())))
    # With the cells sorted by kernel, each sum over a kernel is one `reduceat`.
    labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1].ravel()[cells].astype(int) - 1
    rows, columns = np.divmod(cells[np.argsort(labels, kind="stable")], mask.shape[1])
    counts = np.bincount(labels)
    starts, areas = np.cumsum(counts) - counts, counts * KERNEL_STRIDE**2
    coarse = rows * KERNEL_STRIDE // MAP_STRIDE, columns * KERNEL_STRIDE // MAP_STRIDE

    def mean(values: Array) -> Array:
        return np.add.reduceat(values, starts, dtype=float) / counts

    heights = np.exp(mean(maps["height"][*coarse, LEVELS.index(level)]).clip(0, 7))
    inset, expected = parameters.shrink * heights, (1 - 2 * parameters.shrink) * heights
    core = mean(maps[level][rows, columns, 0] ** 4) ** 0.25  # A thin kernel is mostly soft edge.
    filled = np.minimum(areas / expected**2, 1) ** 0.25  # A speck, far smaller than its height calls for, is a doubt.
    scores = np.sqrt(core * mean(maps["block"][*coarse, 0])) * filled
    centres = np.stack([mean(columns), mean(rows)], axis=1)
    x, y = columns - centres[:, 0].repeat(counts), rows - centres[:, 1].repeat(counts)
    # A kernel lies along the principal axis of its cells. A stubby one has none, and is squared up later.
    cosine, sine = mean(x * x - y * y), 2 * mean(x * y)
    stubby = np.hypot(cosine, sine) < _ELONGATED * mean(x * x + y * y)
    stubby &= areas < 3 * expected * heights  # A long arc has none either.
    angles = np.where(stubby, (cosine < 0) * math.pi / 2, np.arctan2(sine, cosine) / 2)
    cos, sin = np.cos(angles).repeat(counts), np.sin(angles).repeat(counts)
    along, across = x * cos + y * sin, y * cos - x * sin
    first, last = np.minimum.reduceat(along, starts), np.maximum.reduceat(along, starts)
    lengths = (last - first + 1) * KERNEL_STRIDE
    middles = (centres + 0.5 + (first + last)[:, None] / 2 * geometry.unit(angles)) * KERNEL_STRIDE
    # A box's thickness is mostly what `height` says, and partly its kernel's area over its length.
    trusted = _HEIGHT_TRUST * expected + 2 * inset
    sides = np.stack([lengths + 2 * inset, trusted + (1 - _HEIGHT_TRUST) * areas / lengths], axis=1)
    quads = geometry.rectangles(middles, sides, angles)
    # A straight kernel is also sqrt(12) deviations thick, and a bent one is far more.
    bent = np.sqrt(12 * mean(across**2) + 1) * KERNEL_STRIDE - areas / lengths > _BENT * heights
    outlines = np.full((len(counts), 2 * bands.POINTS, 2), np.nan)
    for index in np.flatnonzero(bent & ~stubby & (areas > expected * heights)).tolist():
        own = np.s_[starts[index] : starts[index] + counts[index]]
        centre = bands.centre_line(np.c_[columns[own], rows[own]]) * KERNEL_STRIDE
        length, chord = geometry.arc_lengths(centre)[-1], centre[-1] - centre[0]
        thickness = trusted[index] + (1 - _HEIGHT_TRUST) * areas[index] / length
        outlines[index] = bands.band(centre, thickness, inset[index] + KERNEL_STRIDE / 2)
        quads[index] = geometry.bounding_quad(outlines[index], math.atan2(*chord[::-1]))
    return Boxes(quads, outlines, scores, heights)
