"""The `fast` pipeline: one pass over the whole picture, and more only where its text is very small or very large."""

import dataclasses
import math

from fcn_text.client.pipelines.base import Candidates, Request, Run
from fcn_text.client.pipelines.fast import closer, farther, upright
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.client.pipelines.fast.view import Viewer
from fcn_text.images import Picture

_FEW = 3  # Boxes.
_SPECK = 0.075  # In `block`.
_NEARLY_BLANK = 0.02  # The share of a picture that specks may cover.


def _first_scale(picture: Picture, parameters: Parameters) -> float:
    """The budget is an area and not a side, so that a long screenshot keeps its width."""
    area = picture.width * picture.height
    return min(math.sqrt(parameters.area * math.sqrt(max(area / parameters.large_area, 1)) / area), 1)


def _eager(parameters: Parameters) -> Parameters:
    """On a nearly blank page any speck is worth a close look, and is smaller than the network takes it for."""
    return dataclasses.replace(
        parameters,
        small_threshold=_SPECK,
        small_cells=1,
        small_height=parameters.trusted_height,
        wanted_height=2 * parameters.wanted_height,
    )


def detect(picture: Picture, run: Run, parameters: Parameters, request: Request) -> Candidates:
    viewer = Viewer(picture, run, parameters, request.level)
    scale = request.size / max(picture.width, picture.height) if request.size else _first_scale(picture, parameters)
    first = viewer.see(viewer.whole, scale)
    request.show("block", first.block)
    request.show("kernels", first.kernels)
    request.show("first pass", first.boxes.quads)
    sparse = len(first.boxes.scores) <= _FEW and first.is_plain()
    boxes = first.boxes
    if not request.size:
        blank = sparse and (first.block > _SPECK).mean() < _NEARLY_BLANK
        boxes = closer.refine(viewer, first, _eager(parameters) if blank else parameters)
        boxes = farther.refine(viewer, first, boxes, parameters)
    if sparse and len(boxes.scores) <= _FEW:  # With nothing else about, what looks like a digit is one.
        boxes = dataclasses.replace(boxes, scores=boxes.scores**parameters.plain_power)
    if "upright" in request.networks:
        pixels = picture.pixels(viewer.finest)
        boxes = upright.judged(boxes, pixels, pixels.shape[1] / picture.width, run)
    quads, direction = upright.oriented(boxes)
    return Candidates(quads, boxes.scores, direction, viewer.covers)
