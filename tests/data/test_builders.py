import shutil

import numpy as np
import pytest
import tensorflow_datasets as tfds
from PIL import Image

from fcn_text import LabelError, geometry
from fcn_text.data import builders, records  # noqa: F401 (importing builders registers them)
from fcn_text.data.formats import read_folder
from fcn_text.data.labels import Shape
from fcn_text.data.lines import lines_from_words
from tests.test_images import tagged


@pytest.fixture
def folder(tmp_path):
    (photos := tmp_path / "photos").mkdir()
    (photos / "a.jpg").write_bytes(tagged(Image.new("RGB", (200, 100)), 6))
    Image.new("RGB", (200, 100)).save(photos / "b.webp")
    for name in "ab":
        (photos / f"gt_{name}.txt").write_text("10,20,110,20,110,50,10,50,Exit")
    return photos


def loaded(name, cache, split, **options):
    return list(tfds.load(name, split=split, data_dir=cache, builder_kwargs=options).as_numpy_iterator())


def test_a_folder_loads_upright_and_an_edit_is_seen(folder, tmp_path):
    def examples():
        found = loaded("fcn_text_folder", tmp_path / "cache", "train+validation", folder=folder, level="line")
        return {example["name"]: example for example in found}

    assert [example["image"].shape for example in examples().values()] == [(100, 200, 3)] * 2
    assert examples()[b"a.jpg"]["shapes"]["text"].tolist() == [b"Exit"]
    (folder / "gt_a.txt").write_text("")
    assert examples()[b"a.jpg"]["points"].shape == (0, 2)


def test_a_public_set_loads_from_a_download_or_says_where_to_get_it(folder, tmp_path):
    with pytest.raises(LabelError, match="rrc.cvc.uab.es"):
        loaded("fcn_text_public", tmp_path / "cache", "test", set="icdar2015", root=tmp_path)
    for split in ("train", "test"):
        shutil.copytree(folder, tmp_path / "icdar2015" / split)
    examples = loaded("fcn_text_public", tmp_path / "cache", "test", set="icdar2015", root=tmp_path)
    assert [(one["level"], one["shapes"]["oriented"].all()) for one in examples] == [(b"word", True)] * 2


def test_a_large_photo_is_stored_smaller_with_its_labels(tmp_path):
    Image.new("RGB", (5600, 2800)).save(tmp_path / "a.jpg")
    (tmp_path / "gt_a.txt").write_text("400,400,2000,400,2000,800,400,800")
    scene = records.decode(records.encode(read_folder(tmp_path).pictures[0], "line"))
    assert scene.pixels.shape == (700, 1400, 3)
    np.testing.assert_allclose(scene.shapes["line"][0].points, geometry.box_quad(100, 100, 500, 200))


def test_near_words_make_a_line_and_a_doubtful_gap_is_left_open():
    boxes = [(0, 0, 60, 20), (68, 0, 120, 20), (150, 0, 200, 20), (400, 0, 460, 20), (0, 22, 60, 42)]
    lines, gaps = lines_from_words([Shape(geometry.box_quad(*box)) for box in boxes])
    np.testing.assert_allclose(geometry.bounds(line.points for line in lines), [(0, 0, 120, 20), *boxes[2:]], atol=1e-3)
    assert geometry.bounds(gaps).tolist() == [[110, 0, 160, 20]]


def test_the_gap_between_an_arcs_words_is_left_open():
    def word(first, last):
        directions = geometry.unit(np.radians(np.linspace(first, last, 6)))
        return Shape(np.float32(200 + np.concatenate([100 * directions, 80 * directions[::-1]])))

    lines, gaps = lines_from_words([word(200, 265), word(277, 335)])
    assert (len(lines), len(gaps)) == (2, 1)
