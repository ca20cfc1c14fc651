"""What the default model finds, at default settings."""

import io
import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from benchmarks import kinds
from fcn_text import Detector, ImageError, UsageError, detect_with, geometry, manifest
from fcn_text.client.backends.litert import LiteRT
from tests import pictures
from tests.machine import ROOT, command

SIGN, QUADS = pictures.sign()


def test_every_kind_of_source_gives_the_same_boxes(detector, tmp_path):
    SIGN.save(path := tmp_path / "sign.png")
    found = detector.detect(path)
    assert pictures.f_score(found, QUADS) == 1
    assert (found.source, found.quads.dtype, found.scores.dtype) == (str(path), np.float32, np.float32)
    for source in (str(path), path.read_bytes(), io.BytesIO(path.read_bytes()), SIGN, np.asarray(SIGN)):
        np.testing.assert_array_equal(detector.detect(source).quads, found.quads)


def test_a_large_jpeg_decoded_small_gives_its_arrays_boxes(detector):
    large = SIGN.resize((4032, 2688))
    np.testing.assert_allclose(
        detector.detect(pictures.encoded(large, "JPEG")).quads, detector.detect(large).quads, atol=20
    )


def test_the_large_model_finds_lines_words_and_the_way_up_without_tensorflow(tmp_path):
    Image.fromarray(pictures.turned(SIGN, QUADS, 180)[0]).save(tmp_path / "sign.png")
    boxes = json.loads(command("detect", tmp_path / "sign.png", "--model=large", "--words", bare=True).stdout)["boxes"]
    assert [abs(box["angle"]) for box in boxes] == pytest.approx([180] * 3, abs=2.5)
    assert sum(len(box["words"]) for box in boxes) == 7


@pytest.mark.parametrize("kind", [kinds.close_cells, kinds.dense_small, kinds.sparse_huge, kinds.lone_letters])
def test_a_hard_kind_of_text_is_found(detector, kind):
    kind(sheet := kinds.Sheet(1))
    assert kinds.judged(kind, sheet, detector.detect(sheet.image)) >= 0.8


def test_words():
    assert len(Detector(level="word").detect(SIGN)) == 7


@pytest.mark.parametrize("ink", ["black", "white"])
@pytest.mark.parametrize("clear", [(0, 0, 0, 0), (255, 255, 255, 0)])
def test_text_on_a_clear_background_is_found(detector, ink, clear):
    image = pictures.sign(mode="RGBA", background=clear, ink=ink)[0]
    assert pictures.f_score(detector.detect(pictures.encoded(image, "PNG")), QUADS) == 1


@pytest.mark.parametrize(
    ("size", "em"), [((800, 6500), 15), ((3300, 2550), 16), ((3300, 2550), 28), ((1920, 1080), 12), ((400, 300), 9)]
)
def test_small_print_is_found_on_any_page(detector, size, em):
    image, quads = pictures.page(size, em)
    assert pictures.f_score(detector.detect(image), quads) >= 0.97


@pytest.mark.parametrize(
    ("size", "line"),
    [
        ((1900, 60), (300, 8, "please keep this gate shut, and change here for the Northern Line", 36)),
        ((3840, 2160), (2900, 1800, "Quarterly report page 12", 18)),
        ((3840, 2160), (2900, 1800, "Page 12", 13)),
        ((100, 30), (2, -2, "Market", 30)),
        ((1400, 360), (10, -40, "Market", 420)),
        ((64, 64), (20, 8, "7", 40)),
        ((640, 480), (300, 200, "4", 60)),
    ],
)
def test_one_line_is_one_box(detector, size, line):
    image, quads = pictures.written(size, [line])
    found = detector.detect(image)
    assert len(found) == 1
    assert geometry.overlap(quads[0], found.quads[0]) > 0.6 * geometry.signed_area(quads[0])


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (5000, 2), (640, 480), (4000, 3000)])
@pytest.mark.parametrize("colour", ["white", "black", "tan"])
def test_a_blank_has_empty_results_of_the_right_shape(detector, size, colour):
    found = detector.detect(Image.new("RGB", size, colour))
    assert (found.quads.shape, found.scores.shape, found.crops()) == ((0, 4, 2), (0,), [])
    assert found.draw().shape == (*size[::-1], 3)


@pytest.mark.parametrize("degrees", [0, 20, 44, 46, 90, 135, 180, -90, -30])
def test_turned_text_is_found_in_order_and_cropped_upright(detector, degrees):
    pixels, quads = pictures.turned(SIGN, QUADS, degrees)
    found = detector.detect(pixels)
    np.testing.assert_allclose(found.quads.mean(1), quads.mean(1), atol=8)
    np.testing.assert_allclose(geometry.wrap(found.angles - degrees, 360), 0, atol=2.5)
    crop = found.crops()[0]
    assert crop.shape[1] > 3 * crop.shape[0]
    assert crop.min() < 50


@pytest.mark.parametrize("degrees", [90, 180, -55])
def test_a_turned_page_of_close_lines_loses_nothing(detector, degrees):
    pixels, quads = pictures.turned(*pictures.page((900, 700), 14, pitch=1.15), degrees)
    found = detector.detect(pictures.encoded(Image.fromarray(pixels), "JPEG"))
    assert pictures.f_score(found, quads) == 1
    np.testing.assert_allclose(geometry.wrap(found.angles - degrees, 360), 0, atol=1)


def test_a_level_caption_on_a_sideways_page_is_one_box_that_reads_level(detector):
    pixels, quads = pictures.turned(*pictures.page((400, 300), 20), 90)
    caption, own = pictures.written((500, 500), [(130, 12, "Quarterly report", 28)])
    found = detector.detect(np.minimum(pixels, caption))
    assert pictures.f_score(found, np.concatenate([quads, own])) == 1
    np.testing.assert_allclose(np.sort(found.angles), [0] + [90] * len(quads), atol=2)


def passes_for(image, **settings):
    """What is found, and the pixels of each pass that it took."""
    model, passes = manifest.load("fast"), []

    def search(_, run):
        def counted(name, batch):
            passes.extend([batch[..., 0].size] * (name == "fast"))
            return run(name, batch)

        return detect_with(counted, model, image, **settings)

    return LiteRT(model, 1).acquire(search, alone=True)[0], passes


@pytest.mark.parametrize("degrees", [10, 60, 180])
def test_turned_text_costs_no_second_pass(degrees):
    found, passes = passes_for(pictures.turned(SIGN, QUADS, degrees)[0])
    assert (len(found), len(passes)) == (3, 1)


def test_a_footnote_does_not_enlarge_the_legible_page_around_it():
    rng = random.Random(0)
    lines = [(20, 20 + 34 * row, "Quay " + pictures.phrase(rng, 4), 24) for row in range(16) if row != 8]
    image, quads = pictures.written((580, 580), [*lines, (200, 302, "thank you daily", 7)])
    found, passes = passes_for(image)
    assert pictures.f_score(found, quads) == 1
    assert 0 < sum(passes[1:]) < passes[0] / 3


def test_stacked_letters_are_one_line(detector):
    image, _ = pictures.written((300, 400), [(130, 40 + 52 * n, letter, 50) for n, letter in enumerate("HOTEL")])
    (crop,) = detector.detect(image).crops()
    assert crop.shape[0] > 3 * crop.shape[1]


def test_a_skewed_receipt_comes_in_rows_with_item_count_and_price_apart(detector):
    rng, lines = random.Random(0), []
    for row in range(9):
        y = 40 + 44 * row
        lines += [
            (30, y, pictures.phrase(rng, 2), 22),
            (330, y, "698"[row % 3], 22),
            (430, y, f"{rng.uniform(10, 99):.2f}", 22),
        ]
    pixels, quads = pictures.turned(*pictures.written((540, 480), lines), 5)
    found = detector.detect(pixels)
    np.testing.assert_allclose(found.quads.mean(1), quads.mean(1), atol=8)
    np.testing.assert_allclose(found.angles, 5, atol=4)


def test_a_lower_threshold_only_adds_boxes():
    noisy = (
        np.random.default_rng(0)
        .normal(np.asarray(pictures.page((1500, 900), 13)[0]) * 0.4 + 80, 30)
        .clip(0, 255)
        .astype(np.uint8)
    )
    low, middle, high = (
        {quad.tobytes() for quad in Detector(threshold=one).detect(noisy).quads} for one in (0, 0.8, 0.99)
    )
    assert high <= middle <= low
    assert high != low


def test_redaction_covers_all_ink_even_what_is_too_small_to_box(detector):
    image, _ = pictures.written(
        (900, 600), [(50, 50, "Harbour Lights", 60), (50, 400, "please keep this gate shut daily", 7)]
    )
    redacted = detector.detect(image).redact()
    assert not redacted[np.asarray(image).min(-1) < 200].any()
    assert (redacted == 0).mean() < 0.15


def test_many_come_lazily_in_order_with_errors_in_their_turn(detector):
    taken = []

    def sources():
        frame = np.empty_like(SIGN)  # One buffer, as a video reader has.
        for number in range(1000):
            taken.append(number)
            frame[:] = SIGN if number % 2 else 255
            yield b"junk" if number == 6 else frame

    results = detector.detect_many(sources())
    assert [len(next(results)) for _ in range(6)] == [0, 3] * 3
    with pytest.raises(ImageError):
        next(results)
    assert len(taken) < 30
    errors = []
    assert [len(found) for found in detector.detect_many([b"junk", SIGN], on_error=errors.append)] == [3]
    assert len(errors) == 1


def test_a_forked_child_may_use_its_parents_detector():
    code = """
import os, sys, fcn_text
detector = fcn_text.Detector()
count = len(detector.detect(sys.argv[1]))
if os.fork():
    print(count, os.waitstatus_to_exitcode(os.wait()[1]))
else:
    sys.exit(len(detector.detect(sys.argv[1])))
"""
    parent, child = subprocess.check_output([sys.executable, "-c", code, ROOT / "docs/demo.jpg"], timeout=60).split()
    assert int(parent) == int(child) > 5


def test_threads_may_share_a_detector(detector):
    crops = [np.asarray(SIGN)[: 320 - 30 * number] for number in range(8)] * 2
    with ThreadPoolExecutor(8) as pool:
        for pixels, found in zip(crops, pool.map(detector.detect, crops), strict=True):
            np.testing.assert_array_equal(found.quads, detector.detect(pixels).quads)


@pytest.mark.parametrize(
    "option",
    [
        {"level": "page"},
        {"size": 0},
        {"size": "big"},
        {"size": 10**6},
        {"threshold": 50},
        {"threshold": float("nan")},
        {"threads": 0},
    ],
)
def test_a_senseless_option_is_named(option):
    with pytest.raises(UsageError, match=next(iter(option))):
        Detector(**option)
