"""Each stage of the papers' post-processing, on drawn input with a known answer."""

import itertools
import math
import tracemalloc

import cv2
import numpy as np
import pytest

from fcn_text import Detector, detect_with, geometry
from fcn_text.client.pipelines import blanks, blocks
from fcn_text.client.pipelines.zhang import candidates, centroids, components, orientation
from fcn_text.client.pipelines.zhang.parameters import Parameters
from fcn_text.manifest import Manifest
from tests import pictures

PAPER = Parameters()
ANGLES = [0, 45, 90, 89, -88, -30]


def row(degrees, count=8, centre=(250, 250), side=24, pitch=34):
    """Square characters along a line."""
    centres = (np.arange(count) - (count - 1) / 2)[:, None] * pitch * geometry.unit(math.radians(degrees)) + centre
    return geometry.rectangles(centres, np.full((count, 2), side), np.full(count, math.radians(degrees)))


def inked(quads):
    return cv2.fillPoly(np.full((500, 500, 3), 255, np.uint8), np.int32(quads), (0, 0, 0))


def perfect(network, batch):
    """Blocks are ink with its gaps closed, and centroids are the middles of blots."""
    ink = [np.uint8(image[..., 0] < 128) for image in batch]
    if network == "centroid":
        depths = [cv2.distanceTransform(one, cv2.DIST_L2, 3).clip(0, 32) for one in ink]
        return {"centroid": np.stack([cv2.GaussianBlur(one, (9, 9), 2) for one in depths])[..., None] / 12}
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (max(batch.shape[1:3]) // 50 * 2 + 1,) * 2)
    return {
        "block": np.stack([cv2.erode(cv2.dilate(one, disc), np.ones((3, 3))) for one in ink])[..., None].astype(
            np.float32
        )
    }


def model(pipeline, **parameters):
    return Manifest(pipeline, parameters, ["line", "word"], [], dict.fromkeys(["text-block", "centroid"]))


def test_blocks_are_connected_filled_and_not_specks():
    mask = np.zeros((50, 50), bool)
    mask[5:25, 5:35], mask[10:20, 10:20], mask[40, 40] = True, False, True
    ((window, inside),) = blocks.blocks(mask, 10)
    assert window == np.s_[5:25, 5:35]
    assert inside.all()


@pytest.mark.parametrize("inverted", [False, True])
def test_components_obey_t1_and_t2(inverted):
    speck, bar = geometry.box_quad(100, 250, 104, 254), geometry.box_quad(400, 225, 408, 275)
    grey = inked([*row(0, count=5), speck, bar])[200:300, :, 0]
    found = components.components(255 - grey if inverted else grey, np.ones_like(grey), PAPER)
    np.testing.assert_allclose(np.sort(found.mean(1)[:, 0]), row(0, count=5).mean(1)[:, 0], atol=3)


def test_the_nested_regions_of_a_character_count_once():
    grey = np.full((60, 240), 255, np.uint8)
    for x, (inset, shade) in itertools.product((10, 90, 170), enumerate((180, 90, 0))):
        grey[10 + inset : 50 - inset, x + inset : x + 40 - inset] = shade
    found, each = (components.components(grey, np.ones_like(grey), Parameters(nesting=one)) for one in (0.7, 1))
    assert len(found) == 3 < len(each)


@pytest.mark.parametrize("degrees", ANGLES)
def test_projection_finds_the_angle_of_two_lines(degrees):
    beside = 250 + 40 * geometry.turn(geometry.unit(math.radians(degrees)))
    found = orientation.orientation(np.concatenate([row(degrees), row(degrees, 5, beside)]), PAPER.angle_step)
    assert abs(geometry.wrap(math.degrees(found) - degrees, 180)) <= 1.5


def test_groups_need_like_heights_a_level_pair_and_nearness():
    boxes = geometry.bounds(
        [*row(0, 3, (100, 100)), *row(0, 2, (100, 140)), *row(0, 1, (180, 100), 50), *row(0, 1, (400, 100))]
    )
    assert sorted(map(sorted, candidates.groups(boxes, PAPER))) == [[0, 1, 2], [3, 4], [5], [6]]


def test_a_candidate_reaches_the_ends_of_its_block():
    inside = np.zeros((500, 500), np.uint8)
    inside[230:270, 50:450] = 1
    (quad,) = candidates.candidates(row(0, count=3), inside, 0, PAPER)
    assert geometry.bounds([quad])[0] == pytest.approx([50, 235, 450, 265], abs=1.5)


def test_five_thousand_components_need_no_table_of_pairs():
    outlines = np.concatenate([row(0, 100, (1750, 20 + 40 * line)) for line in range(50)])
    tracemalloc.start()
    angle = orientation.orientation(outlines, PAPER.angle_step)
    found = candidates.candidates(outlines, np.ones((2000, 3500), np.uint8), angle, PAPER)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found) == 50
    assert peak < 60e6


def test_extreme_points_count_a_plateau_once():
    chances = np.zeros((32, 100), np.float32)
    chances[15:18, 69:72], chances[16, 20], chances[16, 45] = 0.9, 0.7, 0.1
    points, scores = centroids.extreme_points(chances, 0.3)
    assert points.tolist() == [[20, 16], [70, 16]]
    assert scores == pytest.approx([0.7, 0.9])


@pytest.mark.parametrize(
    ("points", "verdict"),
    [
        ([(0, 16), (30, 17), (60, 16)], True),
        ([(0, 16)], False),
        ([(0, 4), (30, 14), (60, 24)], False),
        ([(0, 4), (20, 28), (40, 28), (60, 4)], False),
    ],
)
def test_centroids_must_be_several_level_and_straight(points, verdict):
    assert centroids.is_row(np.array(points, float), PAPER) == verdict


def scored(*rows):
    """A centroid network that gives each strip in turn a level row of peaks with these scores."""

    def run(_, batch):
        maps = np.zeros((*batch.shape[:3], 1), np.float32)
        for one, scores in zip(maps, rows, strict=True):
            one[16, 8 : 8 + 16 * len(scores) : 16, 0] = scores
        return {"centroid": maps}

    return run


@pytest.mark.parametrize(("longer", "winner"), [([0.61] * 4, 1), ([0.59] * 4, 0), ([0.9, 0.9, 0.15, 0.15], 0)])
def test_the_greater_sum_wins_unless_its_mean_falls_short(longer, winner):
    quads = np.stack([geometry.box_quad(0, 0, 100, 32), geometry.box_quad(0, 0, 120, 32)])
    (line,) = centroids.lines(inked([]), quads, scored([0.9, 0.9], longer), PAPER, 0.6)
    assert line.quad.tolist() == quads[winner].tolist()


def test_suppression_keeps_the_greater_sum():
    quads = np.stack([geometry.box_quad(*box) for box in [(0, 0, 40, 10), (0, 0, 100, 10), (0, 20, 40, 30)]])
    assert centroids.suppress(quads, np.array([2.0, 5.0, 1.0]), 0.5) == [1, 2]


@pytest.mark.parametrize("inverted", [False, True])
def test_a_line_is_parted_at_its_blanks(inverted):
    characters = np.concatenate([row(0, 4, (130, 250), pitch=28), row(0, 3, (260, 250), pitch=28)])
    pixels, along = inked(characters), (characters[..., 0].mean(1) - 60) / 260
    line = geometry.box_quad(60, 234, 320, 266)
    parts = blanks.partition(255 - pixels if inverted else pixels, line, PAPER.blank, along)
    np.testing.assert_allclose(geometry.bounds(parts)[:, ::2], [[74, 187], [218, 303]], atol=1.5)
    assert len(blanks.partition(pixels, line, PAPER.blank, along[:4])) == 1  # Ink without centroids is no word.


@pytest.mark.parametrize("pipeline", ["zhang", "supervised"])
def test_a_block_of_two_words_is_one_line_or_two_words(pipeline):
    def one_block(network, batch):
        if network == "centroid":
            return perfect(network, batch)
        line = 1 - inked([geometry.box_quad(72, 234, 305, 266)])[..., 0] / np.float32(255)
        return {"block": cv2.resize(line, batch.shape[1:3])[None, ..., None]}

    picture = inked(np.concatenate([row(0, 4, (130, 250), pitch=28), row(0, 3, (260, 250), pitch=28)]))
    stored = model(pipeline, scales=[512])
    assert len(detect_with(one_block, stored, picture)) == 1
    found = detect_with(one_block, stored, picture, level="word")
    np.testing.assert_allclose(geometry.bounds(found.quads)[:, ::2], [[74, 187], [218, 303]], atol=3)


def test_a_block_without_components_is_still_a_candidate():
    found = detect_with(perfect, model("zhang", t1=0.9), inked(row(0)))
    assert pictures.f_score(found, [geometry.rectangles((250, 250), (272, 32), 0)]) == 1
    assert not detect_with(perfect, model("zhang", t1=0.9, core_threshold=1), inked(row(0)))


def test_a_row_of_components_in_a_faint_block_is_vetoed():
    def faint(network, batch):
        return {name: one * (0.4 if name == "block" else 1) for name, one in perfect(network, batch).items()}

    assert not detect_with(faint, model("zhang"), inked(row(0)))
    assert len(detect_with(faint, model("zhang", least_salience=0), inked(row(0)))) == 1


def test_a_stubby_block_is_boxed_level():
    (quad,), _ = blocks.rectangles(cv2.circle(np.zeros((60, 60), np.float32), (30, 30), 20, 1, -1), 0.5, 1)
    assert quad.tolist() == geometry.box_quad(10, 10, 51, 51).tolist()


@pytest.mark.parametrize("pipeline", ["zhang", "supervised"])
@pytest.mark.parametrize("degrees", ANGLES)
def test_one_line_is_one_box_at_any_angle(pipeline, degrees):
    found = detect_with(perfect, model(pipeline), inked(row(degrees)))
    assert pictures.f_score(found, [geometry.rectangles((250, 250), (272, 32), math.radians(degrees))]) == 1


def test_the_centroid_filter_drops_a_block_with_no_characters():
    def no_centroids(network, batch):
        return {name: one * (network != "centroid") for name, one in perfect(network, batch).items()}

    assert len(detect_with(no_centroids, model("zhang"), inked(row(0)))) == 0


def test_explain_draws_every_stage_and_side_output(models):
    stages = Detector(models["zhang"]).explain(pictures.sign()[0])
    kinds = {name.partition(" at ")[0] for name in stages}
    assert kinds == {"salient map", "blocks", "components", "orientations", "candidates", "result"} | {
        f"side{n}" for n in range(1, 6)
    }
    assert {one.shape for one in stages.values()} == {(320, 480, 3)}
