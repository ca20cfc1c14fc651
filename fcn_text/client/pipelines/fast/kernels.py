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
# What the picture's dominant direction, and plain uprightness, count for against a box's own `up`.
_DOMINANT_PULL = 0.6
_UPRIGHT_PULL = 0.15


@dataclass(frozen=True)
class Boxes:
    quads: Array  # (N, 4, 2), clockwise from any corner
    scores: Array
    heights: Array
    ups: Array  # (N, 2), as long as the network is sure

    def __getitem__(self, chosen: Array) -> "Boxes":
        return Boxes(self.quads[chosen], self.scores[chosen], self.heights[chosen], self.ups[chosen])

    @staticmethod
    def joined(parts: list["Boxes"]) -> "Boxes":
        return Boxes(*(np.concatenate([getattr(part, name) for part in parts]) for name in vars(parts[0])))


def dominant_direction(boxes: Boxes) -> float:
    """The angle at which most of the text reads. Long, sure boxes count most."""
    weights = boxes.scores**4 * geometry.sizes(boxes.quads).max(-1) / boxes.heights
    x, y = weights @ boxes.ups + (0, -2 * _UPRIGHT_PULL)
    rough = math.atan2(x, -y)
    # The boxes' own sides give the angle far more finely than `up` does.
    offsets = geometry.wrap(geometry.angles(boxes.quads) - rough, math.pi / 2)
    near = abs(offsets) < math.radians(20)
    return rough + float(np.average(offsets[near], weights=weights[near] ** 2)) if near.any() else rough


def upright(boxes: Boxes, direction: float) -> Array:
    """The quads, each starting at its text's top-left. A box that is unsure follows the dominant direction."""
    lengths = geometry.sizes(boxes.quads).max(-1) / boxes.heights
    ups = boxes.ups * np.minimum(lengths / 3, 1)[:, None] - _DOMINANT_PULL * geometry.turn(geometry.unit(direction))
    turns = np.rint((np.arctan2(ups[:, 0], -ups[:, 1]) - geometry.angles(boxes.quads)) / (math.pi / 2)).astype(int)
    return np.take_along_axis(boxes.quads, (np.arange(4) + turns[:, None])[..., None] % 4, axis=1)


def grow(maps: Maps, level: str, parameters: Parameters) -> Boxes:
    """A box for each kernel, in the pixels that the network saw."""
    kernels = maps[level][..., 0]
    mask = kernels > parameters.kernel_threshold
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
        return mean(maps[name][rows * KERNEL_STRIDE // MAP_STRIDE, columns * KERNEL_STRIDE // MAP_STRIDE, channel])

    heights = np.exp(coarse("height", LEVELS.index(level)).clip(0, 7))
    scores = np.sqrt(mean(kernels[rows, columns]) * coarse("block", 0))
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
        direction = dominant_direction(boxes[~stubby])
        own = np.arctan2(ups[:, 0], -ups[:, 1])
        apart = (abs(geometry.wrap(own - direction, math.pi / 2)) > math.radians(15)) & (np.hypot(*ups.T) > 0.5)
        boxes = measure(np.where(stubby, np.where(apart, own, direction), angles))
    return boxes
