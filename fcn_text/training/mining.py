"""Strips for the centroid network that are like detection's own line candidates: true, ill-fitting and false."""

import math
import random

import cv2
import numpy as np

from fcn_text import geometry, resample
from fcn_text.client.pipelines.zhang import candidates
from fcn_text.client.pipelines.zhang.parameters import Parameters
from fcn_text.data.labels import Scene
from fcn_text.geometry import Array
from fcn_text.training import crops

_MINED = 0.6  # The share of strips. The rest are cut along a label, so that text without MSERs is seen too.
_ON_TEXT = 0.55  # The share of searches. The rest are in a false block, put anywhere.
_REACH = 5  # How far a search goes from its centre, in text heights.
_TRIES = 3


def _candidates(scene: Scene, rng: random.Random) -> Array:
    """Section 3.2's (N, 4, 2) candidates in one part of a scene, whose labels stand in for a salient map."""
    full, lines = np.array(scene.pixels.shape[1::-1]), [line.points for line in scene.shapes["line"]]
    if lines and rng.random() < _ON_TEXT:
        line = rng.choice(lines)
        centre, height = (line.mean(0) + rng.choice(line)) / 2, max(geometry.thickness(line), 4)
    else:
        centre, height = full * (rng.random(), rng.random()), math.exp(rng.uniform(2.5, 4.5))
        angle = rng.choice((rng.gauss(0, 0.1), rng.uniform(0, math.pi)))
        lines.append(geometry.rectangles(centre, (height * rng.uniform(2, 8), height), angle))
    start, end = (np.clip(centre + sign * _REACH * height, 0, full).astype(int) for sign in (-1, 1))
    if (size := end - start).min() < 4:
        return np.zeros((0, 4, 2))
    filled = np.zeros(size[::-1], np.uint8)
    for line in lines:
        cv2.fillPoly(filled, [(line - start).astype(np.int32)], 255)
    # In a coarse map, as at detection's smallest scale, neighbouring lines run into one block.
    cells = np.ceil(size * min(rng.uniform(5, 24) / height, 1)).astype(int).tolist()
    salient = resample.resize(filled, *cells) / np.float32(255)
    grey = cv2.cvtColor(scene.pixels[start[1] : end[1], start[0] : end[0]], cv2.COLOR_RGB2GRAY)
    blocks = candidates.text_blocks(grey, candidates.block_mask(salient, Parameters()), Parameters())
    return np.reshape([quad + start for block in blocks for quad in block.candidates], (-1, 4, 2))


def strip(scene: Scene, rng: random.Random, side: int) -> Scene:
    """A horizontal `side` x `side`/8 strip along a candidate."""
    for _ in range(_TRIES if rng.random() < _MINED else 0):
        if len(quads := _candidates(scene, rng)):
            quad = quads[rng.randrange(len(quads))]
            return crops.along(scene, rng, quad.mean(0), geometry.sizes(quad)[1], float(geometry.angles(quad)), side)
    return crops.strip(scene, rng, side)
