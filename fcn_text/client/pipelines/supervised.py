"""The second paper's pipeline: the deeply supervised map, thresholded, and its blocks taken as the result."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines import blanks, blocks
from fcn_text.client.pipelines.base import Candidates, Cover, Request, Run
from fcn_text.images import Picture

# Blanks are sought in a copy of the picture this much finer than the largest map.
_DETAIL = 3


@dataclass(frozen=True)
class Parameters:
    threshold: dict[str, float] = field(default_factory=lambda: {"line": 0.91, "word": 0.91})  # On a block's mean.
    scales: tuple[int, ...] = (300, 400, 500)  # Longer sides.
    block_threshold: float = 200 / 255
    least_area: int = 20  # In pixels at the largest scale.
    margin: float = 0.05  # So high a threshold cuts into the text. A box gets back this share of its height a side.
    blank: float = 0.3  # Words are parted at a gap this much wider than the line's usual one, in heights.
    cover_threshold: float = 0.1


def detect(picture: Picture, run: Run, parameters: Parameters, request: Request) -> Candidates:
    maps = [
        blocks.salient_map(picture, run, side, request) for side in sorted(blocks.sides(parameters.scales, request))
    ]
    size = maps[-1].shape[::-1]
    salient = np.max([cv2.resize(one, size) for one in maps], axis=0)
    request.show("joined map", salient)
    quads, scores = blocks.rectangles(salient, parameters.block_threshold, parameters.least_area)
    cover = Cover(salient > parameters.cover_threshold, (0, 0, picture.width, picture.height))
    full = np.array([picture.width, picture.height])
    quads = geometry.padded(quads, parameters.margin) * full / size
    if request.level == "word":
        pixels = blocks.scaled(picture, min(_DETAIL * max(size), full.max()))
        step = full / pixels.shape[1::-1]
        lines = [blanks.partition(pixels, quad / step, parameters.blank) for quad in quads]
        quads = np.reshape([word for line in lines for word in line], (-1, 4, 2)) * step
        scores = scores.repeat([len(line) for line in lines])
    return Candidates(quads, scores, covers=[cover])
