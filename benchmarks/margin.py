"""Which margin around a crop Tesseract reads best, on validation pictures. Needs the `tesseract` command."""

import difflib
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from absl import app

from benchmarks import measure
from fcn_text import Detector, Level, geometry, images
from fcn_text.geometry import Array


def _read(crops: list[Array]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{number}.png") for number in range(len(crops))]
        for path, crop in zip(paths, crops, strict=True):
            path.write_bytes(images.encode(crop, ".png"))
        Path(scratch, "list").write_text("\n".join(map(str, paths)))
        command, alone = ["tesseract", f"{scratch}/list", "-", "--psm", "7"], os.environ | {"OMP_THREAD_LIMIT": "1"}
        return subprocess.run(command, capture_output=True, text=True, env=alone, check=True).stdout.split("\f")


def main(_: list[str]) -> None:
    margins = (0, 0.05, 0.1, 0.15, 0.2, 0.3)
    measure.header("likeness of the text read, at margin", *map(str, margins))
    sets: list[tuple[str, Level, int]] = [("sroie", "line", 10), ("icdar2013", "word", 24), ("total-text", "word", 60)]
    for name, level, count in sets:
        detector, texts = Detector(measure.MODEL.value, level=level), []
        crops: list[list[Array]] = [[] for _ in margins]
        for pixels, labels in measure.decoded(name, "validation")[:count]:
            found, legible = detector.detect(pixels), [shape for shape in labels if not shape.ignore]
            cut = [found.crops(margin) for margin in margins]
            for (i, j), area in geometry.overlaps([shape.points for shape in legible], found.quads).items():
                if 3 * area > geometry.signed_area(legible[i].points) + geometry.signed_area(found.quads[j]):
                    texts.append(legible[i].text.upper())
                    for own, some in zip(crops, cut, strict=True):
                        own.append(some[j])
        likeness = [
            np.mean(
                [
                    difflib.SequenceMatcher(None, text, read.strip().upper()).ratio()
                    for text, read in zip(texts, _read(own), strict=False)
                ]
            )
            for own in crops
        ]
        measure.row(f"{name}, {len(texts)} {level}s", *likeness)


if __name__ == "__main__":
    app.run(main)
