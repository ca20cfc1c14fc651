"""The one merge rule: of boxes that overlap, the one stands that was seen whole, and at the best size."""

import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines.fast.kernels import Boxes
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.client.pipelines.fast.passes import Pass
from fcn_text.geometry import Array

_SAME_TEXT = 0.4  # The share of the smaller box that two have in common, summed over a box's rivals.


def _ranks(own: Pass, boxes: Boxes, whole: Array, parameters: Parameters) -> Array:
    heights = boxes.heights * own.scale
    fit = np.minimum(heights / parameters.wanted_height, parameters.large_height / heights).clip(0, 1)
    margins = (geometry.bounds(boxes.quads) - own.window) * (1, 1, -1, -1)
    cut = ((margins < boxes.heights[:, None] / 4) & (abs(own.window - whole) > 1)).any(1)
    return np.asarray(boxes.scores * np.sqrt(fit) * np.where(cut, 0.5, 1))


def merged(passes: list[Pass], level: str, parameters: Parameters) -> Boxes:
    """The boxes that better ones of other passes do not cover. The first pass is of the whole picture."""
    parts = [one.boxes[level] for one in passes]
    if len(parts) == 1:
        return parts[0]
    ranks = np.concatenate([_ranks(one, one.boxes[level], passes[0].window, parameters) for one in passes])
    origins = np.repeat(np.arange(len(parts)), [len(part.scores) for part in parts])
    best_first = np.argsort(-ranks, kind="stable")
    boxes, origins = Boxes.joined(parts)[best_first], origins[best_first]
    areas, covered = geometry.sizes(boxes.quads).prod(-1), np.zeros(len(ranks))
    better, worse, shared = geometry.intersections(boxes.quads, boxes.quads)
    rivals = (better < worse) & (origins[better] != origins[worse])
    shares = shared / np.minimum(areas[better], areas[worse])
    for i, j, share in zip(*(part[rivals].tolist() for part in (better, worse, shares)), strict=True):
        if covered[i] <= _SAME_TEXT:
            covered[j] += share
    return boxes[covered <= _SAME_TEXT]
