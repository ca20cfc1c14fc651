"""Section 3.2, orientation by component projection (eq. 1)."""

import math

import numpy as np

from fcn_text import geometry
from fcn_text.geometry import Array

# A line passes through a component if it crosses this middle share of it.
_CORE = 0.4


def orientation(outlines: Array, step: float) -> float:
    """The angle, in +-pi/2, of the straight line that passes through the most of (N, K, 2) components."""
    angles = np.arange(-math.pi / 2, math.pi / 2 - 1e-9, step)
    offsets = outlines @ geometry.turn(geometry.unit(angles)).T.astype(np.float32)
    low, high = offsets.min(1).T, offsets.max(1).T
    inset = (1 - _CORE) / 2 * (high - low)
    # Sweeping h, the count rises at the start of each component and falls at its end.
    order = np.argsort(np.concatenate([low + inset, high - inset], axis=1), axis=1, kind="stable")
    peaks = np.where(order < len(outlines), 1, -1).cumsum(1).max(1)
    # A run of angles ties for the peak. Doubling them takes the middle across the +-pi/2 seam too.
    x, y = geometry.unit(2 * angles[peaks == peaks.max()]).sum(0)
    return math.atan2(y, x) / 2 if math.hypot(x, y) > 1e-6 else 0.0
