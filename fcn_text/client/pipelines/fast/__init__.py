"""The `fast` pipeline: one pass over the whole picture, and closer ones where its text is small."""

import math

import numpy as np

from fcn_text import resample
from fcn_text.client.pipelines.base import STRIDE, Candidates, Cover, Request, Run, look
from fcn_text.client.pipelines.fast import closer, kernels
from fcn_text.client.pipelines.fast.kernels import MAP_STRIDE, Boxes
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.geometry import Array
from fcn_text.images import Picture

_MOST_LOOKS = 3
_LEAST_ZOOM = 1.3  # A look that enlarges less than this shows nothing new.


def _side(length: float) -> int:
    """A long side stretches a little to fill the stride: fewer shapes, and no padding to compute."""
    return round(length / STRIDE) * STRIDE if length > 8 * STRIDE else max(round(length), 1)


def detect(picture: Picture, run: Run, parameters: Parameters, request: Request) -> Candidates:
    covers: list[Cover] = []
    full = np.array([picture.width, picture.height] * 2)

    def search(bounds: Array, scale: float, looks: int) -> Boxes:
        """The boxes within left, top, right and bottom, in the picture's pixels."""
        pixels = picture.pixels(scale)
        reduced = np.array(pixels.shape[1::-1] * 2) / full
        left, top = np.floor(bounds * reduced)[:2].astype(int)
        right, bottom = np.ceil(np.minimum(bounds, full) * reduced - 1e-6)[2:].astype(int)
        bounds = np.array([left, top, right, bottom]) / reduced
        origin, extent = bounds[:2], bounds[2:] - bounds[:2]
        size = [round(side) if scale == 1 else _side(side) for side in extent * scale]
        maps = look(run, "fast", resample.resize(pixels[top:bottom, left:right], *size))
        step = extent / size
        block = maps["block"][..., 0]
        covers.append(
            Cover(block > parameters.cover_threshold, (*origin, *(origin + step * MAP_STRIDE * block.shape[::-1])))
        )
        seen = kernels.grow(maps, request.level, parameters)
        boxes = Boxes(seen.quads * step + origin, seen.scores, seen.heights / scale, seen.ups)
        if len(covers) == 1:
            request.show("block", block)
            request.show("kernels", maps[request.level][..., 0])
            request.show("first pass", boxes.quads)
        if looks == 1 or scale * _LEAST_ZOOM > parameters.most_zoom:
            return boxes
        windows = closer.windows(maps, parameters)
        if not windows:
            return boxes
        del maps, block
        parts = [window.bounds * np.tile(step, 2) + np.tile(origin, 2) for window in windows]
        scales = [min(scale * window.zoom, parameters.most_zoom) for window in windows]
        near = [search(part, own, looks - 1) for part, own in zip(parts, scales, strict=True)]
        return closer.reconcile(boxes, Boxes.joined(near), parts, scale, parameters)

    if request.size:
        scale = request.size / max(picture.width, picture.height)
    else:
        area = picture.width * picture.height
        scale = min(math.sqrt(parameters.area * math.sqrt(max(area / parameters.large_area, 1)) / area), 1)
    boxes = search(full * (0, 0, 1, 1), scale, 1 if request.size else _MOST_LOOKS)
    direction = kernels.dominant_direction(boxes)
    return Candidates(kernels.upright(boxes, direction), boxes.scores, direction, covers)
