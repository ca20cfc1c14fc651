"""The three ways in which the field matches detections to labels. `docs/labels.md` states each."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fcn_text import geometry
from fcn_text.data.labels import Shape
from fcn_text.geometry import Array

# Labels, the detections that match them, and the credit that each of those earns.
_Pairings = Iterator[tuple[list[int], list[int], float]]


@dataclass(frozen=True)
class Match:
    """One picture's scored labels and detections, without the don't-cares, and the credit of each."""

    truths: list[Shape]
    found: list[Shape]
    recalled: Array
    precise: Array
    recalled_at: Array  # For each label, the least score among the detections that it needed.


def _area(polygon: Array) -> float:
    return abs(geometry.signed_area(polygon))


def _one_to_one(pairs: Iterator[tuple[int, int]]) -> _Pairings:
    truths, found = set(), set()
    for i, j in pairs:
        if i not in truths and j not in found:
            truths.add(i)
            found.add(j)
            yield [i], [j], 1.0


def _over_half(shared: float, a: Array, b: Array) -> bool:
    return shared > 0.5 * (_area(a) + _area(b) - shared)


def _iou(truths: list[Array], found: list[Array]) -> _Pairings:
    shared = geometry.overlaps(truths, found)
    return _one_to_one((i, j) for (i, j), area in shared.items() if _over_half(area, truths[i], found[j]))


def _td500(truths: list[Array], found: list[Array]) -> _Pairings:
    def unturned(polygons: list[Array]) -> tuple[list[Array], list[float]]:
        fits = [geometry.fit_rectangle(polygon) for polygon in polygons]
        return [geometry.rectangles(centre, (long, short), 0) for centre, long, short, _ in fits], [
            fit[3] for fit in fits
        ]

    (truths, truth_angles), (found, found_angles) = unturned(truths), unturned(found)
    return _one_to_one(
        (i, j)
        for (i, j), area in geometry.overlaps(truths, found).items()
        if _over_half(area, truths[i], found[j]) and abs(geometry.wrap(truth_angles[i] - found_angles[j])) < math.pi / 8
    )


def _deteval(truths: list[Array], found: list[Array]) -> _Pairings:
    by_truth: list[dict[int, tuple[float, float]]] = [{} for _ in truths]
    by_found: list[dict[int, tuple[float, float]]] = [{} for _ in found]
    for (i, j), area in geometry.overlaps(truths, found).items():
        by_truth[i][j] = by_found[j][i] = area / _area(truths[i]), area / _area(found[j])
    free_truths, free_found = set(range(len(truths))), set(range(len(found)))

    def paired(some: list[int], others: list[int], credit: float) -> tuple[list[int], list[int], float]:
        free_truths.difference_update(some)
        free_found.difference_update(others)
        return some, others, credit

    for i, shares in enumerate(by_truth):
        for j, (recall, precision) in shares.items():
            if len(shares) == len(by_found[j]) == 1 and recall >= 0.8 and precision >= 0.4:
                yield paired([i], [j], 1.0)
    for i in sorted(free_truths):
        parts = [j for j, (_, precision) in by_truth[i].items() if j in free_found and precision >= 0.4]
        if len(by_truth[i]) > 1 and sum(by_truth[i][j][0] for j in parts) >= 0.8:
            yield paired([i], parts, 0.8 if len(parts) > 1 else 1.0)
    for j in sorted(free_found):
        parts = [i for i, (recall, _) in by_found[j].items() if i in free_truths and recall >= 0.8]
        if len(by_found[j]) > 1 and sum(by_found[j][i][1] for i in parts) >= 0.4:
            yield paired(parts, [j], 1.0)


@dataclass(frozen=True)
class Protocol:
    pair: Callable[[list[Array], list[Array]], _Pairings]
    ignored_share: float = 0.5  # A detection with more than this inside one don't-care is dropped.
    outline: Callable[[Array], Array] = np.asarray


PROTOCOLS = {
    "iou": Protocol(_iou),
    "td500": Protocol(_td500),
    "deteval": Protocol(_deteval, 0.4, geometry.bounding_quad),
}


def match(labels: list[Shape], detections: list[Shape], protocol: str) -> Match:
    rules = PROTOCOLS[protocol]
    truths = [shape for shape in labels if not shape.ignore]
    outlines = [rules.outline(shape.points) for shape in detections]
    ignored = [rules.outline(shape.points) for shape in labels if shape.ignore]
    dropped = {
        j
        for (_, j), area in geometry.overlaps(ignored, outlines).items()
        if area > rules.ignored_share * _area(outlines[j])
    }
    kept = [j for j in range(len(detections)) if j not in dropped]
    found = [detections[j] for j in kept]
    recalled, precise, recalled_at = np.zeros(len(truths)), np.zeros(len(found)), np.zeros(len(truths))
    for some, others, credit in rules.pair(
        [rules.outline(shape.points) for shape in truths], [outlines[j] for j in kept]
    ):
        recalled[some] = precise[others] = credit
        recalled_at[some] = min(found[j].score for j in others)
    return Match(truths, found, recalled, precise, recalled_at)
