"""The `fast` post-processing on perfect maps, which are the training targets."""

import math

import numpy as np
import pytest

from fcn_text import detect_with, geometry
from fcn_text.client.pipelines import base
from fcn_text.data.labels import Scene, Shape
from fcn_text.manifest import Manifest
from fcn_text.training import targets

BLANK = np.zeros((320, 320, 3), np.uint8)
MODEL = Manifest("fast", {}, ["line"], [], {"fast": None})


def found_from(quads, oriented=True):
    def run(network, batch):
        packed = targets.fast(Scene(batch[0], {"line": [Shape(quad, oriented=oriented) for quad in quads]}))
        return {name: one[None, ..., : one.shape[-1] // 2].astype(np.float32) for name, one in packed.items()}

    return detect_with(run, MODEL, BLANK, size=320)


@pytest.mark.parametrize("seed", range(24))
def test_a_box_comes_back_from_its_targets_with_its_first_corner(seed):
    rng = np.random.default_rng(seed)
    quad = geometry.rectangles(rng.uniform(140, 180, 2), rng.uniform((100, 14), (220, 50)), seed * math.pi / 12)
    np.testing.assert_allclose(found_from([quad]).quads, [quad], atol=3)


@pytest.mark.parametrize("degrees", [0, 5, 45, 90, 180, -100])
def test_touching_lines_stay_apart_and_come_in_rows_of_their_own_frame(degrees):
    centres = np.array([(x, y) for y in (-20, 0, 20) for x in (-60, 60)]) @ geometry.frame(math.radians(degrees)) + 160
    found = found_from(geometry.rectangles(centres, np.full((6, 2), (100, 20)), np.full(6, math.radians(degrees))))
    np.testing.assert_allclose(found.quads.mean(1), centres, atol=2)
    np.testing.assert_allclose(geometry.wrap(found.angles - degrees, 360), 0, atol=1.5)


def test_a_box_with_no_way_up_is_taken_as_upright():
    assert found_from([geometry.rectangles((160, 160), (150, 30), math.pi)], oriented=False).angles == pytest.approx(
        [0], abs=1
    )


@pytest.mark.parametrize("centre", [(40, 40), (280, 280), (20, 160), (160, 305)])
def test_a_box_at_the_border_has_four_corners_inside_and_keeps_its_angle(centre):
    found = found_from([geometry.rectangles(centre, (200, 30), math.pi / 4)])
    (quad,) = found.quads
    assert 0 <= quad.min() <= quad.max() <= 320
    assert len(np.unique(quad.round(), axis=0)) == 4
    assert geometry.signed_area(quad) > 0
    assert found.angles == pytest.approx([45], abs=2)


def test_a_curved_line_is_held_whole():
    arc = geometry.unit(np.linspace(-2.4, -0.74, 8))
    band = np.concatenate([arc * 130, arc[::-1] * 105]).astype(np.float32) + (160, 220)
    (quad,) = found_from([band], oriented=False).quads
    assert geometry.overlap(band, quad) > 0.95 * geometry.signed_area(band)


@pytest.mark.parametrize("shape", [(1100, 1000), (70, 20_000), (3000, 2100)])
def test_tiles_join_without_a_seam_and_are_of_bounded_size(shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)

    def run(network, batch):
        assert batch[0, ..., 0].size <= base.TILE**2
        return {"fine": batch[:, ::2, ::2, :1].astype(np.float32), "coarse": batch[:, ::4, ::4].astype(np.float32)}

    maps = base.look(run, "any", pixels)
    np.testing.assert_array_equal(maps["fine"], pixels[::2, ::2, :1])
    np.testing.assert_array_equal(maps["coarse"], pixels[::4, ::4])
