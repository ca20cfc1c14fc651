"""The `fast` pipeline: one pass over the whole picture, and more only where its text is small, large or turned."""

import dataclasses
import math

from fcn_text.client.pipelines.base import Candidates, Request, Run
from fcn_text.client.pipelines.fast import closer, farther, levelled, upright
from fcn_text.client.pipelines.fast.kernels import Boxes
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
        still_small=parameters.trusted_height,
        wanted_height=2 * parameters.wanted_height,
    )


def _search(picture: Picture, scale: float, run: Run, parameters: Parameters, request: Request) -> tuple[Boxes, Viewer]:
    """A first pass at that scale, and the looks that it calls for."""
    viewer = Viewer(picture, run, parameters, request.level)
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
    return boxes, viewer


def detect(picture: Picture, run: Run, parameters: Parameters, request: Request) -> Candidates:
    scale = request.size / max(picture.width, picture.height) if request.size else _first_scale(picture, parameters)
    boxes, viewer = _search(picture, scale, run, parameters, request)
    if not request.size and "upright" in request.networks:  # The `up` map alone is too weak to turn a picture by.

        def again(turned: Picture, scale: float) -> Boxes:
            return _search(turned, scale, run, parameters, dataclasses.replace(request, stages=None))[0]

        boxes = levelled.refine(picture, boxes, (scale, viewer.finest), again, parameters)
    quads, direction = upright.oriented(boxes)
    return Candidates(quads, boxes.scores, direction, viewer.covers)
