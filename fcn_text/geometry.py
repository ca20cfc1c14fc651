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
    """Rows: the forward and down directions of text at that angle. `points @ frame.T` levels it."""
    cos, sin = math.cos(radians), math.sin(radians)
    return np.array([[cos, sin], [-sin, cos]])


def rectangles(centres: ArrayLike, sizes: ArrayLike, radians: ArrayLike) -> Array:
    """(..., 4, 2) quads from (..., 2) centres, (..., 2) widths and heights, and (...) angles."""
    forward = unit(radians)
    axes = np.stack([forward, turn(forward)], axis=-2) * np.asarray(sizes)[..., None] / 2
    return (np.asarray(centres)[..., None, :] + _CORNER_SIGNS @ axes).astype(np.float32)


def level_quad(left: float, top: float, right: float, bottom: float) -> Array:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def bounding_quad(points: Array, radians: float = 0.0) -> Array:
    """The smallest rectangle at that angle around (..., 2) points."""
    axes = frame(radians)
    level = points.reshape(-1, 2) @ axes.T
    return (level_quad(*level.min(0), *level.max(0)) @ axes).astype(np.float32)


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


def transform(points: Array, matrix: Array) -> Array:
    """Applies a 2x3 affine or 3x3 projective matrix to (..., 2) points."""
    moved = points @ matrix[:, :2].T + matrix[:, 2]
    return (moved if len(matrix) == 2 else moved[..., :2] / moved[..., 2:]).astype(np.float32)


def bounds(polygons: Any) -> Array:
    """(N, 4) left, top, right and bottom of N polygons."""
    if isinstance(polygons, np.ndarray) and polygons.ndim == 3:
        return np.concatenate([polygons.min(1), polygons.max(1)], axis=1, dtype=np.float32)
    return np.array([(*polygon.min(0), *polygon.max(0)) for polygon in polygons], np.float32).reshape(-1, 4)


def cut(polygon: Array, convex: Array) -> Array:
    """The part of any polygon that lies inside a convex, clockwise one (Sutherland-Hodgman)."""
    points, edges = polygon.tolist(), convex.tolist()
    for (ax, ay), (bx, by) in zip(edges, edges[1:] + edges[:1], strict=True):
        depths = [(bx - ax) * (y - ay) - (by - ay) * (x - ax) for x, y in points]
        kept = []
        for index, ((x, y), depth) in enumerate(zip(points, depths, strict=True)):
            (last_x, last_y), last = points[index - 1], depths[index - 1]
            if depth * last < 0:
                share = last / (last - depth)
                kept.append((last_x + share * (x - last_x), last_y + share * (y - last_y)))
            if depth >= 0:
                kept.append((x, y))
        points = kept
    return np.array(points).reshape(-1, 2)


def overlap(a: Array, b: Array) -> float:
    """The area that two simple polygons share."""
    b = b.astype(np.float32)
    # Any polygon is a signed sum of the triangles that fan out from one of its corners.
    parts = [b] if cv2.isContourConvex(b) else [b[[0, k, k + 1]] for k in range(1, len(b) - 1)]
    shared = 0.0
    for part in parts:
        inside = cut(a, clockwise(part))
        if len(inside) > 2:
            shared += np.sign(signed_area(part)) * signed_area(inside)
    return abs(float(shared))


def overlaps(first: Any, second: Any) -> dict[tuple[int, int], float]:
    """The shared area of each pair of polygons that shares any, by index into the two lists, in order."""
    others = bounds(second)
    shared = {}
    for i, box in enumerate(bounds(first)):
        for j in np.flatnonzero(((others[:, :2] < box[2:]) & (others[:, 2:] > box[:2])).all(1)).tolist():
            if area := overlap(first[i], second[j]):
                shared[i, j] = area
    return shared


def covered(quads: Array, others: Array) -> Array:
    """For each of (N, 4, 2) quads, the share of its area that lies on the others."""
    shared = np.zeros(len(quads))
    for (index, _), area in overlaps(quads, others).items():
        shared[index] += area
    return np.asarray(shared / sizes(quads).prod(-1))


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
