"""The `fast` post-processing on perfect maps, which are the training targets."""

import math

import cv2
import numpy as np
import pytest

from fcn_text import detect_with, geometry
from fcn_text.client.pipelines import base
from fcn_text.client.pipelines.fast import passes, suppression
from fcn_text.client.pipelines.fast.covers import covers
from fcn_text.client.pipelines.fast.kernels import Boxes
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.client.pipelines.fast.passes import Pass
from fcn_text.data.labels import Scene, Shape
from fcn_text.manifest import Manifest
from fcn_text.training import targets

MODEL = Manifest("fast", {}, ["line"], [], {"fast": None})
WITH_UPRIGHT = Manifest("fast", {}, ["line"], [], {"fast": None, "upright": None})


def perfect(pixels, lines):
    packed = targets.fast(Scene(pixels, {"line": lines}))
    maps = {name: one[None, ..., : one.shape[-1] // 2].astype(np.float32) for name, one in packed.items()}
    # A height is taught in a line's core alone, and a network gives the same one all around it.
    maps["height"][0] = cv2.dilate(maps["height"][0], np.ones((5, 5)))
    maps["height"][0, ..., 0] = np.where(packed["height"][..., 2], packed["height"][..., 0], maps["height"][0, ..., 0])
    maps["height"][maps["height"] == 0] = math.log(30)
    return maps


def toward_the_ink(batch):
    """An upright network for `found_from`'s pictures: up is the half of a strip that has more ink."""
    halves = abs(batch - np.median(batch, (1, 2, 3), keepdims=True)).reshape(len(batch), 2, 2, -1).mean(-1)
    return {"up": np.sign(halves[..., 1] - halves[..., 0])[..., None, None] * (0, 0.5)}


def found_from(outlines, model=WITH_UPRIGHT):
    """Each line is drawn as a stripe in its upper half."""
    pixels = np.zeros((320, 320, 3), np.uint8)
    for top, bottom in (np.split(outline, 2) for outline in outlines):
        stripe = np.concatenate([0.85 * top + 0.15 * bottom[::-1], 0.65 * top[::-1] + 0.35 * bottom])
        cv2.fillPoly(pixels, [stripe.round().astype(np.int32)], (255, 255, 255))

    def run(network, batch):
        return toward_the_ink(batch) if network == "upright" else perfect(batch[0], list(map(Shape, outlines)))

    return detect_with(run, model, pixels, size=320)


@pytest.mark.parametrize("seed", range(24))
def test_a_box_comes_back_from_its_targets_with_its_first_corner(seed):
    rng = np.random.default_rng(seed)
    quad = geometry.rectangles(rng.uniform(140, 180, 2), rng.uniform((100, 14), (220, 50)), seed * math.pi / 12)
    (found,) = found_from([quad]).quads
    np.testing.assert_allclose(found, quad, atol=3)


@pytest.mark.parametrize("degrees", [0, 5, 45, 90, 180, -100])
def test_touching_lines_stay_apart_and_come_in_rows_of_their_own_frame(degrees):
    centres = np.array([(x, y) for y in (-20, 0, 20) for x in (-60, 60)]) @ geometry.frame(math.radians(degrees)) + 160
    found = found_from(geometry.rectangles(centres, np.full((6, 2), (100, 20)), np.full(6, math.radians(degrees))))
    np.testing.assert_allclose(found.quads.mean(1), centres, atol=2)
    np.testing.assert_allclose(geometry.wrap(found.angles - degrees, 360), 0, atol=1.5)


def test_without_an_upright_network_a_box_is_taken_as_upright():
    found = found_from([geometry.rectangles((160, 160), (150, 30), math.pi)], MODEL)
    assert found.angles == pytest.approx([0], abs=1)


@pytest.mark.parametrize("centre", [(40, 40), (280, 280), (20, 160), (160, 305)])
def test_a_box_at_the_border_has_four_corners_inside_and_keeps_its_angle(centre):
    found = found_from([geometry.rectangles(centre, (200, 30), math.pi / 4)])
    (quad,) = found.quads
    assert 0 <= quad.min() <= quad.max() <= 320
    assert len(np.unique(quad.round(), axis=0)) == 4
    assert geometry.signed_area(quad) > 0
    assert found.angles == pytest.approx([45], abs=2)


@pytest.mark.parametrize("seed", range(16))
def test_a_curved_line_is_held_whole_and_outlined_from_its_top_left(seed):
    rng = np.random.default_rng(seed)
    radius, height, span = rng.uniform((80, 16, 1.2), (110, 26, 4))
    smile = seed % 2  # Read from outside the circle, and so against the clock.
    arc = geometry.unit(rng.uniform(0, 7) + np.linspace(0, -span if smile else span, 20))
    top, bottom = (radius - height, radius) if smile else (radius, radius - height)
    band = np.concatenate([arc * top, arc[::-1] * bottom]).astype(np.float32) + 160
    found = found_from([band])
    (quad,), (outline,) = found.quads, found.polygons
    assert geometry.overlap(band, quad) > 0.97 * geometry.signed_area(band)
    assert geometry.overlap(band, outline) > 0.87 * max(map(geometry.signed_area, (band, outline)))
    assert math.dist(outline[0], band[0]) < 0.5 * height


def test_a_straight_line_has_its_quad_for_an_outline():
    found = found_from([geometry.rectangles((160, 160), (250, 20), 0.4)])
    np.testing.assert_array_equal(found.polygons, found.quads)


def passes_over(size, bars):
    """What is found of black bars on white by a network that takes each for a line, and each pass's pixels."""
    pixels, shown = np.full((*size[::-1], 3), 255, np.uint8), []
    for x, y, width, height in bars:
        pixels[y : y + height, x : x + width] = 0

    def run(network, batch):
        shown.append(batch[0, ..., 0].size)
        seen = cv2.connectedComponentsWithStats(np.uint8(batch[0, ..., 0] < 190))[2][1:]
        return perfect(batch[0], [Shape(geometry.box_quad(x, y, x + w, y + h)) for x, y, w, h, _ in seen])

    return detect_with(run, MODEL, pixels), shown


def bounds_of(bars):
    return [(x, y, x + width, y + height) for x, y, width, height in bars]


def test_text_of_a_good_size_takes_one_pass():
    found, shown = passes_over((1600, 1200), [(200, 200, 900, 80)])
    assert (len(found), len(shown)) == (1, 1)


def test_small_text_in_two_corners_gets_two_small_passes_and_each_line_one_box():
    bars = [(30, 30, 200, 8), (200, 500, 900, 80), (1300, 1100, 240, 9)]
    found, (_, *finer) = passes_over((1600, 1200), bars)
    np.testing.assert_allclose(geometry.bounds(found.quads), bounds_of(bars), atol=5)
    assert len(finer) == 2
    assert sum(finer) < 1600 * 1200 / 4


def test_specks_all_over_a_large_scan_get_small_passes():
    specks = [(x, y, 14, 7) for x in range(300, 2400, 600) for y in range(300, 2400, 600)]
    _, (first, *finer) = passes_over((2400, 2400), specks)
    assert len(finer) >= len(specks)
    assert sum(finer) < 2 * first


def seen(bounds, score, scale=1):
    """A pass over a whole picture that found these boxes, 20 pixels high."""
    quads = np.stack([geometry.box_quad(*one) for one in bounds])
    boxes = Boxes(quads, np.zeros((len(quads), 0, 2)), np.full(len(quads), score), np.full(len(quads), 20.0))
    return Pass(np.array([0, 0, 400, 400]), None, scale, None, None, {"line": boxes})


@pytest.mark.parametrize("scale", [0.25, 20])
def test_a_surer_box_that_was_seen_too_small_or_too_large_falls(scale):
    line = [(50, 100, 250, 120)]
    assert suppression.merged([seen(line, 0.95, scale), seen(line, 0.8)], "line", Parameters()).scores.tolist() == [0.8]


def test_a_fallen_box_suppresses_no_other():
    found = [seen([(left, 100, left + 100, 120)], score) for left, score in ((50, 0.9), (100, 0.8), (150, 0.7))]
    assert suppression.merged(found, "line", Parameters()).scores.tolist() == [0.9, 0.7]


def test_faint_text_is_covered_with_its_neighbours_only_if_it_is_low():
    block, heights = np.zeros((2, 9, 20))
    block[4, [4, 15]], heights[4, [4, 15]] = 1.5 * Parameters.cover_threshold, np.log([10, 60])
    whole = np.array([0, 0, 80, 36])
    (cover,) = covers([Pass(whole, whole, 1, block, heights, {})], Parameters())
    assert cover.mask[3:6, 3:6].sum() == cover.mask.sum() == 9


def test_a_box_astride_better_ones_of_another_pass_falls():
    coarse, fine = seen([(50, 113, 250, 137)], 0.8), seen([(50, 100, 250, 120), (50, 130, 250, 150)], 0.9)
    assert suppression.merged([coarse, fine], "line", Parameters()).scores.tolist() == [0.9, 0.9]


def test_a_line_that_a_finer_pass_cuts_keeps_its_whole_box():
    bars = [(100, 500, 1400, 44), (700, 552, 200, 9)]
    np.testing.assert_allclose(geometry.bounds(passes_over((1600, 1200), bars)[0].quads), bounds_of(bars), atol=5)


def test_the_first_pass_never_shrinks_six_pixels_to_nothing():
    bars = [(5000, 3000, 60, 6)]
    np.testing.assert_allclose(geometry.bounds(passes_over((6000, 4000), bars)[0].quads), bounds_of(bars), atol=2)


def test_a_huge_window_of_small_text_is_not_enlarged():
    block, heights = np.ones((400, 600)), np.full((400, 600), math.log(4))
    whole = np.array([0, 0, 6000, 4000])
    ((_, scale),) = passes._finer(Pass(whole, whole, 0.4, block, heights, {}), Parameters())
    assert scale == 1
    assert not passes._finer(Pass(whole, whole, 1, block, heights, {}), Parameters())


def test_very_large_text_gets_a_coarser_pass_and_one_box():
    found, shown = passes_over((700, 500), [(30, 100, 640, 260)])
    assert len(found) == 1
    assert shown[1] < shown[0] / 5


@pytest.mark.parametrize("shape", [(1100, 1000), (70, 20_000), (3000, 2100)])
def test_tiles_join_without_a_seam_and_are_of_bounded_size(shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)

    def run(network, batch):
        assert batch[0, ..., 0].size <= base.TILE**2
        return {"fine": batch[:, ::2, ::2, :1].astype(np.float32), "coarse": batch[:, ::4, ::4].astype(np.float32)}

    maps = base.infer(run, "any", pixels)
    np.testing.assert_array_equal(maps["fine"], pixels[::2, ::2, :1])
    np.testing.assert_array_equal(maps["coarse"], pixels[::4, ::4])
