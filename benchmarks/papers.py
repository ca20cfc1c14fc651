"""`zhang`'s figures and experiments, and the fit of our addition to it."""

import itertools
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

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

Change = dict[str, Any]  # New values for some parameters.
PROTOCOLS = {"msra-td500": "td500", "icdar2015": "iou", "icdar2013": "deteval"}
SWEEP: list[Change] = [{}, *({"t1": t1} for t1 in (0.001, 0.01, 0.02)), *({"t2": t2} for t2 in (2.0, 5.0))]
BARE = {"core_threshold": 1, "least_salience": 0}  # Section 3 alone.
GRID = [{"core_threshold": a, "least_salience": b} for a, b in itertools.product((1, 0.5), (0, 0.5, 0.6, 0.7))]
_FITTED_ON = 50  # About this many validation pictures of a set, at most.

PARTS = flags.DEFINE_list("parts", ["figures", "filter", "sweep"], "tables from our own maps; or fit, on validation")
SETS = flags.DEFINE_list("sets", list(PROTOCOLS), "the test sets of the figures and of the author's maps")
MAPS = flags.DEFINE_string("maps", "runs/salient-maps", "where this model's maps are kept between tables and runs")
AUTHOR_MAPS = flags.DEFINE_string("author_maps", None, "a folder with a SET.zip of the author's maps for each set")
EVERY = flags.DEFINE_integer("every", 1, "take one picture in this many")
flags.set_default(measure.MODEL, "zhang")

Mapper = Callable[[str, Labelled], list[Array]]  # A set's name and one of its pictures, to its salient maps.


def _own_maps(run: Run, parameters: Parameters, name: str, labelled: Labelled) -> list[Array]:
    file = Path(
        MAPS.value, Path(measure.MODEL.value).name, name, labelled.path.parent.name, f"{labelled.path.stem}.npz"
    )
    if not file.exists():
        picture = images.read(labelled.path)
        maps = [blocks.salient_map(picture, run, side, Request("line")) for side in parameters.scales]
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(unfinished := file.with_suffix(".part.npz"), *maps)
        unfinished.replace(file)
    with np.load(file) as stored:
        return list(stored.values())


def _author_maps(name: str, labelled: Labelled) -> list[Array]:
    with zipfile.ZipFile(Path(AUTHOR_MAPS.value or "", f"{name}.zip")) as archive:
        files = [archive.read(f"multiscale/{labelled.path.stem}_{number}.jpg") for number in (1, 2, 3)]
    return [images.read(file).pixels()[..., 0] / np.float32(255) for file in files]


def _mapped(
    name: str, mapper: Mapper, split: str = "test"
) -> Iterator[tuple[images.Picture, list[Array], list[Shape]]]:
    folder = public.read_public(name, Path(measure.DATA.value), measure.folder(name, split).name)
    pictures = folder.pictures if split == "test" else public.hold_out(folder)[1].pictures
    for labelled in pictures[:: EVERY.value if split == "test" else max(len(pictures) // _FITTED_ON, 1)]:
        yield images.read(labelled.path), mapper(name, labelled), labelled.shapes


def _unfiltered(_: str, batch: Array) -> Maps:
    """In place of the centroid network: every candidate holds a straight row of sure centroids."""
    probabilities = np.zeros((*batch.shape[:3], 1), np.float32)
    probabilities[:, batch.shape[1] // 2, 4::16] = 1
    return {"centroid": probabilities}


def _remembering(run: Run) -> Run:
    """Runs each strip once, however many variants of the pipeline ask for it."""
    known: dict[bytes, Array] = {}

    def remembering(network: str, batch: Array) -> Maps:
        if new := {strip.tobytes(): strip for strip in batch if strip.tobytes() not in known}:
            known.update(zip(new, run(network, np.stack(list(new.values())))["centroid"], strict=True))
        return {"centroid": np.stack([known[strip.tobytes()] for strip in batch])}

    return remembering


def table(
    title: str,
    names: list[str],
    changes: list[Change],
    mapper: Mapper,
    run: Run,
    usual: Parameters,
    split: str = "test",
) -> None:
    """A row for each set and each change of the parameters."""
    measure.header(title, "change", "precision", "recall", "F", "deviation")
    for name in names:
        level = public.SETS[name].level
        matches: list[list[protocols.Match]] = [[] for _ in changes]
        for picture, maps, labels in _mapped(name, mapper, split):
            once = _remembering(run)
            for own, change in zip(matches, changes, strict=True):
                candidates = zhang.from_maps(picture, maps, once, replace(usual, **change), Request(level))
                found = Detections(picture, candidates, usual.threshold[level])
                own.append(protocols.match(labels, shapes_of(found), PROTOCOLS[name]))
        for own, change in zip(matches, changes, strict=True):
            score = scores.total(own)
            figures = score.precision, score.recall, score.f, measure.deviation(own)
            measure.row(f"{name} ({PROTOCOLS[name]})", _described(change), *figures)


def _described(change: Change) -> str:
    return ", ".join(f"{name} = {value}" for name, value in change.items()) or "none"


def sweep(mapper: Mapper, parameters: Parameters) -> None:
    matches: list[list[protocols.Match]] = [[] for _ in SWEEP]
    for picture, maps, labels in _mapped("msra-td500", mapper):
        pixels = zhang.detail(picture, maps)
        step = np.array([picture.width, picture.height]) / pixels.shape[1::-1]
        for own, change in zip(matches, SWEEP, strict=True):
            changed = replace(parameters, **change)
            quads = zhang.pooled_candidates(pixels, step, maps, changed, Request("line")) * step
            own.append(protocols.match(labels, [Shape(quad) for quad in quads], "td500"))
    measure.header("change", "recall (td500)", "candidates a picture")
    for own, change in zip(matches, SWEEP, strict=True):
        score = scores.total(own)
        measure.row(_described(change), score.recall, round(score.detections / score.images))


def main(_: list[str]) -> None:
    machine.import_tensorflow("this benchmark")
    from fcn_text.client.backends.tensorflow import TensorFlow

    model = manifest.load(measure.MODEL.value)
    run, parameters = TensorFlow(model, machine.cores()).run, pipelines.configure(model)[1]
    ours = partial(_own_maps, run, parameters)
    if "fit" in PARTS.value:
        table("validation", SETS.value, GRID, ours, run, parameters, "train")
    if "figures" in PARTS.value:
        table("test", SETS.value, [{}, BARE], ours, run, parameters)
    if "filter" in PARTS.value:
        table("without the centroid filter", ["msra-td500"], [{}, BARE], ours, _unfiltered, parameters)
    if "sweep" in PARTS.value:
        sweep(ours, parameters)
    if AUTHOR_MAPS.value:
        table("on the author's maps", SETS.value, [{}, BARE], _author_maps, run, parameters)


if __name__ == "__main__":
    app.run(main)
