"""Which way is up. Levelling a box leaves a choice of four, which a tiny network makes far better than the `up` map."""

import dataclasses
import math

import cv2
import numpy as np

from fcn_text import geometry, resample
from fcn_text.client.pipelines.base import BATCH, Run
from fcn_text.client.pipelines.fast.kernels import Boxes, dominant_axis
from fcn_text.geometry import Array

STRIP_HEIGHT, STRIP_WIDTH = 32, 128
# The rest follow the picture's dominant direction.
_MOST_BOXES = 4 * BATCH
_LEAST_SCORE = 0.6
# What that direction, and plain uprightness, count for against a box's own `up`.
_DOMINANT_PULL = 0.6
_UPRIGHT_PULL = 0.3


def lengthwise(quads: Array) -> Array:
    """(N, 4, 2) quads, each starting on a long side."""
    return _rolled(quads, np.argmax(geometry.sizes(quads), axis=-1))


def _rolled(quads: Array, turns: Array) -> Array:
    return np.take_along_axis(quads, (np.arange(4) + turns[:, None])[..., None] % 4, axis=1)


def strip(pixels: Array, quad: Array) -> Array:
    """A quad's contents at the network's size: the middle of a long one, or a short one over and over."""
    length, thickness = geometry.sizes(quad).tolist()
    natural = max(round(STRIP_HEIGHT * length / max(thickness, 1e-3)), 1)
    width = min(natural, STRIP_WIDTH)
    middle = quad + (1 - width / natural) / 2 * (quad[[1, 0, 3, 2]] - quad)
    finer = 2 if thickness > 2 * STRIP_HEIGHT else 1  # Against aliasing.
    level = resample.resize(
        resample.straighten(pixels, middle, finer * width, finer * STRIP_HEIGHT), width, STRIP_HEIGHT
    )
    return level[:, np.arange(STRIP_WIDTH) % width]


def paired(level: Array) -> Array:
    """The network's input: a strip as light ink on dark at a standard contrast, above itself turned round.

    Without both steps, colour and contrast drown the faint signs of the way up, and the network learns nothing.
    """
    grey = cv2.cvtColor(level, cv2.COLOR_RGB2GRAY)
    mean, deviation = (one.item() for one in cv2.meanStdDev(grey))
    rim = (cv2.mean(grey[:3])[0] + cv2.mean(grey[-3:])[0]) / 2
    gain = (-48 if rim > mean else 48) / (deviation + 2)
    even = cv2.addWeighted(grey, gain, grey, 0, 114 - gain * mean)
    return cv2.cvtColor(np.concatenate([even, even[::-1, ::-1]]), cv2.COLOR_GRAY2RGB)


def judged(boxes: Boxes, pixels: Array, reduced: float, run: Run) -> Boxes:
    """The boxes with the network's `ups`. `pixels` are the picture at `reduced` times its size."""
    quads = lengthwise(boxes.quads)
    angles, lengths = geometry.angles(quads), geometry.sizes(quads)[:, 0] / boxes.heights
    likely = np.flatnonzero(boxes.scores >= _LEAST_SCORE)
    ups = np.zeros_like(boxes.ups)
    if len(likely) > _MOST_BOXES:  # Long lines settle the dominant direction, and those across it cannot follow it.
        across = abs(geometry.wrap(angles - angles[likely[lengths[likely].argmax()]])) > math.pi / 6
        likely = likely[
            np.argsort(-(lengths * (1 + 100 * (across & (lengths > 2))))[likely], kind="stable")[:_MOST_BOXES]
        ]
    for start in range(0, len(likely), BATCH):
        chosen = likely[start : start + BATCH]
        rows = run("upright", np.stack([paired(strip(pixels, quad * reduced)) for quad in quads[chosen]]))["up"].mean(2)
        own = rows[:, 0] - rows[:, 1]
        forward = geometry.unit(angles[chosen])
        ups[chosen] = own[:, :1] * forward + own[:, 1:] * geometry.turn(forward)
    return dataclasses.replace(boxes, ups=ups)


def oriented(boxes: Boxes) -> tuple[Array, float]:
    """The quads, each starting at its text's top-left, and the angle at which most of the text reads."""
    lengths = geometry.sizes(boxes.quads).max(-1) / boxes.heights
    ups = boxes.ups * np.minimum(lengths / 3, 1)[:, None]  # A lone 6 is a 9 upside down.
    x, y = (boxes.scores**4 * np.minimum(lengths / 3, 3)) @ ups + (0, -_UPRIGHT_PULL)
    axis = dominant_axis(boxes)
    direction = float(
        geometry.wrap(axis + round((math.atan2(x, -y) - axis) / (math.pi / 2)) * math.pi / 2, 2 * math.pi)
    )
    ups = ups - _DOMINANT_PULL * geometry.turn(geometry.unit(direction))
    turns = np.rint((np.arctan2(ups[:, 0], -ups[:, 1]) - geometry.angles(boxes.quads)) / (math.pi / 2))
    return _rolled(boxes.quads, turns.astype(int)), direction
