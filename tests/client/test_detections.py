"""A result as users handle it: boxes, subsets, outlines, words, text, redaction and pickles."""

import copy
import io
import multiprocessing
import pickle
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from fcn_text import Box, Detections, Detector, ImageError, UsageError, geometry, images
from fcn_text.client import recognition
from fcn_text.client.pipelines.base import Candidates
from tests import pictures
from tests.cli.test_outputs import reads

SIGN, QUADS = pictures.sign()
LINES = ["Harbour Lights", "Opening hours daily", "Platform 12"]


def test_iterating_gives_boxes_and_a_slice_mask_or_list_gives_a_subset(detector):
    found = detector.detect(SIGN)
    assert [(type(box), box.score, box.text, box.words) for box in found] == [
        (Box, one, None, None) for one in found.scores
    ]
    np.testing.assert_array_equal(found[-1].polygon, found.quads[2])
    for key in (np.s_[::2], np.array([True, False, True]), [0, 2]):
        subset = found[key]
        np.testing.assert_array_equal(subset.quads, found.quads[[0, 2]])
        np.testing.assert_array_equal(subset.crops()[1], found.crops()[2])
        assert [subset.mask()[*quad.mean(0).astype(int)[::-1]] for quad in QUADS] == [True, False, True]
        assert len(subset.at(0)) == 2
    assert (found[[]].quads.shape, found[[]].mask().any()) == ((0, 4, 2), False)
    with pytest.raises(IndexError):
        found[3]


def test_to_dict_is_the_commands_json_and_a_notebook_shows_a_drawing(detector, detect, tmp_path):
    SIGN.resize((2400, 1600)).save(path := tmp_path / "a.png")
    found = detector.replace(words=True).detect(path)
    assert [found.to_dict()] == detect(path, "--words")
    shown = np.asarray(Image.open(io.BytesIO(found._repr_png_())))
    assert (shown.shape, (shown == (0, 200, 60)).all(-1).any()) == ((800, 1200, 3), True)


def test_results_and_errors_say_which_input_they_are_for(detector):
    errors, pages = [], pictures.encoded(SIGN, "TIFF", save_all=True, append_images=[SIGN])
    results = detector.detect_many([SIGN, b"junk", pages, SIGN], on_error=errors.append)
    assert ([found.index for found in results], errors[0].index) == ([0, 2, 2, 3], 1)


def test_a_region_is_searched_alone_and_answered_in_the_whole_pictures_pixels(detector):
    found = detector.replace(words=True).detect(SIGN, region=(50, 220, 9999, 310.5))
    assert (pictures.f_score(found, QUADS[2:]), found.width, found.height) == (1, 480, 320)
    assert (geometry.covered(found[0].words.quads, QUADS[2:]) > 0.7).tolist() == [True, True]
    assert found.mask()[:220].sum() == 0 < found.mask()[260, 150]
    for region in ((500, 0, 600, 10), (90, 90, 10, 10), (1, 2, 3), "1234", (0, 0, np.nan, 9)):
        with pytest.raises(UsageError, match="region"):
            detector.detect(SIGN, region=region)


def test_a_pickled_result_leaves_its_pixels_behind_and_still_redacts(detector, tmp_path):
    noisy = np.random.default_rng(0).normal(np.asarray(SIGN) * 0.8 + 25, 5).astype(np.uint8)
    found = detector.replace(words=True).detect(noisy)
    content = pickle.dumps(found)
    back = pickle.loads(content)
    assert (len(content) < 8000, back.to_dict()) == (True, found.to_dict())
    with pytest.raises(ImageError, match=r"found\.on"):
        back.crops()
    with pytest.raises(UsageError, match="480x320"):
        back.on(noisy[1:])
    for whole in (back.on(noisy), copy.copy(found), copy.deepcopy(found)):
        np.testing.assert_array_equal(whole.redact(), found.redact())


def test_a_detector_and_its_results_cross_processes(tmp_path):
    SIGN.save(path := tmp_path / "a.png")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        (found,) = pool.map(Detector(level="word", threads=1).detect, [path])
    assert len(found.crops()) == 7


@pytest.mark.parametrize("degrees", [0, 30, 180])
def test_each_line_has_its_words_in_reading_order(detector, degrees):
    found = detector.replace(words=True).detect(pictures.turned(SIGN, QUADS, degrees)[0])
    assert [len(line.words) for line in found] == [2, 3, 2]
    for line in found[1:]:
        assert (geometry.covered(line.words.quads, line.quad[None]) > 0.7).all()
        assert (np.diff(line.words.quads.mean(1) @ (line.quad[1] - line.quad[0])) > 0).all()


def test_a_word_goes_to_the_line_that_holds_most_of_it_and_a_line_with_none_is_its_own():
    def boxes(*bounds, **more):
        return Candidates(np.array([geometry.box_quad(*one) for one in bounds]), np.ones(len(bounds)), **more)

    words = boxes((60, 16, 100, 36), (0, 2, 40, 22), (0, 18, 40, 38), (150, 0, 190, 20))
    lines = boxes((0, 0, 100, 24), (0, 14, 100, 38), (0, 70, 100, 90), words=words)
    found = Detections(images.read(SIGN), lines, 0.5)
    assert [line.words.quads[:, 0].tolist() for line in found] == [[[0, 2]], [[0, 18], [60, 16]], [[0, 70]]]
    assert len(found[:1][0].words) == 1


def arc():
    """Black and white stripes along half a ring, each red on the outer side, and the ring's outline."""
    y, x = np.mgrid[:260, :500] + 0.5
    radius, turn = np.hypot(x - 250, y - 240), np.arctan2(x - 250, 240 - y)
    pixels = np.full((260, 500, 3), 128, np.uint8)
    ring = (abs(radius - 200) < 20) & (abs(turn) < np.pi / 2)
    pixels[ring] = 255 * (turn[ring, None] // (np.pi / 8) % 2)
    pixels[ring & (radius > 210)] = (255, 0, 0)
    rays = geometry.unit(np.linspace(-np.pi, 0, 16))
    outline = np.concatenate([220 * rays, 180 * rays[::-1]]) + (250, 240)
    quads = geometry.bounding_quad(outline)[None]
    return Detections(images.read(pixels), Candidates(quads, np.ones(1), outlines={0: outline}), 0.5), ring


def test_a_bent_line_is_outlined_unbent_drawn_and_redacted_along_its_curve():
    found, ring = arc()
    assert (found.polygons[0].shape, len(found.to_dict()["boxes"][0]["polygon"])) == ((32, 2), 32)
    (crop,) = found.crops(margin=0)
    assert crop.shape[:2] == pytest.approx((40, 200 * np.pi), abs=2)
    assert (crop[4, 3:-3] == (255, 0, 0)).all()
    assert crop[25, 39::78, 1].tolist() == [0, 255] * 4
    assert found.crops(margin=0.25)[0].shape[:2] == pytest.approx((60, 200 * np.pi + 20), abs=2)
    assert found.mask()[ring].all()
    assert not found.mask()[150, 250]
    assert (found.draw()[58:63, 250] != found.picture.pixels()[58:63, 250]).any()


def test_a_crop_may_be_longer_than_opencvs_short_integers():
    pixels = np.zeros((40, 40_000, 3), np.uint8)
    pixels[:, 39_000:] = 255
    quads = np.array([geometry.box_quad(0, 5, 40_000, 35)])
    bent = {0: np.array([[0, 5], [20_000, 7], [40_000, 5], [40_000, 35], [20_000, 37], [0, 35]], float)}
    for outlines in ({}, bent):
        (crop,) = Detections(images.read(pixels), Candidates(quads, np.ones(1), outlines=outlines), 0.5).crops(0)
        assert crop[15, [38_900, 39_100], 0].tolist() == [0, 255]


@pytest.mark.parametrize("fill", ["blur", "pixelate", "#ff8800", (1, 2, 3)])
def test_a_fill_changes_only_what_is_masked_and_keeps_no_strokes(detector, fill):
    found = detector.detect(SIGN)
    copy, hidden = found.redact(fill), found.mask()
    np.testing.assert_array_equal(copy[~hidden], np.asarray(SIGN)[~hidden])
    strokes = cv2.morphologyEx(copy[..., 0], cv2.MORPH_BLACKHAT, np.ones((15, 15), np.uint8))
    assert np.percentile(strokes[np.asarray(SIGN)[..., 0] < 128], 99) < 10


@reads
@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_read_gives_each_line_and_word_its_text(detector, degrees):
    found = detector.replace(read=True, words=True).detect(pictures.turned(SIGN, QUADS, degrees)[0])
    assert (found.texts, found.text, found.text_scores.min() > 0.9) == (LINES, "\n".join(LINES), True)
    assert [word.text for line in found for word in line.words] == " ".join(LINES).split()
    assert pickle.loads(pickle.dumps(found.matching("(?i)^p")))[0].words.texts == ["Platform", "12"]


@reads
def test_a_rows_boxes_share_a_line_of_the_text(detector):
    lines = [(20, 20, "fresh bread", 24), (400, 20, "3.50", 24), (20, 60, "Total", 24), (400, 60, "7.25", 24)]
    found = detector.replace(read=True).detect(pictures.written((480, 110), lines)[0])
    assert found.text == "fresh bread 3.50\nTotal 7.25"


@reads
def test_a_crop_that_is_upside_down_is_still_read(detector):
    assert recognition.read([detector.detect(SIGN).crops()[0][::-1, ::-1]], 1)[0][0] == LINES[0]


@reads
@pytest.mark.parametrize("fill", ["blur", "pixelate"])
def test_no_fill_can_be_read_even_from_the_right_boxes(detector, fill):
    found = detector.detect(SIGN)
    readings = recognition.read(found.on(found.redact(fill)).crops(), 1)
    assert not {word for text, _ in readings for word in text.split()} & set(" ".join(LINES).split())


@reads
def test_reading_opens_no_socket_loads_no_telemetry_and_survives_a_fork(tmp_path):
    SIGN.save(tmp_path / "a.png")
    code = """
import os, sys, fcn_text
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
detector = fcn_text.Detector(read=True)
text = detector.detect(sys.argv[1]).text
if not os.fork():
    os._exit(detector.detect(sys.argv[1]).text != text)
print(os.wait()[1], [name for name in sys.modules if name.startswith("openvino_telemetry")], text[:7])
"""
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "a.png"], capture_output=True, text=True, timeout=60)
    assert done.stdout == "0 [] Harbour\n"


def test_text_without_read_is_a_usage_error(detector):
    with pytest.raises(UsageError, match="read=True"):
        detector.detect(SIGN).redact(match="a")
