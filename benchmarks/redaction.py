"""How much labelled text redaction hides, how much of the picture it fills, and whether small print escapes it."""

import random

import cv2
import numpy as np
from absl import app, flags
from PIL import Image, ImageDraw, ImageFont

from benchmarks import measure
from fcn_text import Detector
from fcn_text.geometry import Array

SPLIT = flags.DEFINE_enum("split", "test", ["test", "validation"], "choose parameters on validation alone")
SETS = flags.DEFINE_list("sets", ["msra-td500", "icdar2015", "sroie", "handwriting", "small"], "what to measure")

_HIDDEN = 0.9  # The share of a label's area that must be filled.


def _share(mask: Array, polygon: Array) -> float:
    corners = np.rint(polygon).clip(0, np.subtract(mask.shape[::-1], 1)).astype(np.int32)
    x, y, width, height = cv2.boundingRect(corners)
    inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [corners - (x, y)], 1)
    return float(mask[y : y + height, x : x + width][inside > 0].mean())


def _labelled(detector: Detector, name: str) -> None:
    examples, shares, filled = measure.decoded(name, SPLIT.value), [], []
    for (_, labels), found in zip(examples, detector.detect_many(pixels for pixels, _ in examples), strict=True):
        mask = found.mask()
        filled.append(mask.mean())
        shares += [_share(mask, shape.points) for shape in labels if not shape.ignore]
    measure.row(name, len(shares), f"{np.mean(np.array(shares) >= _HIDDEN):.1%}", f"{np.mean(filled):.1%}")


def _small_print(detector: Detector) -> None:
    """Twelve lone phrases on a blank picture, in Pillow's font, whose capitals are 0.7 of its size."""
    rng, heights = random.Random(0), (6, 7, 8, 10, 14)
    measure.header("phrases hidden of 12, by their capitals' height", *map(str, heights))
    for width, height in ((640, 480), (1920, 1080), (4000, 3000), (1200, 12_000)):
        counts = []
        for capitals in heights:
            image, font = Image.new("L", (width, height), 255), ImageFont.load_default(capitals / 0.7)
            draw, places = ImageDraw.Draw(image), []
            for row in range(12):
                text = rng.choice(["Account 4471 9920", "J. Whitfield", "PIN 8302", "meet at the north gate"])
                at = rng.randrange(width - 250), row * height // 12 + 5
                draw.text(at, text, 0, font)
                left, top, right, bottom = map(int, draw.textbbox(at, text, font))
                places.append(np.s_[top:bottom, left:right])
            mask, ink = detector.detect(image).mask(), np.asarray(image) < 160
            counts.append(sum(bool(mask[place][ink[place]].mean() > 0.98) for place in places))
        measure.row(f"{width}x{height}", *counts)


def main(_: list[str]) -> None:
    detector = Detector(measure.MODEL.value)
    measure.header("set", "labelled boxes", "hidden", "area filled")
    for name in SETS.value:
        if name == "small":
            _small_print(detector)
        else:
            _labelled(detector, name)


if __name__ == "__main__":
    app.run(main)
