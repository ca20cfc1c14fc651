"""Reading order: each column of prose to its end, and everything else row by row.

1. Turn the page so that its lines are horizontal. Vertical writing turns a quarter more, which puts its right on top.
2. Join words into lines.
3. Find the gutters: upright strips of white with a column on each side, and not two columns of one table.
4. Cut the page at its gutters, tallest first: above, left, right, below.
5. Read each part in rows.

Boxes here are (N, 4) bounds in the turned page: left, top, right and bottom.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from fcn_text import geometry
from fcn_text.geometry import Array

# Lengths are in text heights.
_VERTICAL = 2.8  # A box this much taller than wide is a run of upright glyphs, and not one narrow glyph.
_WORD = 8.0  # Few words are longer.
_SPACE = 0.8  # Wider than the space between words, and narrower than a gutter.
_ROW = 0.6  # The middles of one row's boxes differ by less.
_FLUSH = 2.5  # A column's lines start within this of its edge, indented or not.
_STEP = 0.25  # Edges are sought this far apart.
_LEAST_LINES = 3  # On each side of a gutter, so that a letterhead is not two columns.
_CELL = 7.0  # A price, a count or a date is shorter, and the lines of the narrowest column are longer.
_PROSE = 12.0  # Two columns of one table seldom both have lines this long.
_FILL, _NARROW_FILL = 0.45, 0.6  # The least share of the way to the next column that wide and narrow prose fill.
_SURE_LINES = 5  # Narrow columns need this many lines, as two of a table's columns can look alike over fewer.
_LEADING = 2.0  # A narrow column's lines follow each other within this, and a table's rows often do not.
_ALIGNED = 0.2  # The cells of a table's row are this near in height...
_UNRELATED = 0.6  # ...so where a smaller share of lines have such a partner, the two sides are no table.
_APART = 1.5  # The least gutter beside a sidebar or a panel.
# A title and a footer stand this much further off than lines do. A footer needs more, or a blank line would make one.
_TITLE_BREAK, _FOOTER_BREAK = 1.0, 2.0


def _middles(boxes: Array) -> Array:
    return np.asarray((boxes[:, 1] + boxes[:, 3]) / 2)


def _lengths(boxes: Array) -> Array:
    """(N,) widths, each in its own box's heights."""
    return np.asarray((boxes[:, 2] - boxes[:, 0]) / (boxes[:, 3] - boxes[:, 1]))


def _turned(quads: Array, direction: float) -> Array:
    """The boxes of (N, 4, 2) quads, in units of the usual text height."""
    widths, heights = geometry.sizes(quads).T
    if heights[heights > _VERTICAL * widths].sum() > widths[widths > heights].sum():
        direction += math.pi / 2
    # A box's middle and sides stand for it, as the bounds of a long, slightly skewed line would take in other rows.
    axes = geometry.frame(direction)
    middles = quads.mean(1) @ axes.T
    sideways = abs(geometry.wrap(geometry.angles(quads) - direction)) > math.pi / 4
    halves = np.where(sideways[:, None], np.c_[heights, widths], np.c_[widths, heights]).clip(1e-3) / 2
    return np.asarray(np.c_[middles - halves, middles + halves] / np.median(2 * halves[:, 1]))


def _left_neighbours(boxes: Array, reach: float) -> Array:
    """(N,) the nearest box to the left of each, or -1. Its middle half must come within `reach` of the box's middle."""
    middles, heights = _middles(boxes), boxes[:, 3] - boxes[:, 1]
    # Sweeping from the left, a box asks who is there at its start, and is there itself from its centre on.
    xs, halves = np.r_[boxes[:, 0], (boxes[:, 0] + boxes[:, 2]) / 2], np.r_[reach * heights, heights / 4]
    _, spans = np.unique(np.floor((np.tile(middles, 2)[:, None] + halves[:, None] * (-1, 1)) * 8), return_inverse=True)
    events = np.argsort(xs, kind="stable")
    latest, found = np.full(spans.max() + 1, -1), np.empty(len(boxes), int)
    for time, (event, (top, bottom)) in enumerate(zip(events.tolist(), spans[events].tolist(), strict=True)):
        if event < len(boxes):
            found[event] = latest[top : bottom + 1].max()
        else:
            latest[top : bottom + 1] = time
    return np.where(found < 0, -1, events[found] - len(boxes))


def _lines(boxes: Array) -> tuple[Array, Array]:
    """The (M, 4) lines that words form, and (N,) the line of each box. A box that is a line already stays one."""
    before = _left_neighbours(boxes, 0.2)
    sizes, middles = boxes[:, 2:] - boxes[:, :2], _middles(boxes)
    taller, shorter = np.maximum(sizes[:, 1], sizes[before, 1]), np.minimum(sizes[:, 1], sizes[before, 1])
    joined = (
        (before >= 0)
        & (abs(boxes[:, 0] - boxes[before, 2]) < _SPACE * taller)
        & (np.maximum(sizes[:, 0], sizes[before, 0]) < _WORD * taller)
        & (abs(middles - middles[before]) < 0.4 * taller)
        & (shorter > 0.45 * taller)
    )
    # Two boxes that follow one tall box are on two lines.
    joined &= np.bincount(before[joined], minlength=len(boxes))[before] == 1
    first = np.where(joined, before, np.arange(len(boxes)))
    while (first != first[first]).any():
        first = first[first]
    starts, owners = np.unique(first, return_inverse=True)
    lines = boxes[starts]
    np.maximum.at(lines[:, 2], owners, boxes[:, 2])
    for side in (1, 3):
        lines[:, side] = np.bincount(owners, boxes[:, side] * sizes[:, 0]) / np.bincount(owners, sizes[:, 0])
    return lines, owners


def _strips(lines: Array) -> Iterator[tuple[float, float, float, Array]]:
    """Upright strips of white that long lines start from: the x, top and bottom of each, and those lines."""
    middles, by_start = _middles(lines), np.argsort(lines[:, 0])
    starts = lines[by_start, 0]
    long = np.r_[0, np.cumsum(_lengths(lines)[by_start] > _CELL)]
    edges = np.unique(np.floor(starts / _STEP))[1:] * _STEP
    firsts, lasts = np.searchsorted(starts, (edges, edges + _FLUSH))
    crossing, met = np.zeros(0, int), 0
    for x, first, last in itertools.compress(zip(edges, firsts, lasts, strict=True), long[lasts] - long[firsts] > 1):
        crossing, met = np.r_[crossing, by_start[met:first]], first
        crossing = crossing[lines[crossing, 2] > x]
        stops = np.r_[-np.inf, np.sort(middles[crossing]), np.inf]
        flush = by_start[first:last]
        spans = np.searchsorted(stops, middles[flush])
        order = np.argsort(spans, kind="stable")
        for span, start, count in zip(*np.unique(spans[order], return_index=True, return_counts=True), strict=True):
            own = flush[order[start : start + count]]
            if count >= _LEAST_LINES and lines[own[0], 0] < x + _STEP:
                yield x, stops[span - 1] + _ROW, stops[span] - _ROW, own


def _leading(lines: Array) -> float:
    return float(np.median(np.diff(np.sort(_middles(lines)))) / np.median(lines[:, 3] - lines[:, 1]))


def _both_prose(left: Array, right: Array, tabular: Array) -> bool:
    """Whether pairs of lines that face each other are running text. `tabular` marks pairs with a short cell beside."""
    if len(left) < _LEAST_LINES:
        return False
    fill = np.median((left[:, 2] - left[:, 0]) / (right[:, 0] - left[:, 0] + 1e-3))
    if fill > _FILL and all((_lengths(side) > _PROSE).sum() >= _LEAST_LINES for side in (left, right)):
        return True
    return bool(
        fill > _NARROW_FILL
        and len(left) >= _SURE_LINES
        and tabular.mean() < 0.5
        and all(np.median(_lengths(side)) > _CELL and _leading(side) < _LEADING for side in (left, right))
    )


def _partnered(some: Array, others: Array) -> float:
    """The share of some lines that have one of the others at their height."""
    own, theirs = _middles(some), np.sort(_middles(others))
    return float((np.searchsorted(theirs, own + _ALIGNED) > np.searchsorted(theirs, own - _ALIGNED)).mean())


def _unrelated(left: Array, right: Array) -> bool:
    """Whether the lines on two sides of a wide strip keep no common rows, as a sidebar and its page do not."""
    return (
        min(len(left), len(right)) >= _SURE_LINES
        and right[:, 0].min() - left[:, 2].max() > _APART
        and max(_partnered(left, right), _partnered(right, left)) < _UNRELATED
    )


def _body(beside: Array, flush: Array, least_break: float) -> list[Array]:
    """The middles of the lines beside a gutter, in blocks from the top, without the rows that stand alone.

    Headings that stand side by side, one of them flush with the gutter, belong to their columns.
    """
    white = beside[1:, 1] - np.maximum.accumulate(beside[:-1, 3])
    blocks = np.split(_middles(beside), np.flatnonzero(white > max(_leading(flush) - 1, 0) + least_break) + 1)
    first, last = _middles(flush).min(), _middles(flush).max()
    return [
        one for one in blocks if np.ptp(one) > _ROW or (len(one) > 1 and first <= one[-1] and one[0] <= last)
    ] or blocks


def _gutters(lines: Array) -> Array:
    """(G, 3) the x of each gutter, and the middles of the first and last lines beside it."""
    if len(lines) < 2 * _LEAST_LINES or (_lengths(lines) > _CELL).sum() < 2:
        return np.zeros((0, 3))
    lines = lines[np.argsort(_middles(lines))]
    middles, before = _middles(lines), _left_neighbours(lines, 0.5)  # Columns need not share baselines.
    short, follows = _lengths(lines) < _CELL, before >= 0
    after_short, before_short = follows & short[before], np.isin(np.arange(len(lines)), before[follows & short])
    found = []
    parted = np.zeros(len(lines), bool)
    for x, top, bottom, flush in _strips(lines):
        if parted[flush].all() or (_lengths(lines[flush]) > _CELL).sum() < 2:
            continue
        facing = flush[follows[flush]]
        beside = lines[slice(*np.searchsorted(middles, (top, bottom)))]
        left = beside[:, 0] < x
        tabular = after_short[before[facing]] | before_short[facing]
        if left.any() and (
            _both_prose(lines[before[facing]], lines[facing], tabular) or _unrelated(beside[left], beside[~left])
        ):
            parted[flush] = True
            first, last = _body(beside, lines[flush], _TITLE_BREAK)[0], _body(beside, lines[flush], _FOOTER_BREAK)[-1]
            found.append((x, first[0], last[-1]))
    return np.reshape(found, (-1, 3))


def _rows(lines: Array) -> Array:
    """Indices that sort lines into rows from top to bottom, each from left to right."""
    middles, heights = _middles(lines).tolist(), (lines[:, 3] - lines[:, 1]).tolist()
    rows = np.zeros(len(lines), int)
    row, first = 0, None
    for index in np.argsort(middles, kind="stable").tolist():
        if first is None or middles[index] - middles[first] > _ROW * (heights[index] + heights[first]) / 2:
            row, first = row + 1, index
        rows[index] = row
    return np.lexsort((lines[:, 0] + lines[:, 2], rows))


def _cut(lines: Array, gutters: Array) -> Array:
    """Indices that sort lines, given the (G, 3) gutters between them."""
    middles = _middles(lines)
    read, parts = [], [(np.arange(len(lines)), gutters)]
    while parts:
        own, gutters = parts.pop()
        x, y = lines[own, 0], middles[own]
        heights = gutters[:, 2].clip(max=y.max()) - gutters[:, 1].clip(y.min())
        inside = (gutters[:, 0] > x.min()) & (gutters[:, 0] <= x.max()) & (heights > _ROW)
        if not inside.any():
            read.append(own[_rows(lines[own])])
            continue
        gutters, heights = gutters[inside], heights[inside]
        # The middle one of the tallest halves the page, so that many equal columns cost N log N.
        tallest = np.flatnonzero(heights > heights.max() - _ROW)
        chosen = tallest[len(tallest) // 2]
        (at, top, bottom), gutters = gutters[chosen], np.delete(gutters, chosen, axis=0)
        places = np.where(y < top, 0, np.where(y > bottom, 3, 1 + (x >= at)))
        parts += [(own[places == place], gutters) for place in np.unique(places)[::-1]]
    return np.concatenate(read)


def reading_order(quads: Array, direction: float) -> Array:
    """Indices that sort (N, 4, 2) quads, on a page whose text reads at that angle."""
    if len(quads) < 2:
        return np.arange(len(quads))
    boxes = _turned(quads, direction)
    lines, owners = _lines(boxes)
    ranks = np.argsort(_cut(lines, _gutters(lines)))
    return np.lexsort((boxes[:, 0], ranks[owners]))
