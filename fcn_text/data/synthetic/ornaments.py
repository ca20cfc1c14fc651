"""Decoration that has text's strokes and rhythm, and is not text: friezes, rosettes, wallpaper and mosaics."""

import math
import random

import cv2
import numpy as np

from fcn_text import geometry, resample
from fcn_text.data.synthetic import boards, signs
from fcn_text.data.synthetic.canvas import Canvas, colour, contrasting
from fcn_text.data.synthetic.fonts import Fonts
from fcn_text.geometry import Array

_MOTIF = 64  # The side, in pixels, at which a motif is drawn.


def _motif(rng: random.Random) -> Array:
    """A square uint8 stencil of scrolls, leaves and frets, with a mirror's or a quarter turn's symmetry."""
    canvas, white = Canvas.filled(_MOTIF, _MOTIF, (0, 0, 0)), (255, 255, 255)
    stroke, steps = rng.randint(1, 5), np.linspace(0, 1, 32)
    for _ in range(rng.randint(2, 4)):
        centre, radius = np.array([rng.uniform(0.15, 0.85) for _ in "xy"]) * _MOTIF, rng.uniform(8, 26)
        start = rng.uniform(0, math.tau)
        match rng.choice(("scroll", "scroll", "leaf", "fret")):
            case "scroll":
                turns = start + steps * rng.uniform(4, 12)
                canvas.draw(centre + geometry.unit(turns) * radius * (1 - 0.85 * steps[:, None]), white, stroke)
            case "leaf":
                leaf = geometry.unit(steps * math.tau) * (radius, radius * rng.uniform(0.2, 0.5))
                canvas.draw(centre + leaf @ geometry.frame(start), white, rng.choice((-1, stroke)), closed=True)
            case "fret":
                moves = geometry.unit(np.arange(6) * math.pi / 2) * np.linspace(1.5, 0.3, 6)[:, None] * radius
                canvas.draw(centre - radius / 2 + moves.cumsum(0), white, stroke)
    ink = canvas.pixels[..., 0]
    copies = rng.choice(([ink[:, ::-1]], [ink[:, ::-1], ink[::-1], ink[::-1, ::-1]], [np.rot90(ink, 2)]))
    return np.asarray(np.max([ink, *copies], axis=0))


def _repeated(rng: random.Random) -> tuple[Canvas, Array | None]:
    """A motif in a row, a grid or a ring: on a panel, or bare with its stencil."""
    motif, rows, columns = _motif(rng), rng.choice((1, 1, 1, 2, 4)), rng.randint(2, 10)
    cell = rng.randint(12, 56)
    width, height = int(cell * columns * rng.uniform(0.7, 1.5)), cell * rows
    stencil = resample.resize(np.tile(motif, (rows, columns)), width, height)
    if rng.random() < 0.25:
        radius = height + rng.randint(5, 70)
        band = np.pad(np.tile(stencil, 2).T, ((0, 0), (radius - height, 0)))
        flags = cv2.WARP_INVERSE_MAP | cv2.WARP_FILL_OUTLIERS | cv2.INTER_LINEAR
        stencil = cv2.warpPolar(np.ascontiguousarray(band), (2 * radius,) * 2, (radius, radius), radius, flags)
    height, width = stencil.shape
    background = colour(rng)
    paint = contrasting(rng, background, 60)
    if rng.random() < 0.5:
        return Canvas.filled(width, height, paint), stencil
    panel = Canvas.filled(width, height, background)
    panel.blend(stencil, 0, 0, paint)
    return panel, None


def _mosaic(rng: random.Random) -> tuple[Canvas, Array | None]:
    """Tiles, cobbles or stained glass: the cells around a shaken grid of points, in a few colours."""
    noise = np.random.default_rng(rng.getrandbits(32))
    size, pitch = noise.integers(120, 320, 2), rng.uniform(6, 26) * np.array([1, rng.uniform(1, 2)])
    points = np.indices((size / pitch).astype(int)).reshape(2, -1).T + 0.5
    points = (points + noise.normal(0, rng.choice((0.03, 0.1, 0.4)), points.shape)) * pitch
    seeds = np.ones(size, np.uint8)
    seeds[*points.astype(int).clip(0, size - 1).T] = 0
    cells = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)[1]
    palette = np.array([colour(rng) for _ in range(rng.randint(1, 4))])
    tiles = noise.choice(palette, len(points) + 1) + noise.normal(0, rng.uniform(3, 25), (len(points) + 1, 1))
    panel = Canvas(tiles.clip(0, 255).astype(np.uint8)[cells])
    joints = cv2.morphologyEx(cells.astype(np.uint16), cv2.MORPH_GRADIENT, np.ones((rng.randint(2, 4),) * 2)) > 0
    panel.blend(cv2.GaussianBlur(joints * np.uint8(255), (3, 3), 0), 0, 0, colour(rng))
    return panel, None


def ornaments(rng: random.Random, fonts: Fonts, canvas: Canvas) -> Canvas:
    """Signs among decoration, which keeps clear of the text that the canvas already bears."""
    taken = np.reshape([geometry.tightest_quad(shape.points) for shape in canvas.shapes["line"]], (-1, 4, 2))
    for make in rng.choices((_repeated, _mosaic), (3, 1), k=rng.randint(4, 9)):
        panel, stencil = make(rng)
        centre = np.array([rng.uniform(0, canvas.width), rng.uniform(0, canvas.height)])
        matrix = boards.pose(rng, panel, centre, rng.gauss(0, 0.1) + rng.choice((0, 0, math.pi / 2)))
        outline = geometry.transform(geometry.box_quad(0, 0, panel.width, panel.height), matrix)
        if not geometry.overlaps([outline], taken):
            canvas.paste(panel, matrix, stencil)
    return signs.street(rng, fonts, canvas)
