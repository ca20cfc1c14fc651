"""Quads and polygons.

Units are pixels, with x to the right and y down; pixel (i, j) covers [i, i + 1) x [j, j + 1).
A quad is (4, 2): its corners run clockwise on screen from the text's top-left.
Angles are clockwise on screen, and 0 is text that reads from left to right.
"""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

_CORNER_SIGNS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


def unit(radians: ArrayLike) -> Array:
    """(...) angles to (..., 2) unit vectors."""
    return np.stack([np.cos(radians), np.sin(radians)], axis=-1)


def turn(vectors: Array) -> Array:
    """Turns (..., 2) vectors a quarter clockwise: up to forward, forward to down."""
    return vectors[..., ::-1] * np.array([-1, 1], vectors.dtype)


def frame(radians: float) -> Array:
    """Rows: the forward and down directions of text at that angle. `points @ frame.T` unturns it."""
    cos, sin = math.cos(radians), math.sin(radians)
    return np.array([[cos, sin], [-sin, cos]])


def rectangles(centres: ArrayLike, sizes: ArrayLike, radians: ArrayLike) -> Array:
    """(..., 4, 2) quads from (..., 2) centres, (..., 2) widths and heights, and (...) angles."""
    forward = unit(radians)
    axes = np.stack([forward, turn(forward)], axis=-2) * np.asarray(sizes)[..., None] / 2
    return (np.asarray(centres)[..., None, :] + _CORNER_SIGNS @ axes).astype(np.float32)


def box_quad(left: float, top: float, right: float, bottom: float) -> Array:
    """The (4, 2) corners of an axis-aligned box."""
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def bounding_quad(points: Array, radians: float = 0.0) -> Array:
    """The smallest rectangle at that angle around (..., 2) points."""
    axes = frame(radians)
    unturned = points.reshape(-1, 2) @ axes.T
    return (box_quad(*unturned.min(0), *unturned.max(0)) @ axes).astype(np.float32)


def fit_rectangle(points: Array) -> tuple[Array, float, float, float]:
    """The smallest rectangle around points: centre, long side, short side, and the long side's angle in +-pi/2."""
    centre, (long, short), degrees = cv2.minAreaRect(points.reshape(-1, 2).astype(np.float32))
    if long < short:
        long, short, degrees = short, long, degrees + 90
    return np.array(centre), long, short, math.radians((degrees + 90) % 180 - 90)


def tightest_quad(points: Array) -> Array:
    return bounding_quad(points, fit_rectangle(points)[3])


def _axes(quads: Array) -> tuple[Array, Array]:
    a, b, c, d = (quads[..., corner, :] for corner in range(4))
    return (b - a + c - d) / 2, (d - a + c - b) / 2


def sizes(quads: Array) -> Array:
    """(..., 2) widths and heights of (..., 4, 2) quads."""
    return np.linalg.norm(np.stack(_axes(quads), axis=-2), axis=-1)


def angles(quads: Array) -> Array:
    """(...) reading directions of (..., 4, 2) quads, in radians within +-pi."""
    forward, _ = _axes(quads)
    return np.arctan2(forward[..., 1], forward[..., 0])


def padded(quads: Array, margin: float) -> Array:
    """(N, 4, 2) rectangles around quads, with a margin on each side, in shares of the short side."""
    sides = sizes(quads)
    return rectangles(quads.mean(1), sides + 2 * margin * sides.min(-1, keepdims=True), angles(quads))


def wrap(radians: Any, period: float = math.pi) -> Any:
    """Angles folded into +-period/2. Lines have period pi, and directions 2 pi."""
    return (radians + period / 2) % period - period / 2


def signed_area(polygon: Array) -> float:
    """Positive for a (K, 2) polygon that runs clockwise on screen."""
    return cv2.contourArea(polygon.astype(np.float32), oriented=True)


def clockwise(polygon: Array) -> Array:
    """The same outline, running clockwise from the same first corner."""
    return polygon if signed_area(polygon) >= 0 else np.concatenate([polygon[:1], polygon[:0:-1]])


def thickness(polygon: Array) -> float:
    """The height of the text in an outline: a quad's short side, or a curved band's width."""
    area = abs(signed_area(polygon))
    if len(polygon) == 4:
        return area / max(float(sizes(polygon).max()), 1e-6)
    half = cv2.arcLength(polygon.astype(np.float32), closed=True) / 2
    return (half - math.sqrt(max(half * half - 4 * area, 0))) / 2


def outward(polygon: Array) -> Array:
    """(K, 2) steps such that `polygon + d * steps` moves each edge of a clockwise polygon out by d."""
    edges = np.diff(polygon, axis=0, append=polygon[:1])
    after = -turn(edges) / np.maximum(np.hypot(*edges.T), 1e-6)[:, None]
    before = after[np.arange(-1, len(after) - 1)]
    # The floor keeps a sharp corner from shooting far away.
    return (before + after) / np.maximum(1 + (before * after).sum(1), 0.3)[:, None]


def rails(outline: Array) -> tuple[Array, Array]:
    """A (2K, 2) outline's top and bottom, each (K, 2) in reading direction."""
    half = len(outline) // 2
    return outline[:half], outline[: half - 1 : -1]


def arc_lengths(points: Array) -> Array:
    """(K,) distances along a (K, 2) line, from its start."""
    return np.r_[0, np.hypot(*np.diff(points, axis=0).T).cumsum()]


def transform(points: Array, matrix: Array) -> Array:
    """Applies a 2x3 affine or 3x3 projective matrix to (..., 2) points."""
    moved = points @ matrix[:, :2].T + matrix[:, 2]
    return (moved if len(matrix) == 2 else moved[..., :2] / moved[..., 2:]).astype(np.float32)


def bounds(polygons: Any) -> Array:
    """(N, 4) left, top, right and bottom of N polygons."""
    if isinstance(polygons, np.ndarray) and polygons.ndim == 3:
        return np.concatenate([polygons.min(1), polygons.max(1)], axis=1, dtype=np.float32)
    return np.array([(*polygon.min(0), *polygon.max(0)) for polygon in polygons], np.float32).reshape(-1, 4)


def _regions(polygons: Any) -> Array:
    """(N,) Shapely regions of N polygons, each (K, 2). One that crosses itself is the union of its loops."""
    import shapely  # Here and below, because it takes 20 ms, which a picture without text need not wait for.

    if isinstance(polygons, np.ndarray) and polygons.ndim == 3:
        regions = shapely.polygons(polygons)
    else:
        owners = np.repeat(np.arange(len(polygons)), [len(polygon) for polygon in polygons])
        regions = shapely.polygons(shapely.linearrings(np.concatenate(polygons), indices=owners))
    if (invalid := ~shapely.is_valid(regions)).any():
        regions[invalid] = shapely.make_valid(regions[invalid], method="structure", keep_collapsed=False)
    return np.asarray(regions)


def cut(polygon: Array, window: Array) -> Array:
    """The clockwise (K, 2) outline of a polygon's part inside another: empty if none, and the hull of several."""
    import shapely

    part = shapely.intersection(*_regions([polygon, window]))
    if not part.area:
        return np.zeros((0, 2))
    return clockwise(shapely.get_coordinates((part if part.geom_type == "Polygon" else part.convex_hull).exterior)[:-1])


def intersections(first: Any, second: Any) -> tuple[Array, Array, Array]:
    """The M pairs of polygons that share any area: (M,) indices into each list, sorted, and the (M,) areas."""
    if not len(first) or not len(second):
        return np.zeros(0, int), np.zeros(0, int), np.zeros(0)
    import shapely

    some = _regions(first)
    others = some if second is first else _regions(second)
    i, j = shapely.STRtree(others).query(some, predicate="intersects")
    if second is first:  # Each pair is measured once, and a polygon shares all of itself.
        i, j, each = i[i < j], j[i < j], np.arange(len(some))
        shared = shapely.area(shapely.intersection(some[i], some[j]))
        i, j, areas = np.r_[i, j, each], np.r_[j, i, each], np.r_[shared, shared, shapely.area(some)]
    else:
        areas = shapely.area(shapely.intersection(some[i], others[j]))
    order = np.lexsort((j, i))
    order = order[areas[order] > 0]
    return i[order], j[order], areas[order]


def overlaps(first: Any, second: Any) -> dict[tuple[int, int], float]:
    """`intersections`, as each pair's shared area by its indices into the two lists, in order."""
    i, j, areas = (column.tolist() for column in intersections(first, second))
    return dict(zip(zip(i, j, strict=True), areas, strict=True))


def overlap(a: Array, b: Array) -> float:
    """The area that two polygons share."""
    return float(intersections([a], [b])[2].sum())


def covered(quads: Array, others: Array) -> Array:
    """For each of (N, 4, 2) quads, the share of its area that lies on the others."""
    indices, _, areas = intersections(quads, others)
    return np.asarray(np.bincount(indices, areas, len(quads)) / sizes(quads).prod(-1))


def connected(count: int, pairs: Any) -> list[list[int]]:
    """The groups of 0..count-1 that a list of (i, j) links joins, in order of their first member."""
    parents = list(range(count))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for i, j in pairs:
        parents[root(i)] = root(j)
    groups: dict[int, list[int]] = {}
    for index in range(count):
        groups.setdefault(root(index), []).append(index)
    return list(groups.values())
