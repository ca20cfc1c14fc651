"""The one merge rule: of boxes that overlap, the one stands that was seen whole, and at the best size."""

import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines.fast.kernels import Boxes
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.client.pipelines.fast.passes import Pass
from fcn_text.geometry import Array

_SAME_TEXT = 0.4  # The share of the smaller box that two have in common.


def _ranks(own: Pass, boxes: Boxes, whole: Array, parameters: Parameters) -> Array:
    heights = boxes.heights * own.scale
    fit = np.minimum(heights / parameters.wanted_height, parameters.large_height / heights).clip(0, 1)
    margins = (geometry.bounds(boxes.quads) - own.window) * (1, 1, -1, -1)
    cut = ((margins < boxes.heights[:, None] / 4) & (abs(own.window - whole) > 1)).any(1)
    return np.asarray(boxes.scores * np.sqrt(fit) * np.where(cut, 0.5, 1))


def merged(passes: list[Pass], level: str, parameters: Parameters) -> Boxes:
    """The boxes that no better box of another pass overlaps. The first pass is of the whole picture."""
    parts = [one.boxes[level] for one in passes]
    if len(parts) == 1:
        return parts[0]
    ranks = np.concatenate([_ranks(one, one.boxes[level], passes[0].window, parameters) for one in passes])
    origins = np.repeat(np.arange(len(parts)), [len(part.scores) for part in parts])
    best_first = np.argsort(-ranks, kind="stable")
    boxes, origins = Boxes.joined(parts)[best_first], origins[best_first]
    areas, kept = geometry.sizes(boxes.quads).prod(-1), np.ones(len(ranks), bool)
    better, worse, shared = geometry.intersections(boxes.quads, boxes.quads)
    rivals = (better < worse) & (origins[better] != origins[worse])
    rivals &= shared > _SAME_TEXT * np.minimum(areas[better], areas[worse])
    for i, j in zip(better[rivals].tolist(), worse[rivals].tolist(), strict=True):
        kept[j] &= not kept[i]
    return boxes[kept]
