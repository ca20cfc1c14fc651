"""Which parts of a picture the network is shown, and at what scales."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from fcn_text import resample
from fcn_text.client.pipelines.base import STRIDE, Request, Run, infer
from fcn_text.client.pipelines.fast import kernels
from fcn_text.client.pipelines.fast.kernels import MAP_STRIDE, Boxes
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.geometry import Array
from fcn_text.images import Picture

_ROUNDS = 2  # Of finer passes, and of coarser ones: `height` is rough at its extremes, so one may fall short.
_STEP = 1.3  # Scales closer than this show the same.
_COARSER = 0.3
_MOST_ENLARGED = 16_000_000  # Pixels. Enlarging adds no detail, so it stops here, which bounds a huge page's cost.
_MARGIN = 64  # The network learned with room around its text, so a tight crop is given this much.
_CONTEXT = 12  # Cells around small text. With 5, F on street photos is 0.015 lower.
_TINY_HEIGHT, _TINY_CONTEXT = 5, 4  # In the network's pixels, and in cells.


@dataclass(frozen=True)
class Pass:
    window: Array  # Left, top, right and bottom, in the picture's pixels, as `span` and the boxes are.
    span: Array  # What `block` covers, which is the window up to a whole cell.
    scale: float
    block: Array  # (h, w)
    heights: Array  # (h, w), the log of a line's height in the network's pixels
    boxes: dict[str, Boxes]  # By level.


def _pass(picture: Picture, window: Array, scale: float, run: Run, parameters: Parameters, request: Request) -> Pass:
    pixels = picture.pixels(scale)  # At that scale or finer.
    decoded = np.divide(pixels.shape[1::-1], (picture.width, picture.height))
    low = np.floor(window[:2] * decoded).clip(0).astype(int)
    high = np.minimum(np.ceil(window[2:] * decoded), pixels.shape[1::-1]).astype(int)
    origin, extent = low / decoded, (high - low) / decoded
    size = np.rint(extent * scale).clip(1).astype(int)
    if scale != 1:  # A long side stretches a little to fill the stride, which leaves no padding to compute.
        size = np.where(size > 8 * STRIDE, np.rint(size / STRIDE).astype(int) * STRIDE, size)
    shown = resample.resize(pixels[low[1] : high[1], low[0] : high[0]], *size.tolist())
    tight = min(picture.width, picture.height) * scale < 2 * _MARGIN
    maps = infer(run, "fast", shown, _MARGIN * tight)
    step, block = extent / size, maps["block"][..., 0]
    boxes = {level: kernels.grow(maps, level, parameters).moved(step, origin) for level in request.levels}
    span = np.r_[origin, origin + step * MAP_STRIDE * block.shape[::-1]]
    return Pass(np.r_[origin, origin + extent], span, scale, block, maps["height"][..., 0], boxes)


def _dilated(mask: Array, cells: int) -> Array:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * cells + 1,) * 2, np.uint8))


def _finer(last: Pass, parameters: Parameters) -> list[tuple[Array, float]]:
    """A window and a scale for each patch of text that is too small to outline."""
    likely = last.block > parameters.small_threshold
    small = likely & (last.heights < math.log(parameters.small_height))
    if last.scale * _STEP > parameters.most_zoom or not small.any():
        return []
    # A patch takes in what is nearly as small and half as likely, so that its window seldom cuts a line.
    near = (last.block > parameters.small_threshold / 2) & (last.heights < math.log(_STEP * parameters.small_height))
    # The tiniest text is enlarged most, and its context with it. Much of it is dust on a scan.
    tiny = last.heights < math.log(_TINY_HEIGHT)
    patches = cv2.bitwise_or(_dilated(near & ~tiny, _CONTEXT), _dilated(near & tiny, _TINY_CONTEXT))
    for _ in range(2):  # A patch becomes its bounding rectangle, and rectangles that meet become one.
        rectangles = [cv2.boundingRect(one) for one in cv2.findContours(patches, cv2.RETR_EXTERNAL, 2)[0]]
        rectangles = [(x, y, w, h) for x, y, w, h in rectangles if small[y : y + h, x : x + w].any()]
        patches[:] = 0
        for rectangle in rectangles:
            cv2.rectangle(patches, rectangle, 1, cv2.FILLED)
    cell, finer = (last.span[2:] - last.span[:2]) / last.block.shape[::-1], []
    for x, y, w, h in rectangles:
        own = np.s_[y : y + h, x : x + w]
        zoom = max(parameters.wanted_height / math.exp(np.median(last.heights[own][small[own]])), _STEP)
        window = (last.span[:2] + cell * [(x, y), (x + w, y + h)]).ravel()
        affordable = max(math.sqrt(_MOST_ENLARGED / (cell.prod() * w * h)), 1)
        if affordable > last.scale:
            finer.append((window, min(last.scale * zoom, parameters.most_zoom, affordable)))
    return finer


def _too_close(last: Pass, parameters: Parameters) -> bool:
    """Whether the pass shows text too large to see whole, or is so large itself that it might."""
    large = int(np.count_nonzero((last.block > 0.3) & (last.heights > math.log(parameters.large_height))))
    pixels = last.block.size * MAP_STRIDE**2
    return large * MAP_STRIDE**2 > parameters.large_height**2 / 4 or pixels > 3 * parameters.area


def search(picture: Picture, run: Run, parameters: Parameters, request: Request) -> list[Pass]:
    """A first pass over the whole picture, and those that it calls for."""

    def infer_at(window: Array, scale: float) -> Pass:
        return _pass(picture, window, scale, run, parameters, request)

    whole = np.array([0, 0, picture.width, picture.height])
    if request.size:
        return [infer_at(whole, request.size / whole.max())]
    by_area = math.sqrt(parameters.area / (picture.width * picture.height))
    coarser = [infer_at(whole, min(max(by_area, parameters.least_scale), 1))]
    latest, finer = coarser[:1], []
    for _ in range(_ROUNDS):
        latest = [infer_at(*wanted) for last in latest for wanted in _finer(last, parameters)]
        finer += latest
        if _too_close(coarser[-1], parameters):
            coarser.append(infer_at(whole, coarser[-1].scale * _COARSER))
    return coarser + finer
