"""What the upright network says of each box. Once a box is straightened, its way up is a choice of four."""

import cv2
import numpy as np

from fcn_text import geometry, resample
from fcn_text.client.pipelines.base import BATCH, Run
from fcn_text.geometry import Array

STRIP_HEIGHT, STRIP_WIDTH = 32, 128
_CONTRAST, _GREY = 48, 114  # The deviation and the mean that a strip is given.


def strip(pixels: Array, quad: Array) -> Array:
    """A quad's or a band's contents at the network's size: the middle of a long one, or a short one over and over."""
    if len(quad) > 4:
        pixels = resample.unbend(pixels, quad)
        quad = geometry.box_quad(0, 0, *pixels.shape[1::-1])
    length, thickness = geometry.sizes(quad).tolist()
    natural = max(round(STRIP_HEIGHT * length / max(thickness, 1e-3)), 1)
    width = min(natural, STRIP_WIDTH)
    middle = quad + (1 - width / natural) / 2 * (quad[[1, 0, 3, 2]] - quad)
    finer = 2 if thickness > 2 * STRIP_HEIGHT else 1  # Against aliasing.
    straight = resample.straighten(pixels, middle, finer * width, finer * STRIP_HEIGHT)
    return resample.resize(straight, width, STRIP_HEIGHT)[:, np.arange(STRIP_WIDTH) % width]


def paired(straight: Array) -> Array:
    """The network's input: a strip as light ink on dark at a standard contrast, above itself turned round.

    Without both steps, colour and contrast drown the faint signs of the way up, and the network learns nothing.
    """
    grey = cv2.cvtColor(straight, cv2.COLOR_RGB2GRAY)
    mean, deviation = (one.item() for one in cv2.meanStdDev(grey))
    rim = (cv2.mean(grey[:3])[0] + cv2.mean(grey[-3:])[0]) / 2
    gain = (-_CONTRAST if rim > mean else _CONTRAST) / (deviation + 2)
    even = cv2.addWeighted(grey, gain, grey, 0, _GREY - gain * mean)
    return cv2.cvtColor(np.concatenate([even, even[::-1, ::-1]]), cv2.COLOR_GRAY2RGB)


def ups(pixels: Array, outlines: list[Array], run: Run) -> Array:
    """(N, 2) vectors toward the glyphs' tops, as long as the network is sure.

    Each outline is a quad or a (2K, 2) band, in the pixels, and starts on a long side.
    """
    own = np.zeros((len(outlines), 2))  # Along each strip, and down it.
    for start in range(0, len(outlines), BATCH):
        batch = np.stack([paired(strip(pixels, outline)) for outline in outlines[start : start + BATCH]])
        rows = run("upright", batch)["up"].mean(2)  # (B, 2, 2): the strip's vector, and its twin's.
        own[start : start + BATCH] = rows[:, 0] - rows[:, 1]
    chords = np.reshape([top[-1] - top[0] for top, _ in map(geometry.rails, outlines)], (-1, 2))
    forward = geometry.unit(np.arctan2(chords[:, 1], chords[:, 0]))
    return np.asarray(own[:, :1] * forward + own[:, 1:] * geometry.turn(forward))
