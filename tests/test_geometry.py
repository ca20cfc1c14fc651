import math

import cv2
import numpy as np
import pytest

from fcn_text import geometry, resample

SEEDS = range(20)


def rectangle(rng):
    return rng.uniform(50, 150, 2), np.sort(rng.uniform(5, 90, 2))[::-1] + (2, 0), rng.uniform(-3.1, 3.1)


def star(rng):
    """A simple polygon, seldom convex, that runs either way."""
    count = rng.integers(4, 10)
    turns = (np.arange(count) + rng.uniform(0, 0.8, count)) * 2 * math.pi / count
    return (geometry.unit(turns) * rng.uniform(20, 90, (count, 1)) + rng.uniform(90, 110, 2))[:: rng.choice([1, -1])]


def test_a_quad_runs_clockwise_from_the_top_left_and_angles_are_clockwise():
    np.testing.assert_allclose(geometry.rectangles((5, 2), (10, 4), 0), [[0, 0], [10, 0], [10, 4], [0, 4]])
    np.testing.assert_allclose(
        geometry.rectangles((2, 5), (10, 4), math.pi / 2), [[4, 0], [4, 10], [0, 10], [0, 0]], atol=1e-6
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rectangle_gives_back_its_size_angle_and_area(seed):
    centre, size, angle = rectangle(np.random.default_rng(seed))
    quad = geometry.rectangles(centre, size, angle)
    assert [*geometry.sizes(quad), geometry.angles(quad)] == pytest.approx([*size, angle], abs=1e-3)
    assert geometry.signed_area(quad) == pytest.approx(size.prod(), rel=1e-4)
    assert geometry.thickness(quad) == pytest.approx(size[1], abs=1e-3)
    fitted, *rest = geometry.fit_rectangle(quad)
    assert [*fitted, *rest] == pytest.approx([*centre, *size, geometry.wrap(angle)], abs=1e-2)
    np.testing.assert_allclose(
        quad + 2 * geometry.outward(quad), geometry.rectangles(centre, size + 4, angle), atol=1e-3
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_overlap_is_what_counting_pixels_gives(seed):
    rng = np.random.default_rng(seed)
    a, b = star(rng), star(rng)
    masks = [cv2.fillPoly(np.zeros((2000, 2000), np.uint8), [np.int32(one * 10)], 1) for one in (a, b)]
    assert geometry.overlap(a, b) == pytest.approx((masks[0] & masks[1]).sum() / 100, rel=0.02)
    assert geometry.overlap(a, a) == pytest.approx(abs(geometry.signed_area(a)), rel=1e-4)


def test_boxes_that_only_touch_share_nothing():
    assert geometry.overlaps([geometry.box_quad(0, 0, 5, 5)], [geometry.box_quad(5, 0, 9, 5)]) == {}


@pytest.mark.parametrize("seed", range(5))
def test_overlaps_lists_every_pair_in_order(seed):
    rng = np.random.default_rng(seed)
    first, second = ([star(rng) + rng.uniform(0, 400, 2) for _ in range(12)] for _ in range(2))
    for others in (second, first):
        each = {(i, j): geometry.overlap(a, b) for i, a in enumerate(first) for j, b in enumerate(others)}
        expected = {pair: area for pair, area in each.items() if area}
        assert list(geometry.overlaps(first, others)) == list(expected)
        assert geometry.overlaps(first, others) == pytest.approx(expected)


def test_outlines_that_cross_themselves_or_hold_nothing_are_measured():
    square = geometry.box_quad(0, 0, 10, 10)
    odd = [
        square[[0, 1, 3, 2]],
        geometry.box_quad(0, 5, 10, 5),
        np.full((4, 2), 3),
        np.float32([[1, 1], [5, 5], [1, 1]]),
    ]
    assert geometry.overlaps(odd, [square]) == {(0, 0): 50}
    assert geometry.covered(square[None], np.zeros((0, 4, 2))).tolist() == [0]


def test_cutting_keeps_what_is_inside():
    window = geometry.box_quad(0, 0, 10, 10)
    arch = np.array([[1, 5], [1, -4], [9, -4], [9, 5], [7, 5], [7, -2], [3, -2], [3, 5]])
    assert geometry.signed_area(geometry.cut(window + 6, window)) == 16
    assert geometry.bounds([geometry.cut(arch, window)]).tolist() == [[1, 0, 9, 5]]
    assert geometry.cut(window + (10, 0), window).shape == (0, 2)


def test_links_join_groups():
    assert geometry.connected(6, [(4, 1), (2, 5), (0, 4)]) == [[0, 1, 4], [2, 5], [3]]


def test_straightening_a_whole_turned_picture_is_exact():
    pixels = np.random.default_rng(0).integers(0, 256, (8, 12, 3), np.uint8)
    from_the_right = np.roll(geometry.box_quad(0, 0, 12, 8), -1, axis=0)
    np.testing.assert_array_equal(resample.straighten(pixels, from_the_right, 8, 12), np.rot90(pixels))


def test_shrinking_does_not_alias():
    stripes = np.tile(np.uint8([0, 255]), (400, 200))
    assert np.ptp(resample.resize(stripes, 57, 57)) < 10
