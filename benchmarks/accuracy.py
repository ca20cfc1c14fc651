"""A model card's figures: F on each test set, and on photos turned to random angles."""

import math
import random

import numpy as np
from absl import app, flags

from benchmarks import exported, measure
from fcn_text import Detections, Detector, Level, detect_with, geometry, resample
from fcn_text.data import public
from fcn_text.data.labels import Shape, shapes_of
from fcn_text.evaluation import scores
from fcn_text.geometry import Array

_TESTED = [name for name in public.SETS if name != "mtwi"]
SETS = flags.DEFINE_list("sets", [*_TESTED, "turned"], "public sets; turned is MSRA-TD500 at random angles")
SPLIT = flags.DEFINE_enum("split", "test", ["test", "validation"], "choose on validation alone")
ONNX = flags.DEFINE_bool("onnx", False, "run the model's ONNX export in ONNX Runtime")


def _turned(pixels: Array, labels: list[Shape], angle: float) -> tuple[Array, list[Shape]]:
    """On a black canvas that holds the whole picture."""
    axes, size = geometry.frame(angle).T, np.array(pixels.shape[1::-1])
    width, height = np.ceil(abs(axes) @ size).astype(int).tolist()
    matrix = np.c_[axes, (np.array([width, height]) - axes @ size) / 2]
    return resample.warp(pixels, matrix, width, height, (0, 0, 0)), [shape.moved(matrix) for shape in labels]


def _right_way_up(examples: measure.Examples, results: list[Detections]) -> str:
    """Of the wide labels that a box matches, the share whose box reads within 45 degrees of the label."""
    right = []
    for (_, labels), found in zip(examples, results, strict=True):
        wide = [shape.points for shape in labels if shape.oriented and len(shape.points) == 4]
        for (i, j), area in geometry.overlaps(wide, found.quads).items():
            if 3 * area > geometry.signed_area(wide[i]) + geometry.signed_area(found.quads[j]):
                right.append(math.cos(geometry.angles(wide[i]) - math.radians(found.angles[j])) > math.sqrt(0.5))
    return f"{np.mean(right):.1%} of {len(right)}"


def _examples(name: str) -> measure.Examples:
    if name != "turned":
        return measure.decoded(name, SPLIT.value)
    rng = random.Random(0)
    return [_turned(*example, rng.uniform(-math.pi, math.pi)) for example in _examples("msra-td500")]


def _detected(examples: measure.Examples, level: Level) -> list[Detections]:
    if ONNX.value:
        run, model = exported.onnx(measure.MODEL.value)
        return [detect_with(run, model, pixels, level=level) for pixels, _ in examples]
    return list(Detector(measure.MODEL.value, level=level).detect_many(pixels for pixels, _ in examples))


def main(_: list[str]) -> None:
    measure.header(SPLIT.value, "level", "protocol", "precision", "recall", "F", "its deviation", "the right way up")
    for name in SETS.value:
        examples, protocol = _examples(name), measure.PROTOCOLS.get(name, "iou")
        level = public.SETS[name].level if name in public.SETS else "line"
        results = _detected(examples, "word" if level == "word" else "line")
        matches = measure.matches(examples, map(shapes_of, results), protocol)
        score = scores.total(matches)
        figures = score.precision, score.recall, score.f, measure.deviation(matches)
        measure.row(name, level, protocol, *figures, _right_way_up(examples, results))


if __name__ == "__main__":
    app.run(main)
