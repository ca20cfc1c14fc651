"""Section 3.2, line candidates: components are grouped (eq. 2-3), and each group reaches across its block (eq. 4-5)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from fcn_text import geometry, resample
from fcn_text.client.pipelines import blocks
from fcn_text.client.pipelines.zhang import components, orientation
from fcn_text.client.pipelines.zhang.parameters import Parameters
from fcn_text.geometry import Array


@dataclass(frozen=True)
class TextBlock:
    """What section 3.2 finds in one block, in the pixels of the grey picture."""

    components: Array  # (N, K, 2) outlines.
    angle: float
    axis: Array  # A flat quad through the block, at that angle.
    candidates: list[Array]


def groups(boxes: Array, parameters: Parameters) -> list[list[int]]:
    """Groups of (N, 4) component bounds, given in the frame where the block's lines are level."""
    centres, heights = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 3] - boxes[:, 1] + 1
    order = np.argsort(centres[:, 0])
    (x, y), heights = centres[order].T, heights[order]
    # Only near neighbours to the right are tried, so a crowded block costs no N x N table.
    ends = np.searchsorted(x, x + parameters.pair_distance * heights * (1 + parameters.height_ratio) / 2, "right")
    pairs = []
    for i, end in enumerate(ends.tolist()):
        near = slice(i + 1, end)
        ratios, along, across = heights[near] / heights[i], x[near] - x[i], abs(y[near] - y[i])
        alike = (ratios < parameters.height_ratio) & (ratios > 1 / parameters.height_ratio)
        aligned = across <= along * math.tan(parameters.pair_angle) + 1
        close = along < parameters.pair_distance * (heights[near] + heights[i]) / 2
        pairs += [(i, i + 1 + j) for j in np.flatnonzero(alike & aligned & close).tolist()]
    return [order[group].tolist() for group in geometry.connected(len(order), pairs)]


def _reach(inside: Array, centre: Array, angle: float) -> tuple[float, float]:
    """Eq. 4: how far back and on from a point its line runs before it leaves the block."""
    steps = np.arange(math.hypot(*inside.shape) + 2)
    reaches = []
    for sign in (-1, 1):
        x, y = np.floor(centre + sign * steps[:, None] * geometry.unit(angle)).astype(int).T
        within = (x >= 0) & (y >= 0) & (x < inside.shape[1]) & (y < inside.shape[0])
        within[within] = inside[y[within], x[within]] > 0
        reaches.append(sign * float(within.argmin()))
    return reaches[0], reaches[1]


def candidates(outlines: Array, inside: Array, angle: float, parameters: Parameters) -> list[Array]:
    """Eq. 5: a quad for each group of (N, K, 2) components, in a block's mask whose lines run at that angle."""
    axes = geometry.frame(angle)
    boxes = geometry.bounds(outlines @ axes.T)
    found = []
    for group in groups(boxes, parameters):
        if len(group) < 2:
            continue
        (left, top), (right, bottom) = boxes[group, :2].min(0) - 0.5, boxes[group, 2:].max(0) + 0.5
        middle = np.array([left + right, top + bottom]) / 2
        back, on = middle[0] + np.array(_reach(inside, middle @ axes, angle))
        margin = parameters.margin * (bottom - top)
        quad = geometry.box_quad(min(left, back), top - margin, max(right, on), bottom + margin)
        found.append(quad @ axes)
    return found


def block_mask(salient: Array, parameters: Parameters) -> Array:
    """Section 3.1: where a salient map holds text."""
    return cv2.GaussianBlur(salient, (5, 5), 0) > parameters.block_threshold


def text_blocks(grey: Array, mask: Array, parameters: Parameters) -> Iterator[TextBlock]:
    """Each block of a mask that holds two components or more. The mask covers the grey picture, at any scale."""
    cell = np.array(grey.shape[::-1]) / mask.shape[::-1]
    for (rows, columns), inside in blocks.blocks(mask, parameters.least_block):
        origin = np.rint(cell * (columns.start, rows.start)).astype(int)
        end = np.maximum(np.rint(cell * (columns.stop, rows.stop)).astype(int), origin + 1)
        thickness = geometry.fit_rectangle(cv2.findNonZero(inside))[2] * cell[0] + 1
        size = np.ceil((end - origin) * min(parameters.block_height / thickness, 1)).astype(int).tolist()
        window = resample.resize(grey[origin[1] : end[1], origin[0] : end[0]], *size)
        inside = cv2.resize(inside, size, interpolation=cv2.INTER_NEAREST)
        if len(outlines := components.components(window, inside, parameters)) < 2:
            continue
        angle, step = orientation.orientation(outlines, parameters.angle_step), (end - origin) / size
        quads = [quad * step + origin for quad in candidates(outlines, inside, angle, parameters)]
        axis = geometry.rectangles((origin + end) / 2, (max(end - origin), 0), angle)
        yield TextBlock(outlines * step + origin, angle, axis, quads)
