"""The closer look: where text is too small to outline, and which boxes stand once it has been enlarged."""

from dataclasses import dataclass

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines.base import Maps
from fcn_text.client.pipelines.fast.kernels import MAP_STRIDE, Boxes
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.geometry import Array

_FAINT = 0.2  # A window takes in all of a block down to this, so that it cuts no line.
_CONTEXT_CELLS = 4


@dataclass(frozen=True)
class Window:
    bounds: Array  # left, top, right, bottom
    zoom: float


def _merged(bounds: Array, shape: tuple[int, ...]) -> Array:
    """Rectangles of cells, with those that touch replaced by one around them, until none do."""
    while True:
        canvas = np.zeros(shape, np.uint8)
        for left, top, right, bottom in bounds.tolist():
            canvas[top:bottom, left:right] = 1
        found = cv2.connectedComponentsWithStats(canvas)[2][1:]
        if len(found) == len(bounds):
            return bounds
        bounds = np.c_[found[:, :2], found[:, :2] + found[:, 2:4]]


def windows(maps: Maps, parameters: Parameters) -> list[Window]:
    """The parts of a view that hold small text, in its pixels. None overlaps another."""
    block, heights = maps["block"][..., 0], maps["height"][..., 0]
    small = (block > parameters.small_threshold) & (heights < np.log(parameters.small_height))
    if np.count_nonzero(small) < parameters.small_cells:
        return []
    count, labels, stats, _ = cv2.connectedComponentsWithStats((block > _FAINT).view(np.uint8))
    cells = np.bincount(labels[small], minlength=count)
    if cells.max() < parameters.small_cells:
        return []
    # Once a picture is known to hold small text, its short words are worth the look too.
    chosen = stats[cells >= (1 if cells.sum() > 20 * parameters.small_cells else parameters.small_cells)]
    bounds = np.c_[chosen[:, :2] - _CONTEXT_CELLS, chosen[:, :2] + chosen[:, 2:4] + _CONTEXT_CELLS]
    bounds = _merged(bounds.clip(0, block.shape[::-1] * 2), block.shape)
    around = np.r_[bounds[:, :2].min(0), bounds[:, 2:].max(0)][None]
    if np.prod(bounds[:, 2:] - bounds[:, :2], axis=1).sum() > 0.5 * np.prod(around[:, 2:] - around[:, :2]):
        bounds = around  # One window costs little more than these, and misses nothing between them.
    found = []
    for left, top, right, bottom in bounds.tolist():
        own = np.s_[top:bottom, left:right]
        zoom = parameters.wanted_height / np.exp(np.median(heights[own][small[own]]))
        found.append(Window(np.array([left, top, right, bottom]) * MAP_STRIDE, float(zoom)))
    return found


def _mostly_on(boxes: Boxes, others: Boxes) -> Array:
    """Which boxes lie more than half on the others."""
    shared = np.zeros(len(boxes.quads))
    for (index, _), area in geometry.overlaps(boxes.quads, others.quads).items():
        shared[index] += area
    return np.asarray(shared > 0.5 * geometry.sizes(boxes.quads).prod(-1))


def reconcile(far: Boxes, near: Boxes, seen: list[Array], scale: float, parameters: Parameters) -> Boxes:
    """Joins a view's boxes at `scale` with those of closer looks at the `seen` bounds, in the picture's pixels."""
    trusted = (far.heights * scale >= parameters.trusted_height) & (far.scores >= parameters.trusted_score)
    # A line that a window cut through was not seen whole, so the far box stands.
    spans = np.stack([(far.quads[:, 0] + far.quads[:, 3]) / 2, (far.quads[:, 1] + far.quads[:, 2]) / 2], axis=1)
    spans += 0.1 * (spans[:, ::-1] - spans)
    whole = np.any([((spans >= bounds[:2]) & (spans <= bounds[2:])).all((1, 2)) for bounds in seen], axis=0)
    kept = far[trusted | ~whole]
    return Boxes.joined([kept, near[~_mostly_on(near, kept[kept.scores >= parameters.trusted_score])]])
