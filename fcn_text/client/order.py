"""Reading order: rows from top to bottom, each from left to right. No columns are inferred."""

import numpy as np

from fcn_text import geometry
from fcn_text.geometry import Array


def reading_order(quads: Array, direction: float) -> Array:
    """Indices that sort (N, 4, 2) quads, in the frame of text that reads at that angle."""
    x, y = (quads.mean(1) @ geometry.frame(direction).T).T
    heights = geometry.sizes(quads).min(-1)
    rows = np.zeros(len(quads), int)
    row, first = 0, None
    for index in np.argsort(y, kind="stable").tolist():
        if first is None or y[index] - y[first] > 0.3 * (heights[index] + heights[first]):
            row, first = row + 1, index
        rows[index] = row
    return np.lexsort((x, rows))
