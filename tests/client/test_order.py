import math

import numpy as np
import pytest

from fcn_text import geometry
from fcn_text.client.order import reading_order

SEEDS = range(8)


def line(left, top, width, height=10):
    return geometry.box_quad(left, top, left + width, top + height)


def column(rng, left, top, width, count, pitch=13):
    """Ragged paragraphs, each indented and with a short last line."""
    lines, indent = [], 15
    for row in range(count):
        last = rng.random() < 0.15
        lines.append(
            line(left + indent, top + row * pitch, (width - indent) * rng.uniform(*(0.2, 0.8) if last else (0.85, 1)))
        )
        indent = 15 * last
    return lines


def paper(rng, columns, top=0):
    """A centred title, columns of unequal length that need not share baselines, and a page number."""
    width = 600 / columns - 14
    quads = [line(230, top, 130, 18)]
    for number in range(columns):
        quads += column(rng, number * 600 / columns, top + 45 + rng.choice([0, 6]), width, 30 - 7 * number)
    return [*quads, line(5, top + 470, 12)]


def words(rng, quads):
    found = []
    for left, top, right, _ in geometry.bounds(quads):
        cuts = np.linspace(left, right + 3, max(round((right - left) / rng.uniform(25, 45)), 1) + 1)
        found += [line(start, top, end - start - 3) for start, end in zip(cuts, cuts[1:], strict=False)]
    return found


def assert_is_read_in_order(rng, quads, direction=0.0):
    """Whatever order they come in, on a page turned to that direction, with a detector's error of half a pixel."""
    quads = np.array(quads) + rng.uniform(-0.5, 0.5, (len(quads), 1, 2))
    shuffled = rng.permutation(len(quads))
    order = reading_order(quads[shuffled] @ geometry.frame(direction), direction)
    assert shuffled[order].tolist() == list(range(len(quads)))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("columns", [1, 2, 3, 4])
def test_each_column_is_read_to_its_end_at_any_angle(seed, columns):
    rng = np.random.default_rng(seed)
    quads = paper(rng, columns)
    assert_is_read_in_order(rng, quads, rng.uniform(-math.pi, math.pi))
    assert_is_read_in_order(rng, words(rng, quads[1:]))


@pytest.mark.parametrize("seed", SEEDS)
def test_text_across_the_page_parts_the_columns_above_from_those_below(seed):
    rng = np.random.default_rng(seed)
    above = column(rng, 0, 0, 286, 12) + column(rng, 300, 0, 286, 12)
    below = [quad for left in (0, 200, 400) for quad in column(rng, left, 185, 186, 14)]
    assert_is_read_in_order(rng, [*above, line(20, 164, 550), *below])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "cells",
    [
        [(0, 60, 190), (230, 25, 45)],
        [(0, 8, 10), (30, 90, 200), (240, 25, 40), (300, 25, 45)],
        [(0, 90, 120), (130, 80, 120), (270, 25, 45)],
        [(0, 75, 100), (300, 80, 200)],
    ],
    ids=["receipt", "invoice", "names and a price", "form"],
)
def test_a_tables_rows_stay_together(seed, cells):
    rng = np.random.default_rng(seed)
    quads = [line(left, 14 * row, rng.uniform(least, most)) for row in range(15) for left, least, most in cells]
    assert_is_read_in_order(rng, quads, rng.uniform(-0.1, 0.1))


def test_a_table_in_one_column_keeps_its_rows_and_its_place():
    rng = np.random.default_rng(0)
    table = [line(left, 140 + 14 * row, 40) for row in range(6) for left in (320, 420, 520)]
    assert_is_read_in_order(rng, column(rng, 0, 0, 286, 20) + column(rng, 300, 0, 286, 10) + table)


def test_a_title_over_the_middle_column_comes_first_and_a_line_after_a_blank_one_is_no_footer():
    rng = np.random.default_rng(0)
    left, middle, right = (column(rng, x, 40, 186, 12) for x in (0, 200, 400))
    assert_is_read_in_order(rng, [line(205, 0, 170, 18), *left, line(0, 209, 180), *middle, *right])


def test_a_sidebar_is_read_before_its_page():
    rng = np.random.default_rng(0)
    menu = [line(0, 3 + 29 * row, rng.uniform(30, 60)) for row in range(10)]
    assert_is_read_in_order(rng, menu + column(rng, 120, 0, 400, 20, pitch=16))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("tiers", [1, 2])
def test_vertical_writing_runs_from_right_to_left_and_tier_by_tier(seed, tiers):
    rng = np.random.default_rng(seed)
    quads = [line(-15 * k, 320 * tier, 10, rng.uniform(200, 300)) for tier in range(tiers) for k in range(9)]
    assert_is_read_in_order(rng, quads)


def test_a_row_of_narrow_digits_is_not_vertical_writing():
    rng = np.random.default_rng(0)
    assert_is_read_in_order(rng, [line(30 * k, 0, 4) for k in range(5)])


@pytest.mark.parametrize("seed", range(40))
def test_any_boxes_get_an_order(seed):
    rng = np.random.default_rng(seed)
    count = [0, 1, 2, 40, 300][seed % 5]
    sizes = (
        rng.choice([0, 1, 10, 10, 10, 200, 300], (count, 2)) if seed % 2 else rng.uniform((0, 8), (250, 12), (count, 2))
    )
    quads = geometry.rectangles(rng.integers(0, 12, (count, 2)) * rng.choice([0, 13, 90], 2), sizes, np.zeros(count))
    assert sorted(reading_order(quads, 0.0).tolist()) == list(range(count))
