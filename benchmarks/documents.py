"""Words within lines on real pages, the memory of a long PDF, and the cost of a page with very many boxes."""

import random
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from absl import app, flags
from PIL import Image, ImageDraw, ImageFont

from benchmarks import measure
from fcn_text import Detector, geometry, images
from fcn_text.data import formats
from fcn_text.geometry import Array
from fcn_text.images import writing

PARTS = flags.DEFINE_list("parts", ["words", "pdf", "boxes"], "what to measure")
DETECT = [sys.executable, "-m", "fcn_text", "detect"]


def _most_overlapped(some: Any, others: Any, least_iou: float = 0) -> Array:
    """For each polygon, the index of the other that shares most with it, or -1."""
    best = np.full(len(some), -1)
    for (i, j), shared in sorted(geometry.overlaps(some, others).items(), key=lambda item: item[1]):
        if shared > least_iou * (geometry.signed_area(some[i]) + geometry.signed_area(others[j]) - shared):
            best[i] = j
    return best


def _words(_: Path) -> None:
    detector = Detector(measure.MODEL.value, words=True)
    measure.header("set", "labelled words", "found at IoU 0.5", "of those, in the right line", "in the right order")
    for name in ("pdf-pages", "web-pages"):
        found_count, right, ordered, labelled = 0, [], [], 0
        for page in formats.read_folder(measure.folder(name, "validation")).pictures:
            lines = [shape.points for shape in page.levels["line"]]
            words = [shape.points for shape in page.levels["word"] if not shape.ignore]
            found, true_lines = detector.detect(page.path), _most_overlapped(words, lines)
            members = found.words or []
            matches = _most_overlapped([one for own in members for one in own.polygons], words, 0.5)
            by_line = np.split(matches, np.cumsum([len(own) for own in members], dtype=int))
            for line, own in zip(_most_overlapped(found.polygons, lines), by_line, strict=False):
                right += (true_lines[own[own >= 0]] == line).tolist()
                ordered += (np.diff(own[own >= 0]) > 0).tolist()
            found_count, labelled = found_count + len(set(matches.tolist()) - {-1}), labelled + len(words)
        measure.row(name, labelled, found_count / labelled, float(np.mean(right)), float(np.mean(ordered)))


def _numbers(columns: int, rows: int) -> Image.Image:
    image, rng = Image.new("L", (columns * 80, rows * 24), 255), random.Random(0)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(14)
    for column, row in np.ndindex(columns, rows):
        draw.text((column * 80 + 10, row * 24 + 4), str(rng.randrange(10_000, 99_999)), 0, font)
    return image


def _pdf(scratch: Path) -> None:
    """Each page is a scan of its own, which a reader that caches would keep."""
    picture = images.read(_numbers(8, 36))
    picture.dpi = (100, 100)
    measure.header("pages of a scanned PDF, redacted", "seconds", "peak MB")
    for count in (50, 500):
        with (scratch / "scan.pdf").open("w+b") as file, writing.document(file, ".pdf") as add:
            for _ in range(count):
                add(picture.pixels(), picture)
        output, seconds, peak = measure.spawned([*DETECT, scratch / "scan.pdf", f"--redact={scratch / 'out'}"])
        measure.row(output.count("\n"), f"{seconds:.1f}", f"{peak:.0f}")


def _boxes(scratch: Path) -> None:
    measure.header("page of numbers", "outputs", "boxes", "seconds", "peak MB")
    for columns, rows in ((32, 63), (100, 200)):
        _numbers(columns, rows).save(page := scratch / f"{columns}.png")
        for kinds in ([], ["draw", "redact"], ["crops"]):
            output, seconds, peak = measure.spawned([*DETECT, page, *(f"--{one}={scratch / one}" for one in kinds)])
            size, outputs = f"{columns * 80}x{rows * 24}", ", ".join(["JSON", *kinds])
            measure.row(size, outputs, output.count('"quad"'), f"{seconds:.1f}", f"{peak:.0f}")


def main(_: list[str]) -> None:
    for part in PARTS.value:
        with tempfile.TemporaryDirectory() as scratch:
            {"words": _words, "pdf": _pdf, "boxes": _boxes}[part](Path(scratch))


if __name__ == "__main__":
    app.run(main)
