"""Reading order, on the boxes that a model finds: documents, rendered columns and receipts."""

import itertools
import random
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from absl import app, flags
from PIL import Image, ImageDraw, ImageFont

from benchmarks import measure
from fcn_text import Detector, geometry, images
from fcn_text.data import public
from fcn_text.data.formats import Labelled, read_folder
from fcn_text.geometry import Array

SPLIT = flags.DEFINE_enum("split", "validation", ["train", "validation"], "which pages and receipts to read")
COUNT = flags.DEFINE_integer("count", None, "how many pictures of each set; by default, all")

# A picture, its lines, and each pair of them that is read one after the other.
Page = tuple[Array, list[Array], list[tuple[int, int]]]
_WORDS = (
    "the of and a in to is was harbour lights along quay market street opening hours daily platform figures".split()
)


def _document(picture: Labelled) -> Page:
    """The words are listed in the document's order, so a line's place is that of its words."""
    lines, words = ([one.points for one in picture.levels[level] if not one.ignore] for level in ("line", "word"))
    own: dict[int, list[int]] = {}
    for (line, word), area in geometry.overlaps(lines, words).items():
        if area > 0.7 * geometry.signed_area(words[word]):
            own.setdefault(line, []).append(word)
    order = sorted(own, key=lambda line: float(np.median(own[line])))
    return images.read(picture.path).pixels(), lines, list(itertools.pairwise(order))


def _receipt(picture: Labelled) -> Page:
    """Its labels are in no dependable order, so the pairs are each line and the next to its right in the same row."""
    lines = [one.points for one in picture.shapes]
    left, top, _, bottom = geometry.bounds(lines).T
    middles, pairs = (top + bottom) / 2, []
    for index in range(len(lines)):
        row = np.flatnonzero((abs(middles - middles[index]) < 0.4 * (bottom - top)[index]) & (left > left[index]))
        pairs += [(index, int(row[left[row].argmin()]))] if len(row) else []
    return images.read(picture.path).pixels(), lines, pairs


def _rendered(rng: random.Random, columns: int) -> Page:
    """An A4 page at 150 dpi: a centred title, columns of ragged paragraphs, and a page number."""
    image, em = Image.new("RGB", (1240, 1754), "white"), rng.randint(16, 24)
    draw, lines = ImageDraw.Draw(image), []

    def put(x: float, y: float, text: str, size: int, anchor: str = "la") -> None:
        font = ImageFont.load_default(size)
        draw.text((x, y), text, "black", font, anchor)
        left, top, right, bottom = draw.textbbox((x, y), text, font, anchor)
        lines.append(geometry.box_quad(left - 2, top - 2, right + 2, bottom + 2))

    put(620, 80, " ".join(rng.choices(_WORDS, k=rng.randint(3, 7))).title(), 2 * em, "ma")
    gutter, leading = rng.uniform(1.2, 3) * em, rng.uniform(1.2, 1.6) * em
    width = (1060 - gutter * (columns - 1)) / columns
    for column in range(columns):
        y, end = 190.0, 1600 if column < columns - 1 else rng.uniform(600, 1600)
        while y < end:
            paragraph = " ".join(rng.choices(_WORDS, k=rng.randint(15, 90))).capitalize()
            for text in textwrap.wrap(paragraph, int(width / (0.5 * em)))[: int((end - y) / leading) + 1]:
                put(90 + column * (width + gutter), y, text, em)
                y += leading
            y += rng.choice([0, 0.5, 1]) * leading
    put(620, 1690, f"Page {rng.randint(1, 99)}", em, "ma")
    return np.asarray(image), lines, list(itertools.pairwise(range(len(lines))))


def _places(lines: list[Array], found: Array) -> dict[int, int]:
    """Where each line that was found, at IoU above 0.5, comes among those."""
    matched = {
        box: line
        for (line, box), area in geometry.overlaps(lines, found).items()
        if 3 * area > geometry.signed_area(lines[line]) + geometry.signed_area(found[box])
    }
    return {matched[box]: place for place, box in enumerate(sorted(matched))}


def _row(title: str, detector: Detector, pages: Iterable[Page]) -> None:
    steps = []
    for pixels, lines, pairs in itertools.islice(pages, COUNT.value):
        places = _places(lines, detector.detect(pixels).quads)
        steps += [places[second] - places[first] for first, second in pairs if first in places and second in places]
    measure.row(title, len(steps), float(np.mean(np.greater(steps, 0))), float(np.mean(np.equal(steps, 1))))


def _columns(count: int) -> Iterator[Page]:
    rng = random.Random(f"{SPLIT.value} {count}")
    return (_rendered(rng, count) for _ in range(15))


def main(_: list[str]) -> None:
    detector = Detector(measure.MODEL.value, level="line")
    measure.header("pages", "pairs", "in the right order", "and with nothing between")
    for name in ("pdf-pages", "web-pages"):
        _row(name, detector, map(_document, read_folder(measure.folder(name, SPLIT.value)).pictures))
    for count in (2, 3):
        _row(f"{count} rendered columns", detector, _columns(count))
    parts = public.hold_out(public.read_public("sroie", Path(measure.DATA.value), "train"))
    _row("SROIE, within rows", detector, map(_receipt, parts[SPLIT.value == "validation"].pictures))


if __name__ == "__main__":
    app.run(main)
