"""Pictures with known text, in Pillow's own font, which no shipped model was trained on."""

import io
import math
import random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fcn_text import geometry, resample
from fcn_text.data.labels import Shape, shapes_of
from fcn_text.evaluation import protocols, scores

WORDS = (
    "harbour lights along the quay Market Street opening hours daily platform change here for Northern Line "
    "please keep this gate shut fresh bread and pastry Total payable thank you Quarterly report page figures"
).split()


def phrase(rng, count):
    return " ".join(rng.choices(WORDS, k=count))


def written(size, lines, background="white", ink="black", mode="RGB"):
    """An image, and the quad of each (x, y, text, em) line on it."""
    image = Image.new(mode, size, background)
    draw, quads = ImageDraw.Draw(image), []
    for x, y, text, em in lines:
        font = ImageFont.load_default(em)
        draw.text((x, y), text, ink, font)
        left, top, right, bottom = draw.textbbox((x, y), text, font)
        quads.append(geometry.box_quad(left - 0.07 * em, top - 0.07 * em, right + 0.07 * em, bottom + 0.07 * em))
    return image, np.reshape(quads, (-1, 4, 2))


def sign(**options):
    lines = [(40, 40, "Harbour Lights", 48), (60, 150, "Opening hours daily", 32), (90, 240, "Platform 12", 40)]
    return written((480, 320), lines, **options)


def page(size, em, seed=0, pitch=1.6):
    rng, count = random.Random(seed), max(2, int(size[0] / em / 5.5))
    rows = np.arange(2 * em, size[1] - 3 * em, pitch * em).astype(int).tolist()
    return written(size, [(2 * em, y, phrase(rng, count), em) for y in rows])


def turned(image, quads, degrees):
    """Pixels turned clockwise on a white square that holds them, and the quads with them."""
    side = math.ceil(math.hypot(*image.size))
    axes = geometry.frame(math.radians(degrees)).T
    matrix = np.c_[axes, side / 2 - axes @ np.array(image.size) / 2]
    return resample.warp(np.asarray(image), matrix, side, side, (255, 255, 255)), geometry.transform(quads, matrix)


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def f_score(found, quads):
    return scores.total([protocols.match([Shape(quad) for quad in quads], shapes_of(found), "iou")]).f
