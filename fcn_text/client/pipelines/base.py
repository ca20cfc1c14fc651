"""What every pipeline is given and gives back, and how it shows pixels of any size to a network."""

import itertools
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import ArrayLike

from fcn_text.geometry import Array

Maps = dict[str, Array]
# A backend: (network's name, (B, H, W, 3) uint8) -> (B, h, w, C) float32 maps, by name.
Run = Callable[[str, Array], Maps]

STRIDE = 32
BATCH = 16  # The most strips in one call.
# Larger inputs go in tiles, so that memory stays bounded. Each tile sees this much beyond what it gives.
TILE = 1024
TILE_CONTEXT = 64


@dataclass(frozen=True)
class Request:
    level: str
    size: int | None = None  # The longer side that the network sees. None lets the pipeline choose.
    # If given, receives each stage by name: an (H, W) map over the whole picture, or (N, 4, 2) quads.
    stages: dict[str, Array] | None = None
    words: bool = False  # Whether to find words as well, in the same passes.
    networks: Collection[str] = ()  # The names of those that the model has.

    @property
    def levels(self) -> set[str]:
        return {self.level, "word"} if self.words else {self.level}

    def show(self, name: str, stage: Array) -> None:
        if self.stages is not None:
            self.stages[name] = stage


@dataclass(frozen=True)
class Cover:
    """Where there may be text, however small, in part of a picture."""

    mask: Array  # (h, w) bool
    window: ArrayLike  # The left, top, right and bottom that the mask spans.


@dataclass(frozen=True)
class Candidates:
    """Every box that a pipeline saw, before the threshold and in no order."""

    quads: Array  # (N, 4, 2) rectangles, which may reach past the picture
    scores: Array
    direction: float = 0.0  # The picture's dominant reading direction.
    covers: list[Cover] = field(default_factory=list)
    # By index, for bent text: (2K, 2), clockwise from the text's top-left. Point i is opposite point 2K - 1 - i.
    outlines: dict[int, Array] = field(default_factory=dict)
    words: Candidates | None = None


def _spans(length: int, tile: int) -> list[tuple[int, int, int, int]]:
    """Equal tiles along a side: where each starts and ends, and the part of it that is kept."""
    count = max(1, -(-(length - 2 * TILE_CONTEXT) // (tile - 2 * TILE_CONTEXT)))
    size = min(length, -(-(length + 2 * TILE_CONTEXT * (count - 1)) // (count * STRIDE)) * STRIDE)
    starts = [round((length - size) * index / max(count - 1, 1) / STRIDE) * STRIDE for index in range(count)]
    cuts = [0, *((before + size + after) // 2 for before, after in itertools.pairwise(starts)), length]
    return [(start, start + size, *kept) for start, kept in zip(starts, itertools.pairwise(cuts), strict=True)]


def background(pixels: Array) -> list[float]:
    """The colour along a picture's border, which pads it without drawing a false edge."""
    step = max(pixels.shape[:2]) // 64 + 1
    rim = (pixels[0, ::step], pixels[-1, ::step], pixels[::step, 0], pixels[::step, -1])
    return list(np.median(np.concatenate(rim), axis=0))


def tiled(run: Run, network: str, pixels: Array) -> Maps:
    """The (h, w, C) maps of pixels whose sides are multiples of the stride, from tiles of at most TILE a side."""
    height, width = pixels.shape[:2]
    maps: Maps = {}
    for rows, columns in itertools.product(_spans(height, TILE), _spans(width, TILE)):
        for name, (part,) in run(network, pixels[None, rows[0] : rows[1], columns[0] : columns[1]]).items():
            step = (rows[1] - rows[0]) // len(part)
            if name not in maps:
                maps[name] = np.empty((height // step, width // step, part.shape[2]), np.float32)
            (y, _, top, bottom), (x, _, left, right) = np.array([rows, columns]) // step
            maps[name][top:bottom, left:right] = part[top - y : bottom - y, left - x : right - x]
    return maps


def infer(run: Run, network: str, pixels: Array, margin: int = 0) -> Maps:
    """A network's (h, w, C) maps of one picture, joined across tiles, and without the padding or the margin."""
    height, width = pixels.shape[:2]
    borders = margin, margin + -height % STRIDE, margin, margin + -width % STRIDE
    if any(borders):
        pixels = cv2.copyMakeBorder(pixels, *borders, cv2.BORDER_CONSTANT, value=background(pixels))
    if pixels[..., 0].size <= TILE**2:
        maps = {name: batch[0] for name, batch in run(network, pixels[None]).items()}
    else:
        maps = tiled(run, network, pixels)

    def trimmed(full: Array) -> Array:
        step = len(pixels) // len(full)
        return full[margin // step :, margin // step :][: -(-height // step), : -(-width // step)]

    return {name: trimmed(full) for name, full in maps.items()}
