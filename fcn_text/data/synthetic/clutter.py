"""Things that look like text and are not: fences, windows, foliage, icons and bar codes."""

import math
import random

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.data.synthetic.canvas import Canvas, Colour, colour
from fcn_text.data.synthetic.fonts import Fonts

_ARROW = np.array([(-1, -0.2), (0.1, -0.2), (0.1, -0.7), (1, 0), (0.1, 0.7), (0.1, 0.2), (-1, 0.2)])


def clouds(rng: random.Random, width: int, height: int) -> Canvas:
    """Smooth colour, with texture at a random grain."""
    noise = np.random.default_rng(rng.getrandbits(32))
    grain = rng.choice((3, 6, 12, 40))
    coarse = noise.normal(colour(rng, 30, 225), rng.uniform(2, 40), (3, 3, 3)).astype(np.float32)
    small = cv2.resize(coarse, (width // grain + 2, height // grain + 2))
    small = small + noise.standard_normal((*small.shape[:2], 1), np.float32) * rng.uniform(0, 35)
    return Canvas(cv2.resize(small.clip(0, 255).astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC))


def pattern(rng: random.Random, canvas: Canvas) -> None:
    """Rows of one repeated thing: bars, panes, bricks, rings, holes, slats, lattice or twigs."""
    kind = rng.choice(("bars", "panes", "panes", "rings", "holes", "slats", "lattice", "twigs"))
    width, height = rng.randint(7, 40), rng.randint(8, 60)
    left, top = rng.randrange(canvas.width) - 100, rng.randrange(canvas.height) - 50
    paint, stroke, fill = colour(rng), rng.randint(1, 4), rng.uniform(0.5, 0.9)
    solid, stagger, pitch = rng.choice((-1, stroke)), rng.choice((0, 0, width // 2)), rng.choice((1, 1, 1.6))
    columns = rng.randint(4, 24)
    for row in range(rng.choice((1, 1, 2, 4, 8))):
        for column in range(columns):
            x, y = left + column * width + row % 2 * stagger, top + int(row * height * pitch)
            if kind == "bars":
                canvas.box(x, y, x + stroke, y + height, paint)
                canvas.box(x, y + height * (1 - fill), x + width, y + height * (1 - fill) + 1, paint)
            elif kind == "panes":
                shade = tuple(channel + rng.randint(-15, 15) for channel in paint)
                canvas.box(x, y, x + width * fill, y + height * fill, shade, solid)
            elif kind == "rings":
                cv2.circle(canvas.pixels, (x, y), int(width * fill / 2), paint, solid, cv2.LINE_AA)
            elif kind == "holes":
                centre = (left + (x - left) // 2, top + row * width // 2)
                cv2.ellipse(canvas.pixels, centre, (stroke + 1, width // 10 + 1), 0, 0, 360, paint, -1, cv2.LINE_AA)
            elif kind == "slats":
                canvas.box(x, y, x + width * 0.3, y + height, paint)
                canvas.box(x + width * 0.3, y, x + width * fill, y + height, tuple(one // 2 + 127 for one in paint))
            elif kind == "lattice":
                cv2.line(canvas.pixels, (x, y), (x + width, y + height), paint, stroke, cv2.LINE_AA)
                cv2.line(canvas.pixels, (x + width, y), (x, y + height), paint, stroke, cv2.LINE_AA)
            else:
                end = (x + rng.randint(-60, 60), y + rng.randint(-60, 60))
                cv2.line(canvas.pixels, (x, y), end, paint, rng.randint(1, stroke), cv2.LINE_AA)


def textless(rng: random.Random, fonts: Fonts, width: int, height: int) -> Canvas:
    canvas = clouds(rng, width, height)
    for _ in range(rng.randint(3, 12)):
        pattern(rng, canvas)
    return canvas


def icon(rng: random.Random, fonts: Fonts, canvas: Canvas, x: float, y: float, size: float, paint: Colour) -> None:
    """A pictogram, arrow, polygon, star, disc or tile that fills a square."""
    if size > 9 and rng.random() < 0.7 and (pictogram := fonts.icon(rng, int(size))):
        canvas.blend(np.asarray(pictogram), int(x), int(y), paint)
        return
    corners = rng.choice((3, 4, 4, 6, 10, 24, 24))
    turns = np.arange(corners) * 2 * math.pi / corners + (math.pi / 4 if corners == 4 else math.pi / 2)
    radii = np.where(np.arange(corners) % 2, 1, 0.45 if corners == 10 else 1) * size / 2
    points = (radii[:, None] * geometry.unit(turns) + (x + size / 2, y + size / 2)).astype(np.int32)
    if rng.random() < 0.25:
        points = (
            _ARROW @ geometry.frame(rng.randrange(8) * math.pi / 4) * size / 2 + (x + size / 2, y + size / 2)
        ).astype(np.int32)
    if corners == 24 or rng.random() < 0.6:
        cv2.fillPoly(canvas.pixels, [points], paint, cv2.LINE_AA)
    else:
        cv2.polylines(canvas.pixels, [points], True, paint, max(1, int(size / 12)), cv2.LINE_AA)


def bar_code(rng: random.Random, canvas: Canvas, x: float, y: float, height: float, paint: Colour) -> None:
    """A bar code or a matrix code, `height` tall."""
    rows, columns, aspect = rng.choice(((1, 70, 4), (25, 25, 1)))
    cells = np.random.default_rng(rng.getrandbits(32)).integers(0, 2, (rows, columns), np.uint8) * 255
    canvas.blend(cv2.resize(cells, (int(height * aspect), int(height)), interpolation=0), int(x), int(y), paint)
