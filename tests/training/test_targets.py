import random

import cv2
import numpy as np
import pytest

from fcn_text import geometry
from fcn_text.data.labels import Scene, Shape
from fcn_text.training import crops, mining, targets
from fcn_text.training.tasks import TASKS

BLANK = np.zeros((128, 256, 3), np.uint8)
LINE = Shape(geometry.box_quad(40, 40, 200, 80))


@pytest.mark.parametrize("crop", [crops.square, crops.strip, mining.strip])
@pytest.mark.parametrize("seed", range(15))
def test_labels_move_with_their_pixels(crop, seed):
    quad = geometry.rectangles((900, 500), (500, 120), 0.3)
    pixels = cv2.fillPoly(np.full((1200, 1600, 3), 90, np.uint8), [np.int32(quad)], (200, 0, 0))
    view = crop(Scene(pixels, {"line": [Shape(quad)]}), random.Random(seed), 256)
    red = (view.pixels[..., 0] > 145) & (view.pixels[..., 1] < 45)
    truth = targets.text_block(view)["block"][..., 0] > 0.5
    assert not cv2.erode(np.uint8(red ^ truth), np.ones((3, 3)), borderValue=0).any()


def test_line_labels_teach_words_their_background_only():
    word = targets.fast(Scene(BLANK, {"line": [LINE]}))["word"]
    assert not word[..., 0].any()
    assert (word[30, 60, 1], word[5, 5, 1]) == (0, 1)


def test_tiny_and_illegible_text_is_in_the_block_map_and_teaches_no_kernel():
    tiny, illegible = Shape(geometry.box_quad(40, 100, 200, 104)), Shape(LINE.points, ignore=True)
    made = targets.fast(Scene(BLANK, {"line": [tiny, illegible]}))
    assert made["block"][25, 30, 0] > 0.7
    assert made["block"][15, 30, 0] == 1
    assert made["line"][[51, 30], 60].tolist() == [[0, 0], [0, 0]]
    assert np.exp(made["height"][25, 30, 0]) == pytest.approx(4, abs=0.1)


def test_a_lone_narrow_digit_has_a_kernel_that_counts_more_than_a_lines_middle():
    digit, line = (Shape(geometry.box_quad(left, 40, right, 54)) for left, right in ((20, 25), (60, 240)))
    made = targets.fast(Scene(BLANK, {"line": [digit, line]}))["line"]
    assert made[23, 11, 0] == made[23, 75, 0] == 1
    assert made[23, 11, 1] > made[23, 75, 1]


def test_the_background_past_a_lines_end_counts_more_than_that_beside_it():
    truth, weights = targets.fast(Scene(BLANK, {"line": [LINE]}))["line"].transpose(2, 0, 1)
    assert truth[30, 108] == truth[30, 12] == truth[18, 60] == 0
    assert weights[30, 108] == weights[30, 12] > weights[18, 60] > weights[5, 5]


def test_a_users_corner_order_teaches_no_way_up():
    assert not targets.fast(Scene(BLANK, {"line": [LINE]}))["up"].any()


def test_a_centroid_is_fifteen_percent_of_its_characters_height():
    character = Shape(geometry.box_quad(40, 20, 100, 120))
    truth = targets.plain_centroid(Scene(BLANK, {"line": [], "character": [character]}))["centroid"][..., 0]
    assert cv2.boundingRect(np.uint8(truth)) == pytest.approx((55, 55, 30, 30), abs=1)


@pytest.mark.parametrize(
    ("top", "bottom", "peak"),
    [(2, 30, 1), (7.2, 24.8, 0.5), (-32, 64, 0), (11, 21, 0)],
    ids=["fitting", "loose", "sliver", "twice too high"],
)
def test_centroids_fade_as_the_strip_fits_their_line_worse(top, bottom, peak):
    line, character = (Shape(geometry.box_quad(40, top, right, bottom)) for right in (200, 60))
    labelled = targets.centroid(Scene(BLANK[:32], {"line": [line], "character": [character]}))["centroid"]
    assert labelled[16, 50] == pytest.approx([peak, 1], abs=0.1)
    assert labelled[16, 150].tolist() == [0, 1]
    weak = targets.centroid(Scene(BLANK[:32], {"line": [line]}))["centroid"]
    assert weak[16, 150] == pytest.approx([peak, float(peak == 0)], abs=0.1)
    assert weak[16, 230].tolist() == [0, 1]


def test_mined_strips_run_along_what_only_looks_like_text():
    """Rows of windows at 30 degrees, and no label: a strip cut at random would seldom lie along one."""
    centres = (np.indices((40, 15)).reshape(2, -1).T * (22, 60) - (150, 450)) @ geometry.frame(0.52)
    pixels = np.full((400, 400, 3), 220, np.uint8)
    cv2.fillPoly(pixels, np.int32(geometry.rectangles(centres, (14, 18), 0.52)), (30, 30, 30))

    def along_a_row(crop):
        strips = [crop(Scene(pixels, {"line": []}), random.Random(seed), 256).pixels for seed in range(40)]
        return sum((one[6:26, 64:192, 0] < 100).mean() > 0.5 for one in strips)

    assert along_a_row(mining.strip) > 10 > 3 > along_a_row(crops.strip)


def test_red_stays_red_unless_hues_may_change():
    scene = Scene(np.full((600, 600, 3), (200, 40, 40), np.uint8), {"line": []})

    def reds(hues):
        stacks = [TASKS["kernels"].examples(scene, random.Random(seed), 64, 0, hues)["image"] for seed in range(10)]
        middles = np.concatenate(stacks)[:, 32, 32].astype(int)
        return middles[:, 0] > middles[:, 1:].max(1) + 15

    assert reds(False).all()
    assert not reds(True).all()


def test_a_seam_parts_touching_lines_and_leaves_a_lone_one_whole():
    lines = [Shape(geometry.box_quad(40, top, 200, top + 20)) for top in (20, 40, 90)]
    truth, weight = targets.text_block(Scene(BLANK, {"line": lines}))["block"][:, 100].T
    starts, ends = np.flatnonzero(np.diff(truth > 0.5)).reshape(-1, 2).T + 1
    np.testing.assert_allclose([starts, ends], [[20, 43, 90], [37, 60, 110]], atol=1)
    assert weight[40] == pytest.approx(targets.GAP_WEIGHT * weight[30], rel=0.01)


def test_the_papers_truth_is_the_labelled_boxes_and_nothing_more():
    lines = [Shape(geometry.box_quad(40, top, 200, top + 20)) for top in (20, 40)]
    truth, weight = targets.plain_block(Scene(BLANK, {"line": lines}))["block"].transpose(2, 0, 1)
    assert cv2.boundingRect(np.uint8(truth)) == pytest.approx((40, 20, 160, 40), abs=1)
    assert truth[21:59, 41:199].all()
    assert (weight == 1).all()
    words = [Shape(geometry.box_quad(left, 20, left + 70, 40)) for left in (40, 130)]
    truth = targets.plain_block(Scene(BLANK, {"line": lines[:1], "word": words}))["block"][..., 0]
    assert truth[30, [70, 120, 160]].tolist() == [1, 0, 1]
