"""The few fixed shapes that a model server is sent.

A server pads a batch to its tallest and widest input, and cuDNN tunes itself anew for each shape and batch size. So
the client pads each input to a canvas, and an export has a signature, and with it a queue, for each canvas.
"""

import math
from collections.abc import Iterable

import numpy as np

from fcn_text.geometry import Array

Canvas = tuple[int, int]  # Height and width.

# No side is over `pipelines.base.TILE`, so however a batch is mixed, it holds at most MOST_BATCH tiles' pixels.
# They fit first passes from 1:1 to 16:9, windows around small text, and tiles. More would pad less, and warm up longer.
_LANDSCAPE = ((192, 192), (256, 1024), (384, 384), (512, 800), (640, 640), (1024, 1024))
PICTURES: tuple[Canvas, ...] = tuple(sorted({*_LANDSCAPE, *((width, height) for height, width in _LANDSCAPE)}))
STRIPS: tuple[Canvas, ...] = ((32, 128), (32, 256), (32, 512), (32, 1024), (64, 128))
BATCH_SIZES = (1, 2, 4)  # As `allowed_batch_sizes` in serving/config/batching.config.
MOST_BATCH = BATCH_SIZES[-1]


def smallest(canvases: Iterable[Canvas], height: int, width: int) -> Canvas | None:
    """The canvas of least area that holds an input, if any does."""
    return min((one for one in canvases if height <= one[0] and width <= one[1]), key=math.prod, default=None)


def padded_inputs(batch: Array, canvas: Canvas | None = None) -> dict[str, Array]:
    """A (B, H, W, 3) batch at the top-left of a canvas, with the (B, 2) sizes that tell the network what is padding."""
    count, height, width, _ = batch.shape
    tall, wide = canvas or (height, width)
    return {
        "image": np.pad(batch, ((0, 0), (0, tall - height), (0, wide - width), (0, 0))),
        "size": np.tile(np.array([height, width], np.int32), (count, 1)),
    }


def unpadded(outputs: dict[str, Array], batch: Array) -> dict[str, Array]:
    """A reply's (B, h, w, C) maps, cut from the extent that its `canvas` output gives to that of `batch`."""
    tall, wide = outputs["canvas"][0].astype(int)
    _, height, width, _ = batch.shape
    maps = {name: full for name, full in outputs.items() if name != "canvas"}
    return {
        name: full[:, : height * full.shape[1] // tall, : width * full.shape[2] // wide] for name, full in maps.items()
    }
