"""The outline of bent text: a band of even thickness along its kernel's centre line."""

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.geometry import Array

POINTS = 14  # Along each of a band's two sides. With fewer, the chords cut into a stamp's arc.
_RIM = 64


def _evenly(path: Array, shares: Array) -> Array:
    """The points at these shares of the length of a (K, 2) path."""
    along = geometry.arc_lengths(path)
    return np.stack([np.interp(shares * along[-1], along, axis) for axis in path.T], axis=1)


def centre_line(cells: Array) -> Array:
    """(POINTS, 2) points from end to end of a long, connected set of (N, 2) cells.

    The rim is folded in two at the place where its halves lie closest together, and they are averaged.
    """
    corner = cells.min(0)
    mask = np.zeros(cells.max(0)[::-1] - corner[::-1] + 1, np.uint8)
    mask[tuple((cells - corner).T[::-1])] = 1
    rim = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0][:, 0]
    rim = _evenly(np.concatenate([rim, rim[:1]]), np.arange(_RIM) / _RIM)
    folds, steps = np.ogrid[: _RIM // 2, : _RIM // 2 + 1]
    out, back = rim[(folds + steps) % _RIM], rim[folds - steps]
    fold = np.square(out - back).sum((1, 2)).argmin()
    middle = (out[fold] + back[fold]) / 2
    # A polynomial smooths the ends, where the fold may lie at a corner. Only a stamp's long arc needs a high degree.
    shares, degree = (
        np.linspace(-1, 1, len(middle)),
        5 if np.square(out[fold] - back[fold]).mean() < len(cells) / 30 else 3,
    )
    smooth = np.vander(shares, degree + 1) @ np.polyfit(shares[2:-2], middle[2:-2], degree)
    return _evenly(smooth, np.linspace(0, 1, POINTS)) + corner + 0.5


def band(centre: Array, thickness: float, reach: float) -> Array:
    """A clockwise (2 * POINTS, 2) outline, which goes on by `reach` past each end of its centre line."""
    forward = np.gradient(centre, axis=0, edge_order=2)
    forward /= np.maximum(np.hypot(*forward.T), 1e-6)[:, None]
    centre = centre + reach * forward * np.r_[-1, np.zeros(POINTS - 2), 1][:, None]
    down = geometry.turn(forward) * thickness / 2
    return np.concatenate([centre - down, (centre + down)[::-1]])


def read_as(outline: Array, quad: Array) -> Array:
    """A band that starts at the end from which the quad around it reads."""
    top, _ = geometry.rails(outline)
    backward = (top[-1] - top[0]) @ (quad[1] - quad[0]) < 0
    return np.roll(outline, len(top) * backward, axis=0)
