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
_STUBBY = 1.7  # A box less than this many times as long as it is thick has no direction of its own.
_BENT = 0.2  # A kernel that strays from straight by this share of its height is curved.
_HEIGHT_TRUST = 0.7  # How far a box's thickness follows `height`, and not its kernel's thickness.


@dataclass(frozen=True)
class Boxes:
    quads: Array  # (N, 4, 2), clockwise from any corner
    outlines: Array  # (N, 2K, 2) bands around bent text, and NaN for straight
    scores: Array
    heights: Array
    ups: Array  # (N, 2), as long as the network is sure

    def __getitem__(self, chosen: Array) -> Boxes:
        return Boxes(*(part[chosen] for part in vars(self).values()))

    def moved(self, step: Array, origin: Array) -> Boxes:
        quads, outlines = self.quads * step + origin, self.outlines * step + origin
        return Boxes(quads, outlines, self.scores, self.heights * step.mean(), self.ups)

    @staticmethod
    def joined(parts: list[Boxes]) -> Boxes:
        return Boxes(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def dominant_axis(quads: Array, scores: Array) -> float:
    """The angle, within 45 degrees of horizontal, along or across which the long, sure boxes run."""
    sizes, angles = geometry.sizes(quads), geometry.angles(quads)
    weights = scores**4 * (sizes.max(-1) / sizes.min(-1)) ** 2
    x, y = weights @ geometry.unit(4 * angles)
    rough = math.atan2(y, x) / 4
    offsets = geometry.wrap(angles - rough, math.pi / 2)
    near = abs(offsets) < math.radians(12)
    return rough + float(np.average(offsets[near], weights=weights[near])) if near.any() else rough


def grow(maps: Maps, level: str, parameters: Parameters) -> Boxes:
    """A box for each kernel, in the pixels that the network saw."""
    mask = maps[level][..., 0] > parameters.kernel_threshold
    cells = np.flatnonzero(mask)
    if not len(cells):
        return Boxes(*(np.zeros((0, *shape)) for shape in ((4, 2), (2 * bands.POINTS, 2), (), (), (2,))))
    # With the cells sorted by kernel, each sum over a kernel is one `reduceat`.
    labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1].ravel()[cells] - 1
    rows, columns = np.divmod(cells[np.argsort(labels, kind="stable")], mask.shape[1])
    counts = np.bincount(labels)
    starts, areas = np.cumsum(counts) - counts, counts * KERNEL_STRIDE**2
    coarse = rows * KERNEL_STRIDE // MAP_STRIDE, columns * KERNEL_STRIDE // MAP_STRIDE

    def mean(values: Array) -> Array:
        return np.add.reduceat(values, starts, dtype=float) / counts

    heights = np.exp(mean(maps["height"][*coarse, LEVELS.index(level)]).clip(0, 7))
    inset, expected = parameters.shrink * heights, (1 - 2 * parameters.shrink) * heights
    ups = np.stack([mean(maps["up"][*coarse, axis]) for axis in (0, 1)], axis=1)
    core = mean(maps[level][rows, columns, 0] ** 4) ** 0.25  # A thin kernel is mostly soft edge.
    filled = np.minimum(areas / expected**2, 1) ** 0.25  # A speck, far smaller than its height calls for, is a doubt.
    scores = np.sqrt(core * mean(maps["block"][*coarse, 0])) * filled
    centres = np.stack([mean(columns), mean(rows)], axis=1)
    x, y = columns - centres[:, 0].repeat(counts), rows - centres[:, 1].repeat(counts)

    def thickness(solid: Array, own: Array | slice | int = np.s_[:]) -> Array:
        return solid + _HEIGHT_TRUST * (expected[own] - solid) + 2 * inset[own]

    def rectangles(angles: Array) -> tuple[Array, Array]:
        """Straight boxes at these angles, and which kernels do not fit theirs."""
        cos, sin = np.cos(angles).repeat(counts), np.sin(angles).repeat(counts)
        along, across = x * cos + y * sin, y * cos - x * sin
        first, last = np.minimum.reduceat(along, starts), np.maximum.reduceat(along, starts)
        lengths = (last - first + 1) * KERNEL_STRIDE
        middles = (centres + 0.5 + (first + last)[:, None] / 2 * geometry.unit(angles)) * KERNEL_STRIDE
        sides = np.stack([lengths + 2 * inset, thickness(areas / lengths)], axis=1)
        # A straight kernel's thickness is its area over its length, and sqrt(12) deviations too.
        spread = np.sqrt(12 * mean(across**2) + 1) * KERNEL_STRIDE
        return geometry.rectangles(middles, sides, angles), spread - areas / lengths > _BENT * heights

    angles = np.arctan2(2 * mean(x * y), mean(x * x - y * y)) / 2
    quads, bent = rectangles(angles)
    stubby = np.divide(*geometry.sizes(quads).T) < _STUBBY
    if stubby.any():
        quads = rectangles(np.where(stubby, dominant_axis(quads[~stubby], scores[~stubby]), angles))[0]
    outlines = np.full((len(counts), 2 * bands.POINTS, 2), np.nan)
    for index in np.flatnonzero(bent & ~stubby & (scores > 0.5)).tolist():
        own = np.s_[starts[index] : starts[index] + counts[index]]
        centre = bands.centre_line(np.c_[columns[own], rows[own]]) * KERNEL_STRIDE
        solid = areas[index] / np.hypot(*np.diff(centre, axis=0).T).sum()
        outlines[index] = bands.band(centre, float(thickness(solid, index)), inset[index] + KERNEL_STRIDE / 2)
        quads[index] = geometry.bounding_quad(outlines[index], angles[index])
    return Boxes(quads, outlines, scores, heights, ups)
