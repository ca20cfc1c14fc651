"""The level look, for a picture whose text is steep, sideways or upside down: the network reads level text best."""

import math
from collections.abc import Callable

import numpy as np

from fcn_text import geometry, resample
from fcn_text.client.pipelines.base import ground
from fcn_text.client.pipelines.fast import upright
from fcn_text.client.pipelines.fast.kernels import Boxes
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.images import Picture

_FAINT = 0.4  # The turned copy takes in every box that scores this much,
_CONTEXT = 64  # and this many of the first pass's pixels around them.
_SPARE = 1.5  # Its resolution, over the finest look so far: each resampling blurs.
_MOST_PIXELS = 20_000_000


def refine(
    picture: Picture,
    boxes: Boxes,
    scales: tuple[float, float],
    search: Callable[[Picture, float], Boxes],
    parameters: Parameters,
) -> Boxes:
    """The boxes so far, or those of a search of a turned copy. `scales` are of the first look and the finest."""
    quads, direction = upright.oriented(boxes)
    likely = boxes.scores >= _FAINT
    if abs(direction) <= math.radians(parameters.tilt) or not likely.any():
        return boxes
    first, finest = scales
    axes, kept = geometry.frame(direction), min(_SPARE * finest, 1)
    text, whole = (
        quads[likely].reshape(-1, 2) @ axes.T,
        geometry.level_quad(0, 0, picture.width, picture.height) @ axes.T,
    )
    low = np.maximum(text.min(0) - _CONTEXT / first, whole.min(0))
    high = np.minimum(text.max(0) + _CONTEXT / first, whole.max(0))
    width, height = np.ceil((high - low) * kept).astype(int).tolist()
    if width * height > _MOST_PIXELS:
        return boxes
    pixels = picture.pixels(kept)
    matrix = kept * np.c_[axes * (picture.width, picture.height) / pixels.shape[1::-1], -low]
    turned = Picture.of(resample.reduce(pixels, matrix, width, height, tuple(ground(pixels))))
    seen = search(turned, min(first * parameters.level_zoom / kept, 1))
    seen = Boxes((seen.quads / kept + low) @ axes, seen.scores, seen.heights / kept, seen.ups @ axes)
    # What was level already has had its best look.
    level = boxes[
        (abs(geometry.angles(quads)) <= math.radians(parameters.tilt))
        & (abs(geometry.wrap(geometry.angles(quads) - direction, 2 * math.pi)) > math.radians(parameters.tilt))
        & (boxes.scores >= parameters.trusted_score)
        & (geometry.sizes(quads)[:, 0] > 2 * boxes.heights)
    ]
    return Boxes.joined([level, seen[geometry.covered(seen.quads, level.quads) <= 0.5]])
