"""Section 3.3: character centroids, the two criteria on them (eq. 6-8), and suppression."""

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np

from fcn_text import geometry, resample
from fcn_text.client.pipelines.base import BATCH, Run
from fcn_text.client.pipelines.zhang.parameters import Parameters
from fcn_text.geometry import Array

STRIP_HEIGHT = 32
_LONGEST_STRIP = 2048
_WIDTH_STEP = 64


@dataclass(frozen=True)
class Line:
    quad: Array
    along: Array  # Its centroids, as rising shares of its length.
    scores: Array  # One for each centroid.


def centroid_maps(pixels: Array, quads: Array, run: Run) -> list[Array]:
    """Each candidate's (32, w) map. Strips of like width share a batch."""
    widths = [int(np.clip(STRIP_HEIGHT * width / height, 4, _LONGEST_STRIP)) for width, height in geometry.sizes(quads)]
    by_width = defaultdict(list)
    for index, width in enumerate(widths):
        by_width[-(-width // _WIDTH_STEP) * _WIDTH_STEP].append(index)
    maps: dict[int, Array] = {}
    for padded, indices in by_width.items():
        for start in range(0, len(indices), BATCH):
            chosen = indices[start : start + BATCH]
            strips = [resample.straighten(pixels, quads[i], widths[i], STRIP_HEIGHT) for i in chosen]
            batch = np.stack(
                [np.pad(strip, ((0, 0), (0, padded - strip.shape[1]), (0, 0)), "edge") for strip in strips]
            )
            maps.update(zip(chosen, run("centroid", batch)["centroid"][..., 0], strict=True))
    return [maps[index][:, :width] for index, width in enumerate(widths)]


def extreme_points(probabilities: Array, least: float) -> tuple[Array, Array]:
    """The (n, 2) local maxima of a map, from left to right, and their scores."""
    peaks = (probabilities >= cv2.dilate(probabilities, np.ones((9, 9), np.uint8))) & (probabilities > least)
    _, labels, _, points = cv2.connectedComponentsWithStats(peaks.view(np.uint8))  # A plateau is one point.
    scores = np.zeros(len(points))
    scores[labels[peaks].astype(int)] = probabilities[peaks]
    order = np.argsort(points[1:, 0]) + 1
    return points[order], scores[order]


def is_row(points: Array, parameters: Parameters) -> bool:
    """Whether there are enough centroids, and the angles between all pairs of them are small and steady (eq. 7-8)."""
    if len(points) < max(parameters.least_centroids, 2):
        return False
    first, second = np.triu_indices(len(points), 1)
    angles = geometry.wrap(np.arctan2(*(points[second] - points[first]).T[::-1]))
    return bool(abs(angles.mean()) < parameters.mean_angle and angles.std() < parameters.angle_deviation)


def suppress(quads: Array, strengths: Array, share: float) -> list[int]:
    """Which candidates stand, when each gives way to a stronger one that it overlaps."""
    areas = geometry.sizes(quads).prod(-1)
    kept: list[int] = []
    for index in np.argsort(-strengths, kind="stable").tolist():
        shared = geometry.overlaps(quads[[index]], quads[kept])
        if all(area <= share * min(areas[index], areas[kept[other]]) for (_, other), area in shared.items()):
            kept.append(index)
    return kept


def lines(pixels: Array, quads: Array, run: Run, parameters: Parameters, least_mean: float) -> list[Line]:
    """The candidates whose centroids stand in a row, less those that a greater sum of scores suppresses.

    Those whose mean score (eq. 6) is under `least_mean` are kept for a lower threshold, and yield to all the others.
    """
    rows = []
    for quad, strip in zip(quads, centroid_maps(pixels, quads, run), strict=True):
        points, scores = extreme_points(strip, parameters.centroid_threshold)
        if is_row(points, parameters):
            rows.append(Line(quad, (points[:, 0] + 0.5) / strip.shape[1], scores))
    means, sums = np.array([row.scores.mean() for row in rows]), np.array([row.scores.sum() for row in rows])
    strengths = np.where(means >= least_mean, sums, means - least_mean)
    kept = suppress(np.reshape([row.quad for row in rows], (-1, 4, 2)), strengths, parameters.suppression)
    return [rows[index] for index in kept]
