"""The closer look, for text too small to outline: where to look, and which boxes stand afterwards."""

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines.fast.kernels import Boxes
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.client.pipelines.fast.view import View, Viewer
from fcn_text.geometry import Array

_FAINT = 0.15  # A window takes in all of a block down to this, so that it seldom cuts a line.
_SURE = 0.6
_DEPTH = 2
_CONTEXT_CELLS = 4
_LEAST_ZOOM = 1.3  # A look that enlarges less than this shows nothing new.
_MOST_WIDENINGS = 2
_OUTWARD = np.array([-1, -1, 1, 1])


def _area(bounds: Array) -> Array:
    return np.asarray(np.prod(bounds[..., 2:] - bounds[..., :2], axis=-1))


def _merged(windows: Array, shape: tuple[int, ...]) -> Array:
    """(N, 4) rectangles of cells, with those that touch replaced by one around them, until none do."""
    windows = windows.clip(0, shape[::-1] * 2)
    while True:
        canvas = np.zeros(shape, np.uint8)
        for left, top, right, bottom in windows.tolist():
            canvas[top:bottom, left:right] = 1
        found = cv2.connectedComponentsWithStats(canvas)[2][1:]
        if len(found) == len(windows):
            break
        windows = np.c_[found[:, :2], found[:, :2] + found[:, 2:4]]
    # One window that costs little more than all of these misses nothing between them, and needs no widening.
    for around in (np.r_[windows[:, :2].min(0), windows[:, 2:].max(0)], np.array([0, 0, *shape[::-1]])):
        if _area(windows).sum() > 0.45 * _area(around):
            windows = around[None]
    return windows


def _windows(view: View, small: Array, parameters: Parameters) -> Array:
    """(N, 4) rectangles of cells around the blocks that hold small text."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(
        (view.block > min(_FAINT, parameters.small_threshold)).view(np.uint8)
    )
    cells = np.bincount(labels[small], np.where(view.block[small] > _SURE, parameters.small_cells, 1), count)
    # Once a picture is known to hold much small text, its short words are worth the look too.
    chosen = stats[cells >= (1 if cells.sum() > 20 * parameters.small_cells else parameters.small_cells)]
    windows = np.c_[chosen[:, :2], chosen[:, :2] + chosen[:, 2:4]] + _CONTEXT_CELLS * _OUTWARD
    return _merged(windows, small.shape) if len(windows) else windows


def _outlined(far: View, parameters: Parameters) -> Array:
    """Which of a view's boxes will do as they are, if no window holds them whole."""
    return (far.boxes.heights * far.scale >= parameters.still_small) & (far.boxes.scores >= parameters.trusted_score)


def _cut_sides(near: View, far: View, parameters: Parameters) -> Array:
    """Which of a window's four sides its text runs into, where there is more to find beyond."""
    boxes = near.boxes[
        (near.boxes.scores >= parameters.trusted_score) & (near.boxes.heights * far.scale < parameters.trusted_height)
    ]
    boxes = boxes[geometry.covered(boxes.quads, far.boxes.quads[_outlined(far, parameters)]) <= 0.5]
    reach = geometry.bounds(boxes.quads) * _OUTWARD + boxes.heights[:, None]
    return np.asarray((reach > near.bounds * _OUTWARD).any(0) & ((far.bounds - near.bounds) * _OUTWARD > 1))


def _reconcile(far: View, near: Boxes, seen: list[Array], parameters: Parameters) -> Boxes:
    boxes = far.boxes
    trusted = (boxes.heights * far.scale >= parameters.trusted_height) & (boxes.scores >= parameters.trusted_score)
    # A box that reaches well out of every window was not seen whole, so it stands too.
    cores = 0.7 * boxes.quads + 0.3 * boxes.quads.mean(1, keepdims=True)
    outlined = _outlined(far, parameters)
    cores[outlined] = boxes.quads[outlined].clip(far.bounds[:2] + 1, far.bounds[2:] - 1)
    whole = np.any([((cores >= bounds[:2]) & (cores <= bounds[2:])).all((1, 2)) for bounds in seen], axis=0)
    kept = boxes[trusted | ~whole]
    sure = kept[kept.scores >= parameters.trusted_score]
    near = near[geometry.covered(near.quads, sure.quads) <= 0.5]
    doubted = (kept.scores < parameters.trusted_score) & (geometry.covered(kept.quads, near.quads) > 0.3)
    return Boxes.joined([kept[~doubted], near])


def refine(viewer: Viewer, far: View, parameters: Parameters, depth: int = _DEPTH) -> Boxes:
    """A view's boxes, with its small text looked at again, up to `depth` times over."""
    if not depth or far.scale * _LEAST_ZOOM > parameters.most_zoom:
        return far.boxes
    # A view that is already close holds rules and specks, so there a faint hint is not enough.
    chance, height = (
        (parameters.small_threshold, parameters.small_height) if depth == _DEPTH else (_SURE, parameters.still_small)
    )
    small = (far.block > chance) & (far.log_heights < np.log(height))
    if not small.any() or not len(windows := _windows(far, small, parameters)):
        return far.boxes

    def see(window: Array) -> View:
        own = np.s_[window[1] : window[3], window[0] : window[2]]
        zoom = parameters.wanted_height / np.exp(np.median(far.log_heights[own][small[own]]))
        return viewer.see(far.located(window), min(far.scale * float(zoom), parameters.most_zoom))

    views: dict[bytes, View] = {}
    for widening in range(_MOST_WIDENINGS + 1):
        views = {window.tobytes(): views.get(window.tobytes()) or see(window) for window in windows}
        cut = np.array([_cut_sides(view, far, parameters) for view in views.values()])
        if not cut.any() or widening == _MOST_WIDENINGS:
            break
        # Faint print shows only in patches from afar. A window doubles where it cut text, and then goes all the way.
        steps = np.tile(windows[:, 2:] - windows[:, :2], 2) if widening == 0 else max(small.shape)
        windows = _merged(windows + cut * steps * _OUTWARD, small.shape)
    near = Boxes.joined([refine(viewer, view, parameters, depth - 1) for view in views.values()])
    return _reconcile(far, near, [view.bounds for view in views.values()], parameters)
