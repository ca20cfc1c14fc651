import random

import cv2
import numpy as np
import pytest
from PIL import ImageFont

from fcn_text import UsageError, geometry
from fcn_text.data import synthetic
from fcn_text.data.formats import read_folder
from fcn_text.data.labels import Scene, Shape
from fcn_text.data.synthetic import scripts
from fcn_text.data.synthetic.typeset import Style, typeset


@pytest.fixture(scope="module")
def fonts():
    return synthetic.Fonts()


@pytest.mark.parametrize("seed", range(30))
def test_boxes_hold_all_the_ink_and_no_character_box_is_empty(fonts, seed):
    rng = random.Random(seed)
    script, font = fonts.choose(rng, rng.choice(list(fonts.families)))
    line = typeset(scripts.phrase(rng, script, 4), Style(script, font, rng.uniform(14, 70), stacked=seed % 5 == 0))
    for shapes in line.shapes.values():
        rest = line.ink.copy()
        for left, top, right, bottom in geometry.bounds(shape.points for shape in shapes).clip(1).astype(int):
            assert line.ink[top - 1 : bottom + 2, left - 1 : right + 2].any()
            rest[top - 1 : bottom + 2, left - 1 : right + 2] = 0
        assert rest.max() < 64


@pytest.mark.parametrize("kind", synthetic.KINDS)
def test_a_scene_is_seeded_and_its_words_lie_in_its_lines(fonts, kind):
    scene, again = (synthetic.render(random.Random(3), fonts, kind) for _ in range(2))
    np.testing.assert_array_equal(scene.pixels, again.pixels)
    lines, words = ([shape.points for shape in scene.shapes[level]] for level in ("line", "word"))
    assert bool(lines) == (kind != "textless")
    held = {
        i for (i, _), area in geometry.overlaps(words, lines).items() if area > 0.8 * geometry.signed_area(words[i])
    }
    assert len(held) == len(words)


def test_a_photos_own_text_is_never_taught_as_background(fonts):
    quad = geometry.box_quad(200, 280, 440, 360)
    photo = Scene(cv2.fillPoly(np.zeros((640, 640, 3), np.uint8), [np.int32(quad)], (1, 2, 3)), {"line": [Shape(quad)]})
    scene = synthetic.render(random.Random(0), fonts, "street", photo)
    for level in ("line", "word"):
        real = np.uint8((scene.pixels == (1, 2, 3)).all(-1))
        assert real.sum() > 10_000
        for shape in scene.shapes[level]:
            if shape.ignore:
                cv2.fillPoly(real, [np.int32(shape.points)], 0)
        assert real.sum() < 1000


def test_each_family_of_the_system_is_either_trained_on_or_held_out(tmp_path, monkeypatch):
    built_in = ImageFont.load_default(12).font_bytes
    for name in (f"Face{number:03}" for number in range(32)):
        renamed = built_in.replace("Aileron".encode("utf-16-be"), name.encode("utf-16-be"))
        (tmp_path / f"{name}.ttf").write_bytes(renamed.replace(b"Aileron", name.encode()))
    monkeypatch.setattr("fcn_text.data.synthetic.fonts.SYSTEM_FOLDERS", [tmp_path])
    trained, held = (synthetic.Fonts(held_out=held_out).families["latin"] for held_out in (False, True))
    assert sorted(trained + held) == [[str(file)] for file in sorted(tmp_path.iterdir())]
    assert 0 < len(held) < len(trained)


def test_a_folder_without_fonts_is_refused(tmp_path):
    with pytest.raises(UsageError, match="no usable"):
        synthetic.Fonts([tmp_path])


def test_synth_writes_a_folder_that_reads_as_labels_and_overwrites_nothing(tmp_path, cli):
    line = ["synth", f"--output={tmp_path}", "--count=3", "--kind=page", "--level=word"]
    assert cli(*line) == (0, "", "")
    assert [len(picture.shapes) > 5 for picture in read_folder(tmp_path).pictures] == [True] * 3
    assert cli(*line)[0] == 2
    assert cli("synth", f"--output={tmp_path}/over", "--count=3", "--kind=street", f"--backgrounds={tmp_path}")[0] == 0
    assert all(any(shape.ignore for shape in picture.shapes) for picture in read_folder(tmp_path / "over").pictures)
