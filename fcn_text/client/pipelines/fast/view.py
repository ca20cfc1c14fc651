"""One look at part of a picture, at one scale."""

from dataclasses import dataclass

import numpy as np

from fcn_text import resample
from fcn_text.client.pipelines.base import STRIDE, Cover, Run, look
from fcn_text.client.pipelines.fast import kernels
from fcn_text.client.pipelines.fast.kernels import MAP_STRIDE, Boxes
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.geometry import Array
from fcn_text.images import Picture


@dataclass(frozen=True)
class View:
    bounds: Array  # Left, top, right and bottom, in the picture's pixels, as the boxes are.
    scale: float
    pixels: Array  # What the network saw.
    boxes: Boxes
    kernels: Array
    block: Array
    log_heights: Array  # Of lines, in the network's pixels.
    cell: Array  # The width and height of a cell of `block`, in the picture's pixels.

    def is_plain(self) -> bool:
        """Whether all but the text is one flat colour, as in a tight crop."""
        rest = self.pixels[::MAP_STRIDE, ::MAP_STRIDE, 1][self.block < 0.05]
        return not len(rest) or bool((abs(rest - np.median(rest[::16])) < 8).mean() > 0.98)

    def located(self, cells: Array) -> Array:
        """(..., 4) bounds in cells, as bounds in the picture."""
        return np.asarray(cells * np.tile(self.cell, 2) + np.tile(self.bounds[:2], 2))


def _side(length: float) -> int:
    """A long side stretches a little to fill the stride: fewer shapes, and no padding to compute."""
    return round(length / STRIDE) * STRIDE if length > 8 * STRIDE else max(round(length), 1)


class Viewer:
    """Looks at one picture, and gathers what redaction needs from every look."""

    def __init__(self, picture: Picture, run: Run, parameters: Parameters, level: str) -> None:
        self._picture, self._run, self._parameters, self._level = picture, run, parameters, level
        self.whole = np.array([0, 0, picture.width, picture.height])
        self.covers: list[Cover] = []
        self.finest = 0.0  # The largest scale so far.

    def see(self, bounds: Array, scale: float) -> View:
        self.finest = max(self.finest, scale)
        pixels = self._picture.pixels(scale)
        reduced = np.tile(pixels.shape[1::-1] / self.whole[2:], 2)
        exact = bounds.clip(0, np.tile(self.whole[2:], 2)) * reduced
        left, top, right, bottom = np.r_[np.floor(exact[:2]), np.ceil(exact[2:] - 1e-6)].astype(int)
        bounds = np.array([left, top, right, bottom]) / reduced
        origin, extent = bounds[:2], bounds[2:] - bounds[:2]
        size = [round(side) if scale == 1 else _side(side) for side in extent * scale]
        pixels = resample.resize(pixels[top:bottom, left:right], *size)
        maps = look(self._run, "fast", pixels)
        seen, step = kernels.grow(maps, self._level, self._parameters), extent / size
        boxes = Boxes(seen.quads * step + origin, seen.scores, seen.heights / scale, seen.ups)
        own, block, log_heights = (maps[name][..., 0] for name in (self._level, "block", "height"))
        view = View(bounds, scale, pixels, boxes, own, block, log_heights, step * MAP_STRIDE)
        spanned = view.located(np.array([0, 0, *view.block.shape[::-1]]))
        self.covers.append(Cover(view.block > self._parameters.cover_threshold, spanned))
        return view
