"""Which line each word belongs to, and where in it."""

import numpy as np

from fcn_text import geometry
from fcn_text.geometry import Array

_WITHIN = 0.4  # The share of a word that must lie in a line.


def _along(line: Array, points: Array) -> Array:
    """How far along a line's outline each of (N, 2) points lies. A stack of glyphs reads downwards."""
    if len(line) == 4:
        forward, down = line[1] - line[0], line[3] - line[0]
        return np.asarray(points @ (forward if forward @ forward >= down @ down else down))
    import shapely

    middle = shapely.linestrings(np.mean(geometry.rails(line), axis=0))
    return np.asarray(shapely.line_locate_point(middle, shapely.points(points)))


def within(lines: list[Array], words: list[Array]) -> list[Array]:
    """For each line's outline, the indices of the words' that lie in it more than in any other, in reading order."""
    word, line, shared = geometry.intersections(words, lines)
    best_first = np.lexsort((-shared, word))
    best = best_first[np.unique(word[best_first], return_index=True)[1]]
    members: list[list[int]] = [[] for _ in lines]
    for own, owner, area in zip(word[best].tolist(), line[best].tolist(), shared[best].tolist(), strict=True):
        if area >= _WITHIN * geometry.signed_area(words[own]):
            members[owner].append(own)
    return [
        np.array(own)[np.argsort(_along(outline, np.array([words[one].mean(0) for one in own])), kind="stable")]
        if len(own) > 1
        else np.array(own, int)
        for outline, own in zip(lines, members, strict=True)
    ]
