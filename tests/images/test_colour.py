import struct

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from fcn_text import images
from tests import pictures
from tests.pictures import encoded
from tests.test_images import PIXELS, assert_is_the_sign

GREY = PIXELS[..., 0]


def deep(bits, dtype=np.uint16, pixels=GREY):
    return np.rint(pixels / 255 * (2**bits - 1)).astype(dtype)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG2000"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_fewer_bits_stored_in_16_are_scaled_by_their_own_range(bits, kind):
    assert_is_the_sign(encoded(Image.fromarray(deep(bits)), kind), error=0.05)
    assert_is_the_sign(deep(bits), error=0.05)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("bits", [8, 10, 12, 16])
@pytest.mark.parametrize("alpha", [False, True])
def test_so_are_those_of_a_colour_picture(bits, suffix, alpha):
    pixels = deep(bits, pixels=PIXELS)
    pixels = np.dstack([pixels, np.full_like(GREY, 65535, np.uint16)]) if alpha else pixels
    assert_is_the_sign(cv2.imencode(suffix, pixels)[1].tobytes(), error=0.05)


@pytest.mark.parametrize(
    "levels",
    [
        *(deep(bits, np.int32) for bits in (8, 12, 16, 24, 31)),
        deep(12, np.int32) - 1024,
        GREY.astype(np.float32),
        (GREY / 255).astype(np.float32),
    ],
)
def test_a_32_bit_tiff_is_its_8_bit_twin(levels):
    assert_is_the_sign(encoded(Image.fromarray(levels), "TIFF"), error=0.05)


def test_unsigned_32_bit_samples_do_not_wrap_round():
    content = encoded(Image.fromarray(deep(32, np.uint32).view(np.int32)), "TIFF")
    signed, unsigned = (struct.pack("<HHIH", ExifTags.Base.SampleFormat, 3, 1, kind) for kind in (2, 1))
    assert signed in content
    assert_is_the_sign(content.replace(signed, unsigned), error=0.05)


def test_a_16_bit_tiff_in_which_white_is_zero_is_no_negative():
    content = encoded(Image.fromarray(~deep(16)), "TIFF")
    black, white = (struct.pack("<HHIH", ExifTags.Base.PhotometricInterpretation, 3, 1, kind) for kind in (1, 0))
    assert_is_the_sign(content.replace(black, white), error=0.05)


def test_a_hot_pixel_does_not_darken_a_12_bit_picture():
    levels = deep(12)
    levels[3, 3] = 65535
    assert_is_the_sign(levels, error=0.05)


def test_a_faint_or_blank_16_bit_scan_is_not_stretched():
    noise = np.random.default_rng(0).integers(-200, 200, GREY.shape)
    for levels in (52_000 + GREY.astype(int) * 30, 61_000 + noise, noise * 0, noise * 0 + 65_535):
        content = encoded(Image.fromarray(levels.astype(np.uint16)), "PNG")
        np.testing.assert_array_equal(images.read(content).pixels()[..., 0], levels >> 8)


@pytest.mark.parametrize(
    "array",
    [
        PIXELS.astype(np.int32),
        GREY.astype(np.int64),
        np.dstack([GREY, GREY | 255]),
        np.dstack([GREY * 0, ~GREY]),
        np.dstack([GREY * 0, ~GREY]).astype(np.int64),
    ],
)
def test_wide_integers_and_grey_with_alpha_are_read(array):
    assert_is_the_sign(array, error=0.01)


def beside_a_panel(inks, panel):
    image = Image.new("RGBA", (900, 320))
    image.paste(panel, (520, 10, 890, 310))
    for row, ink in enumerate(inks):
        line = pictures.written((500, 100), [(30, 20, "Harbour Lights", 48)], (0, 0, 0, 0), ink, "RGBA")[0]
        image.paste(line, (0, 100 * row))
    return image


@pytest.mark.parametrize(
    ("inks", "panel"),
    [
        (["black"], "white"),
        (["white"], "black"),
        (["black", "white"], "grey"),
        (["black", "white", "grey"], "white"),
        (["#00000030", "#ffffff30", "yellow"], "black"),
    ],
)
def test_whatever_is_legible_on_white_or_on_black_is_found_cropped_and_redacted(detector, inks, panel):
    image = beside_a_panel(inks, panel)
    found = detector.detect(encoded(image, "PNG"))
    assert (found.quads.mean(1)[:, 1] // 100).tolist() == list(range(len(inks)))
    assert all(np.ptp(crop) > 40 for crop in found.crops())
    assert found.mask()[:, :500][np.asarray(image)[:, :500, 3] > 20].all()


@pytest.mark.parametrize("panel", ["white", "black"])
def test_text_cut_out_of_a_panel_is_found(detector, panel):
    image = Image.new("RGB", GREY.shape[::-1], panel)
    image.putalpha(Image.fromarray(GREY))
    assert len(detector.detect(image)) == 3


def test_one_background_is_searched_where_one_will_do():
    assert len(images.read(beside_a_panel(["black"], "navy")).views()) == 1


def test_a_16_bit_pngs_clear_level_is_background():
    levels = np.where(GREY < 128, 65_000, 65_535).astype(np.uint16)
    assert np.ptp(images.read(encoded(Image.fromarray(levels), "PNG", transparency=65_535)).pixels()) > 250
