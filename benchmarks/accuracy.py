"""The `fast` model card's figures: each test set, int8 against float, turned pictures, and redaction."""

import math
import random

import cv2
import numpy as np
from absl import app

from benchmarks import measure
from fcn_text import Detections, Detector, detect_with, geometry, machine, manifest, resample
from fcn_text.data.labels import Shape, shapes_of
from fcn_text.geometry import Array

_RUNS = (
    ("msra-td500", "line", "auto", ("iou", "td500")),
    ("icdar2015", "word", "auto", ("iou",)),
    ("icdar2015", "word", 1280, ("iou",)),
    ("icdar2013", "word", "auto", ("deteval",)),
    ("total-text", "word", "auto", ("iou",)),
    ("sroie", "line", "auto", ("iou",)),
)


def _turned(pixels: Array, labels: list[Shape], angle: float) -> tuple[Array, list[Shape]]:
    """On a black canvas that holds the whole picture."""
    axes, size = geometry.frame(angle).T, np.array(pixels.shape[1::-1])
    width, height = np.ceil(abs(axes) @ size).astype(int).tolist()
    matrix = np.c_[axes, (np.array([width, height]) - axes @ size) / 2]
    return resample.warp(pixels, matrix, width, height, (0, 0, 0)), [shape.moved(matrix) for shape in labels]


def _right_way_up(examples: measure.Examples, results: list[Detections]) -> str:
    """Of the wide lines that a box matches, the share whose box reads within 45 degrees of the label."""
    right = []
    for (_, labels), found in zip(examples, results, strict=True):
        wide = [shape.points for shape in labels if shape.oriented]
        for (i, j), area in geometry.overlaps(wide, found.quads).items():
            if 3 * area > geometry.signed_area(wide[i]) + geometry.signed_area(found.quads[j]):
                right.append(math.cos(geometry.angles(wide[i]) - math.radians(found.angles[j])) > math.sqrt(0.5))
    return f"{np.mean(right):.1%} of {len(right)} wide lines are the right way up"


def _redacted(examples: measure.Examples, results: list[Detections]) -> str:
    shares, filled = [], []
    for (_, labels), found in zip(examples, results, strict=True):
        mask = found.mask()
        filled.append(mask.mean())
        for shape in labels:
            if not shape.ignore:
                inside = cv2.fillPoly(np.zeros(mask.shape, np.uint8), [np.rint(shape.points).astype(np.int32)], 1)
                shares.append(mask[inside > 0].mean())
    covered = np.mean(np.array(shares) >= 0.9)
    return f"redaction hides nine tenths or more of {covered:.1%} of boxes, in {np.mean(filled):.1%} of the area"


def main(_: list[str]) -> None:
    notes = []

    def report(name: str, examples: measure.Examples, results: list[Detections], protocol: str = "iou") -> None:
        score = measure.score(examples, map(shapes_of, results), protocol)
        measure.row(name, protocol, score.precision, score.recall, score.f)

    def detected(examples: measure.Examples, **settings: object) -> list[Detections]:
        return list(Detector(measure.MODEL.value, **settings).detect_many(pixels for pixels, _ in examples))  # type: ignore[arg-type]

    measure.header("test set", "protocol", "precision", "recall", "F")
    for name, level, size, protocols in _RUNS:
        examples = measure.decoded(name)
        results = detected(examples, level=level, size=size)
        for protocol in protocols:
            report(f"{name}, {level}s" + f", size {size}" * (size != "auto"), examples, results, protocol)
        if name in ("msra-td500", "icdar2015") and size == "auto":
            notes.append(f"{name}: {_redacted(examples, results if level == 'line' else detected(examples))}")
        if name == "sroie":
            notes.append(f"{name}: {_right_way_up(examples, results)}")
    for kind in measure.RENDERED_SIZES:
        examples = measure.rendered(kind)
        report(f"rendered: {kind}", examples, detected(examples))
    photos, rng = measure.decoded("msra-td500"), random.Random(0)
    examples = [_turned(*example, rng.uniform(-math.pi, math.pi)) for example in photos]
    report("msra-td500, turned at random", examples, results := detected(examples))
    notes.append(f"msra-td500, turned: {_right_way_up(examples, results)}")
    machine.import_tensorflow("the float model")
    from fcn_text.client.backends.tensorflow import TensorFlow

    run = TensorFlow(model := manifest.load(measure.MODEL.value), machine.cores(), "float32").run
    report("msra-td500, in float32", photos, [detect_with(run, model, pixels) for pixels, _ in photos])
    print("", *notes, sep="\n")


if __name__ == "__main__":
    app.run(main)
