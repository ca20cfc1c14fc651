"""Scores a model on held-out pictures, through the same pipeline that users run, and fits its thresholds there."""

from dataclasses import dataclass

import numpy as np

from fcn_text.client.detector import detect_with
from fcn_text.client.pipelines.base import Run
from fcn_text.data.labels import shapes_of
from fcn_text.evaluation import protocols, scores
from fcn_text.geometry import Array
from fcn_text.manifest import Manifest
from fcn_text.training.sources import Sets

_THRESHOLDS = np.round(np.arange(0.2, 0.955, 0.01), 2)
_SHOWN = 2
_NOISE = 0.02  # In F, on the few pictures that a user holds out.


@dataclass(frozen=True)
class Outcome:
    f: float  # The sets' weighted mean, at the thresholds.
    by_set: dict[str, float]
    thresholds: dict[str, float]
    pictures: list[Array]
    unfitted: float  # F at the thresholds that the model has.


def validate(model: Manifest, run: Run, sets: Sets, most: int | None = None, stay: bool = False) -> Outcome:
    """Uses the first `most` pictures of each set. To `stay` is to move the model's thresholds no more than needed."""
    curves, pictures = [], []
    for folder, _ in sets:
        matches = []
        for number, labelled in enumerate(folder.pictures[:most]):
            found = detect_with(run, model, labelled.path, level=folder.level, threshold=_THRESHOLDS[0])
            matches.append(protocols.match(labelled.shapes, shapes_of(found), "iou"))
            if number < _SHOWN:
                pictures.append(found.at(0.5).draw())
        curves.append([scores.total(matches, threshold).f for threshold in _THRESHOLDS])
    table, weights = np.array(curves), np.array([weight for _, weight in sets])
    levels = np.array([folder.level for folder, _ in sets])
    chosen = {}
    for level in dict.fromkeys(levels.tolist()):
        mean = weights[levels == level] @ table[levels == level] / weights[levels == level].sum()
        # The middle of the plateau: on few pictures, the very peak is luck.
        plateau = np.flatnonzero(mean >= mean.max() - 0.005)
        chosen[level] = plateau[len(plateau) // 2]
        if stay:  # The model's own threshold was fitted on far more kinds of picture than these.
            near_best = np.flatnonzero(mean >= mean.max() - _NOISE)
            chosen[level] = near_best[abs(_THRESHOLDS[near_best] - model.parameters["threshold"][level]).argmin()]
    own = [float(curve[chosen[level]]) for curve, level in zip(table, levels, strict=True)]
    by_set = {
        "/".join(folder.path.resolve().parts[-2:]).removesuffix("/train"): f
        for (folder, _), f in zip(sets, own, strict=True)
    }
    thresholds = {level: float(_THRESHOLDS[index]) for level, index in chosen.items()}
    usual = [abs(_THRESHOLDS - model.parameters["threshold"][level]).argmin() for level in levels]
    unfitted = float(np.average(table[np.arange(len(sets)), usual], weights=weights))
    return Outcome(float(np.average(own, weights=weights)), by_set, thresholds, pictures, unfitted)
