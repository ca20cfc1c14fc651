"""What the papers' shipped models find. VGG16 is slow, so it sees these small pictures unenlarged."""

import numpy as np
import pytest
from PIL import Image

from fcn_text import Detector, geometry
from tests import pictures

SIGN, QUADS = pictures.sign()


@pytest.fixture(scope="module", params=["zhang", "supervised"])
def paper(request):
    return Detector(request.param, size=500)


@pytest.mark.parametrize("degrees", [0, 40, 90])
def test_each_line_of_a_sign_is_one_box(paper, degrees):
    pixels, quads = pictures.turned(SIGN, QUADS, degrees)
    found = paper.detect(pixels).quads
    # Heights are not compared: `zhang` may box only the small letters' height.
    nearest = np.linalg.norm(found.mean(1) - quads.mean(1)[:, None], axis=-1).argmin(1)
    assert sorted(nearest) == list(range(len(found)))
    np.testing.assert_allclose(found[nearest].mean(1), quads.mean(1), atol=8)
    sides = geometry.sizes(quads)
    assert (abs(geometry.sizes(found[nearest]).max(1) - sides.max(1)) < sides.min(1)).all()


@pytest.mark.parametrize("size", [(1, 1), (900, 2), (200, 40)])
def test_a_blank_picture_has_no_text(paper, size):
    assert not paper.detect(Image.new("RGB", size, "white"))


def test_redaction_leaves_no_ink(paper):
    found = paper.detect(SIGN)
    assert found.mask()[np.asarray(SIGN)[..., 0] < 128].all()
    assert found.mask().mean() < 0.7


def test_a_line_is_parted_into_its_well_spaced_words(paper):
    image, words = pictures.written(
        (480, 320), [(40, 130, "Opening", 40), (212, 130, "hours", 40), (334, 130, "daily", 40)]
    )
    assert len(paper.detect(image)) == 1
    assert pictures.f_score(paper.replace(level="word").detect(image), words) == 1
