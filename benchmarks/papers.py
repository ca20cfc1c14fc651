"""Experiments on `zhang`: the centroid filter, Figure 12's sweep, and our post-processing on the author's maps."""

import time
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from absl import app, flags

from benchmarks import measure
from fcn_text import images, machine, manifest
from fcn_text.client import pipelines
from fcn_text.client.detections import Detections
from fcn_text.client.pipelines import blocks, zhang
from fcn_text.client.pipelines.base import Maps, Request, Run
from fcn_text.client.pipelines.zhang.parameters import Parameters
from fcn_text.data import public
from fcn_text.data.formats import Labelled
from fcn_text.data.labels import Shape, shapes_of
from fcn_text.evaluation import protocols, scores
from fcn_text.geometry import Array

AUTHOR_MAPS = flags.DEFINE_string("author_maps", None, "a folder with a SET.zip of the author's maps for each set")
COUNT = flags.DEFINE_integer("count", None, "how many pictures of each set; by default, all")
flags.set_default(measure.MODEL, "zhang")

PROTOCOLS = {"msra-td500": "td500", "icdar2015": "iou", "icdar2013": "deteval"}
SWEEP = [{}, *({"t1": t1} for t1 in (0.001, 0.01, 0.02)), *({"t2": t2} for t2 in (2.0, 5.0))]


@dataclass(frozen=True)
class Mapped:
    labelled: Labelled
    maps: list[Array]


class Clock:
    """A backend that counts its own seconds."""

    def __init__(self, run: Run) -> None:
        self._run, self.seconds = run, 0.0

    def __call__(self, network: str, batch: Array) -> Maps:
        start = time.perf_counter()
        maps = self._run(network, batch)
        self.seconds += time.perf_counter() - start
        return maps


def _test_set(name: str) -> list[Labelled]:
    return public.read_public(name, Path(measure.DATA.value), measure.folder(name).name).pictures[: COUNT.value]


def _bare(parameters: Parameters) -> Parameters:
    """Section 3 with none of our additions: no cores, and the same chance for every line."""
    return replace(
        parameters,
        core_threshold=1,
        least_salience=0,
        evidence=dict.fromkeys(parameters.evidence, 0),
        threshold=dict.fromkeys(manifest.LEVELS, 0),
    )


def _unfiltered(_: str, batch: Array) -> Maps:
    """In place of the centroid network: every candidate holds a straight row of sure centroids."""
    chances = np.zeros((*batch.shape[:3], 1), np.float32)
    chances[:, batch.shape[1] // 2, 4::16] = 1
    return {"centroid": chances}


def _row(title: str, name: str, mapped: list[Mapped], run: Run, parameters: Parameters) -> None:
    level, matches = public.SETS[name].level, []
    for one in mapped:
        picture = images.read(one.labelled.path)
        candidates = zhang.from_maps(picture, one.maps, run, parameters, Request(level))
        found = Detections(picture, candidates, parameters.threshold[level])
        matches.append(protocols.match(one.labelled.shapes, shapes_of(found), PROTOCOLS[name]))
    score = scores.total(matches)
    measure.row(title, score.precision, score.recall, score.f)


def centroid_filter(run: Run, parameters: Parameters) -> list[Mapped]:
    """Times the whole pipeline on the way, and returns the maps."""
    clock, start, mapped = Clock(run), time.perf_counter(), []
    for labelled in _test_set("msra-td500"):
        picture = images.read(labelled.path)
        mapped.append(
            Mapped(labelled, [blocks.salient_map(picture, clock, side, Request("line")) for side in parameters.scales])
        )
    measure.header("MSRA-TD500 (td500)", "precision", "recall", "F")
    _row("as shipped", "msra-td500", mapped, clock, parameters)
    seconds = time.perf_counter() - start
    _row("as shipped, without the centroid filter", "msra-td500", mapped, _unfiltered, parameters)
    _row("section 3 alone", "msra-td500", mapped, run, _bare(parameters))
    _row("section 3 alone, without the centroid filter", "msra-td500", mapped, _unfiltered, _bare(parameters))
    measure.header("seconds a picture, as shipped", "outside the networks")
    measure.row(seconds / len(mapped), (seconds - clock.seconds) / len(mapped))
    return mapped


def sweep(mapped: list[Mapped], parameters: Parameters) -> None:
    matches: list[list[protocols.Match]] = [[] for _ in SWEEP]
    for one in mapped:
        picture = images.read(one.labelled.path)
        grey = cv2.cvtColor(zhang.detail(picture, one.maps), cv2.COLOR_RGB2GRAY)
        step = np.array([picture.width, picture.height]) / grey.shape[::-1]
        for own, change in zip(matches, SWEEP, strict=True):
            changed = replace(parameters, **change)  # type: ignore[arg-type]
            quads = [zhang.line_candidates(grey, salient, changed, Request("line"), step) for salient in one.maps]
            own.append(
                protocols.match(one.labelled.shapes, [Shape(quad) for quad in np.concatenate(quads) * step], "td500")
            )
    measure.header("change", "recall (td500)", "candidates a picture")
    for own, change in zip(matches, SWEEP, strict=True):
        score = scores.total(own)
        title = ", ".join(f"{name} = {value}" for name, value in change.items()) or "none"
        measure.row(title, score.recall, round(score.detections / score.images))


def authors_maps(folder: Path, run: Run, parameters: Parameters) -> None:
    def read(archive: zipfile.ZipFile, labelled: Labelled) -> Mapped:
        files = (archive.read(f"multiscale/{labelled.path.stem}_{number}.jpg") for number in (1, 2, 3))
        return Mapped(labelled, [images.read(file).pixels()[..., 0] / np.float32(255) for file in files])

    measure.header("on the author's maps", "precision", "recall", "F")
    for name, protocol in PROTOCOLS.items():
        with zipfile.ZipFile(folder / f"{name}.zip") as archive:
            _row(f"{name} ({protocol})", name, [read(archive, one) for one in _test_set(name)], run, parameters)


def main(_: list[str]) -> None:
    machine.import_tensorflow("this benchmark")
    from fcn_text.client.backends.tensorflow import TensorFlow

    model = manifest.load(measure.MODEL.value)
    run, parameters = TensorFlow(model, machine.cores()).run, pipelines.configure(model)[1]
    sweep(centroid_filter(run, parameters), parameters)
    if AUTHOR_MAPS.value:
        authors_maps(Path(AUTHOR_MAPS.value), run, parameters)


if __name__ == "__main__":
    app.run(main)
