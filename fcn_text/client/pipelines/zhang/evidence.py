"""Beyond the paper: how well a candidate sits on the salient maps and on its centroids, as one chance."""

import cv2
import numpy as np

from fcn_text import geometry, resample
from fcn_text.client.pipelines.zhang.centroids import STRIP_HEIGHT
from fcn_text.client.pipelines.zhang.parameters import Parameters
from fcn_text.geometry import Array

# A candidate is sampled in this many rows, with a band above and below it and another past each end.
_ROWS, _SIDE, _END = 10, 3, 6
# A map counts most for text of this height in its own pixels, and less by this deviation in the log of that.
_BEST_HEIGHT, _HEIGHT_SPREAD = 28, 0.8


def _sampled(salient: Array, quad: Array, width: int) -> Array:
    inner = geometry.box_quad(_END, _SIDE, _END + width, _SIDE + _ROWS)
    matrix = cv2.getAffineTransform(quad[[0, 1, 3]].astype(np.float32), inner[[0, 1, 3]])
    return resample.warp(salient, matrix, width + 2 * _END, _ROWS + 2 * _SIDE, (0,))


def salience(quads: Array, maps: list[Array], size: tuple[int, ...]) -> Array:
    """(N, 3) mean probabilities of text within, beside and past the ends of quads in a picture of that size."""
    scales = np.array([salient.shape[::-1] for salient in maps]) / size
    found = []
    for quad, (length, height) in zip(quads, geometry.sizes(quads).tolist(), strict=True):
        width = min(max(round(_ROWS * length / height), 4), 300)
        weights = np.exp(-((np.log(height * scales.max(1) / _BEST_HEIGHT) / _HEIGHT_SPREAD) ** 2) / 2)
        samples = [_sampled(salient, quad * scale, width) for salient, scale in zip(maps, scales, strict=True)]
        seen = np.average(samples, axis=0, weights=weights)
        along, middle = seen[:, _END:-_END].mean(1), seen[_SIDE + 2 : -_SIDE - 2].mean(0)
        beside, beyond = np.r_[along[:_SIDE], along[-_SIDE:]], np.r_[middle[:_END], middle[-_END:]]
        found.append((along[_SIDE:-_SIDE].mean(), beside.mean(), beyond.mean()))
    return np.reshape(found, (-1, 3))


def terms(salient: Array, points: Array, scores: Array) -> dict[str, float]:
    """What `Parameters.evidence` weighs, from a candidate's `salience` and its centroids. More is better in each."""
    within, beside, beyond = salient.tolist()
    shares = {"within": within, "beside": 1 - beside, "beyond": 1 - beyond, "centroids": scores.mean()}
    return {
        **{name: np.log(max(share, 0.02)) for name, share in shares.items()},
        "count": np.log(len(scores) + 1),
        "centred": -abs(points[:, 1] / STRIP_HEIGHT - 0.5).mean(),
        "prior": 1.0,
    }


def chance(salient: Array, points: Array, scores: Array, parameters: Parameters) -> float:
    logit = sum(parameters.evidence[name] * term for name, term in terms(salient, points, scores).items())
    return float(1 + np.tanh(logit / 2)) / 2
