"""Maps to boxes: each connected kernel is grown back by the text's height, and turned the right way up."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines.base import Maps
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.geometry import Array
from fcn_text.manifest import LEVELS

KERNEL_STRIDE = 2
MAP_STRIDE = 4
# A box less than this many times as long as it is thick has no direction of its own.
_STUBBY = 1.7
_CORE = 4
_SMALL_AND_TALL = (14, 28)  # Heights.


@dataclass(frozen=True)
class Boxes:
    quads: Array  # (N, 4, 2), clockwise from any corner
    scores: Array
    heights: Array
    ups: Array  # (N, 2), as long as the network is sure

    def __getitem__(self, chosen: Array) -> Boxes:
        return Boxes(self.quads[chosen], self.scores[chosen], self.heights[chosen], self.ups[chosen])

    @staticmethod
    def joined(parts: list[Boxes]) -> Boxes:
        return Boxes(*(np.concatenate([getattr(part, name) for part in parts]) for name in vars(parts[0])))


def dominant_axis(boxes: Boxes) -> float:
    """The angle, within 45 degrees of level, along or across which the long, sure boxes run."""
    weights = boxes.scores**4 * (geometry.sizes(boxes.quads).max(-1) / boxes.heights) ** 2
    angles = geometry.angles(boxes.quads)
    x, y = weights @ geometry.unit(4 * angles)
    rough = math.atan2(y, x) / 4
    offsets = geometry.wrap(angles - rough, math.pi / 2)
    near = abs(offsets) < math.radians(12)
    return rough + float(np.average(offsets[near], weights=weights[near])) if near.any() else rough


def _coarser(rows: Array, columns: Array) -> tuple[Array, Array]:
    """Where cells of a kernel map lie in the other maps."""
    return rows * KERNEL_STRIDE // MAP_STRIDE, columns * KERNEL_STRIDE // MAP_STRIDE


def _mask(kernels: Array, log_heights: Array, parameters: Parameters) -> Array:
    """Small text is apt to merge with its neighbours and tall text to fall apart, so each has its own threshold."""
    thresholds = parameters.kernel_threshold, parameters.tall_kernel_threshold
    mask = kernels > min(thresholds)
    rows, columns = np.divmod(np.flatnonzero(mask), mask.shape[1])
    heights = log_heights[_coarser(rows, columns)]
    mask[rows, columns] = kernels[rows, columns] > np.interp(heights, np.log(_SMALL_AND_TALL), thresholds)
    return mask


def grow(maps: Maps, level: str, parameters: Parameters) -> Boxes:
    """A box for each kernel, in the pixels that the network saw."""
    kernels = maps[level][..., 0]
    mask = _mask(kernels, maps["height"][..., LEVELS.index(level)], parameters)
    cells = np.flatnonzero(mask)
    if not len(cells):
        return Boxes(np.zeros((0, 4, 2), np.float32), np.zeros(0), np.zeros(0), np.zeros((0, 2)))
    labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1].ravel()[cells] - 1
    order = np.argsort(labels, kind="stable")
    rows, columns = np.divmod(cells[order], mask.shape[1])
    counts = np.bincount(labels)
    starts = np.cumsum(counts) - counts

    def mean(values: Array) -> Array:
        return np.add.reduceat(values, starts, dtype=float) / counts

    def coarse(name: str, channel: int) -> Array:
        return mean(maps[name][..., channel][_coarser(rows, columns)])

    heights = np.exp(coarse("height", LEVELS.index(level)).clip(0, 7))
    # The mean leans toward a kernel's core, as a thin kernel is mostly soft edge.
    scores = np.sqrt(mean(kernels[rows, columns] ** _CORE) ** (1 / _CORE) * coarse("block", 0))
    ups = np.stack([coarse("up", 0), coarse("up", 1)], axis=1)
    centres = np.stack([mean(columns), mean(rows)], axis=1)
    x, y = columns - centres[:, 0].repeat(counts), rows - centres[:, 1].repeat(counts)
    angles = np.arctan2(2 * mean(x * y), mean(x * x - y * y)) / 2

    def measure(angles: Array) -> Boxes:
        cos, sin = np.cos(angles).repeat(counts), np.sin(angles).repeat(counts)
        level = np.stack([x * cos + y * sin, y * cos - x * sin])
        low, high = np.minimum.reduceat(level, starts, axis=1).T, np.maximum.reduceat(level, starts, axis=1).T
        length, extent = (high - low + 1).T * KERNEL_STRIDE
        # A straight kernel's thickness is its area over its length, and sqrt(12) deviations too. A curved one's
        # deviation is far more, and its box must span the bend.
        solid = counts * KERNEL_STRIDE**2 / length
        spread = np.sqrt(12 * mean(level[1] ** 2) + 1) * KERNEL_STRIDE
        bent = np.clip((spread - solid) / (parameters.bend * heights) - 1, 0, 1)
        straight = solid + parameters.height_trust * ((1 - 2 * parameters.shrink) * heights - solid)
        sides = np.stack([length, straight + bent * (extent - straight)], axis=1)
        middles = centres + 0.5 + (low + high)[:, :1] / 2 * geometry.unit(angles)
        middles += bent[:, None] * (low + high)[:, 1:] / 2 * geometry.turn(geometry.unit(angles))
        quads = geometry.rectangles(middles * KERNEL_STRIDE, sides + 2 * parameters.shrink * heights[:, None], angles)
        # A speck of kernel, far smaller than its height calls for, is a doubt and not a box.
        filled = counts * KERNEL_STRIDE**2 / ((1 - 2 * parameters.shrink) * heights) ** 2
        return Boxes(quads, scores * np.minimum(filled, 1) ** 0.25, heights, ups)

    boxes = measure(angles)
    long, short = geometry.sizes(boxes.quads).T
    if (stubby := long < _STUBBY * short).any():
        boxes = measure(np.where(stubby, dominant_axis(boxes[~stubby]), angles))
    return boxes
