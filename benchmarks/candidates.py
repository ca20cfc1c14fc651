"""Zhang's Figure 12: the recall of line candidates on MSRA-TD500 as T1 and T2 vary, apart from any network of ours."""

import dataclasses
import time
import zipfile
from pathlib import Path

import cv2
import numpy as np
from absl import app, flags

from benchmarks import measure
from fcn_text import images
from fcn_text.client.pipelines import blocks, zhang
from fcn_text.client.pipelines.base import Request
from fcn_text.client.pipelines.zhang.parameters import Parameters
from fcn_text.data import public
from fcn_text.data.formats import Labelled
from fcn_text.data.labels import Shape
from fcn_text.geometry import Array

AUTHOR_MAPS = flags.DEFINE_string(
    "author_maps", None, "a zip of the author's maps of the test set; else, blurred masks"
)
COUNT = flags.DEFINE_integer("count", 200, "how many pictures")


def _blurred(labelled: Labelled, picture: images.Picture, side: int) -> Array:
    """What a good network would give: the boxes, soft at the edges."""
    mask = np.zeros(blocks.scaled(picture, side).shape[:2], np.float32)
    for shape in labelled.shapes:
        cv2.fillPoly(mask, [np.rint(shape.points * side / max(picture.width, picture.height)).astype(np.int32)], 1)
    return cv2.GaussianBlur(mask, (0, 0), 3)


def _published(labelled: Labelled, number: int) -> Array:
    with zipfile.ZipFile(str(AUTHOR_MAPS.value)) as archive:
        content = archive.read(f"multiscale/{labelled.path.stem}_{number}.jpg")
    return images.read(content).pixels()[..., 0] / np.float32(255)


def scenes() -> list[tuple[Array, list[Array], list[Shape], float]]:
    """Each picture's grey copy, its maps, its labels, and the size of a grey pixel."""
    split = measure.folder("msra-td500", "test" if AUTHOR_MAPS.value else "train").name
    made = []
    for labelled in public.read_public("msra-td500", Path(measure.DATA.value), split).pictures[: COUNT.value]:
        picture = images.read(labelled.path)
        grey = cv2.cvtColor(zhang.detail(picture, list(Parameters.scales)), cv2.COLOR_RGB2GRAY)
        scales = enumerate(Parameters.scales, 1)
        maps = [
            _published(labelled, n) if AUTHOR_MAPS.value else _blurred(labelled, picture, side) for n, side in scales
        ]
        made.append((grey, maps, labelled.shapes, picture.width / grey.shape[1]))
    return made


def sweep(made: list[tuple[Array, list[Array], list[Shape], float]], changes: list[dict[str, float]]) -> None:
    measure.header("change", "recall (td500)", "candidates a picture", "ms a picture")
    for change in changes:
        parameters, start = dataclasses.replace(Parameters(), **change), time.perf_counter()  # type: ignore[arg-type]
        found = [
            [
                Shape(quad * step)
                for one in maps
                for quad in zhang.line_candidates(grey, one, parameters, Request("line"), np.ones(2))
            ]
            for grey, maps, _, step in made
        ]
        milliseconds = 1000 * (time.perf_counter() - start) / len(made)
        recall = measure.score([(grey, labels) for grey, _, labels, _ in made], found, "td500").recall
        name = ", ".join(f"{key} = {value}" for key, value in change.items()) or "none"
        measure.row(name, recall, round(sum(map(len, found)) / len(made)), round(milliseconds))


def main(_: list[str]) -> None:
    sweep(scenes(), [{}, *({"t1": t1} for t1 in (0.001, 0.01, 0.02)), *({"t2": t2} for t2 in (2.0, 5.0))])


if __name__ == "__main__":
    app.run(main)
