"""What the papers' shipped models find, at default settings."""

import numpy as np
import pytest
from PIL import Image

from fcn_text import Detector
from tests import pictures

SIGN, QUADS = pictures.sign()


@pytest.fixture(scope="module", params=["zhang", "supervised"])
def paper(request):
    return Detector(request.param)


@pytest.mark.parametrize("degrees", [0, 40, 90])
def test_each_line_of_a_sign_is_one_box(paper, degrees):
    pixels, quads = pictures.turned(SIGN, QUADS, degrees)
    assert pictures.f_score(paper.detect(pixels), quads) == 1


@pytest.mark.parametrize("size", [(1, 1), (900, 2), (200, 40)])
def test_a_blank_picture_has_no_text(paper, size):
    assert not paper.detect(Image.new("RGB", size, "white"))


def test_redaction_leaves_no_ink(paper):
    found = paper.detect(SIGN)
    assert found.mask()[np.asarray(SIGN)[..., 0] < 128].all()
    assert found.mask().mean() < 0.7


def test_zhang_parts_a_line_into_its_well_spaced_words():
    image, words = pictures.written(
        (480, 320), [(40, 130, "Opening", 40), (212, 130, "hours", 40), (334, 130, "daily", 40)]
    )
    assert len(Detector("zhang").detect(image)) == 1
    assert pictures.f_score(Detector("zhang", level="word").detect(image), words) == 1
