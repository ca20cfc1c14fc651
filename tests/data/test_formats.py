import json
import os

import numpy as np
import pytest
from PIL import Image

from fcn_text import LabelError, geometry
from fcn_text.data.formats import read_folder, read_predictions, source, writers
from fcn_text.data.labels import Shape
from tests.test_images import tagged

BOX, DOUBT = geometry.level_quad(10, 20, 110, 50), geometry.level_quad(5, 60, 45, 70)
CLEAN = "10,20,110,20,110,50,10,50,Exit\n5,60,45,60,45,70,5,70,###\n"
LABELME = [
    {"label": "text", "shape_type": "rectangle", "points": [[110, 50], [10, 20]]},
    {"label": "###", "shape_type": "polygon", "points": DOUBT.tolist()},
]
COCO = {
    "images": [{"id": 7, "file_name": "C:\\export\\a.png", "width": 200, "height": 100}],
    "annotations": [
        {"image_id": 7, "bbox": [10, 20, 100, 30], "segmentation": []},
        {"image_id": 7, "segmentation": [DOUBT.ravel().tolist()], "iscrowd": 1},
    ],
}
PADDLE = [{"transcription": "Exit", "points": BOX.tolist()}, {"transcription": "###", "points": DOUBT.tolist()}]


@pytest.fixture
def folder(tmp_path):
    Image.new("RGB", (200, 100)).save(tmp_path / "a.png")
    (tmp_path / "README.txt").write_text("These are not labels.")
    return tmp_path


def read(folder, name, content):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_folder(folder).pictures[0].shapes


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gt_a.txt", CLEAN),
        ("labels/a.txt", CLEAN),
        ("gt_a.txt", "\ufeff" + CLEAN.replace("\n", "\r\n\r\n") + ",,,,,,,,\r\n"),
        ("gt_a.txt", CLEAN.replace("\n", "\r")),
        ("gt_a.txt", CLEAN.replace("Exit", '1,000, "café"').encode("cp1252")),
        ("gt_a.txt", CLEAN.replace("10,20,110", "10.0, 20.00, 1.1e2").replace("###", '"###",,')),
        ("gt_a.txt", CLEAN.replace(",", ";")),
        ("gt_a.txt", CLEAN.replace(",", "\t")),
        ("gt_a.txt", CLEAN.replace("110,20,110,50,10,50", "10,50,110,50,110,20")),
        ("gt_a.txt", CLEAN.replace("110,50,10,50", "10,50,110,50")),
        ("gt_a.txt", '10 20 109 49 "Exit"\n5 60 44 69 "###"'),
        ("gt_a.txt", '10, 20, 109, 49, "1, 2, 3, 4"\n5, 60, 44, 69, "###"'),
        ("a.gt", "0 0 10 20 100 30 0\n1 1 5 60 40 10 0.0\n"),
        ("a.json", json.dumps({"shapes": LABELME, "imagePath": "..\\old.png", "imageWidth": 200, "imageHeight": 100})),
        ("all.json", json.dumps(COCO)),
        ("all.json", json.dumps(COCO).encode("utf-16")),
        ("Label.txt", f"\ufeffshots/a.png\t{json.dumps(PADDLE)}\r\n"),
    ],
)
def test_each_format_as_people_save_it_gives_the_same_boxes(folder, name, content):
    shapes = read(folder, name, content)
    np.testing.assert_allclose([shape.points for shape in shapes], [BOX, DOUBT], atol=1e-4)
    assert [shape.ignore for shape in shapes] == [False, True]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gt_a.txt", CLEAN + "\n1,2,3,4,5,6,7\n", r"gt_a.txt:4: expected"),
        ("gt_a.txt", CLEAN + "1,2,3,4\n", r"gt_a.txt:3: 4 coordinates"),
        ("gt_a.txt", "1,5;2,5;3,5;2,5;3,5;4,5;1,5;4,5;x", r"gt_a.txt:1: expected"),
        ("gt_a.txt", "1,1,5,0,9,1,9,5,5,4,1,5,curve", r"gt_a.txt:1: more than four corners"),
        ("gt_a.txt", "1,2,3,4,5,6,7,1e99,x", r"gt_a.txt:1: a coordinate"),
        ("gt_a.txt", CLEAN.encode("utf-16"), r"gt_a.txt: .*UTF-8"),
        ("a.txt", "0 0.5 0.5 0.2 0.1", r"a.txt:1: expected"),
        ("gt_b.txt", CLEAN, r"gt_b.txt: there is no picture"),
        ("a.gt", "0 0 10 20 100 30", r"a.gt:1: expected"),
        ("a.json", '{"shapes": [\n}', r"a.json:2: not valid JSON"),
        ("a.json", json.dumps({"shapes": [LABELME[0], {"label": "x"}]}), r"a.json: shape 2: 'points' is missing"),
        ("a.json", json.dumps({"shapes": [], "imageWidth": 100, "imageHeight": 200}), r"labelled at 100x200"),
        ("all.json", json.dumps(COCO | {"annotations": [{"image_id": 1}]}), r"annotation 1: no image has the id 1"),
        ("Label.txt", "\na.png\t[{oops", r"Label.txt:2: not valid JSON"),
        ("other.csv", "", r"no labels in a known format"),
    ],
)
def test_a_fault_is_reported_with_its_place(folder, name, content, message):
    with pytest.raises(LabelError, match=message):
        read(folder, name, content)


def test_an_unlabelled_picture_two_formats_and_a_stray_prediction_are_errors(folder):
    assert read(folder, "gt_a.txt", "") == []
    (folder / "out").write_text('{"image": "elsewhere/z.png", "boxes": []}\n')
    with pytest.raises(LabelError, match="out:1: there is no picture 'elsewhere/z.png'"):
        read_predictions(folder / "out", folder)
    Image.new("RGB", (9, 9)).save(folder / "b.png")
    with pytest.raises(LabelError, match="b.png: has no ICDAR labels"):
        read_folder(folder)
    with pytest.raises(LabelError, match="more than one format"):
        read(folder, "a.gt", "")


def test_a_label_file_past_the_limit_is_refused_unread(folder):
    (folder / "gt_a.txt").touch()
    os.truncate(folder / "gt_a.txt", source.MAX_BYTES + 1)
    with pytest.raises(LabelError, match="limit of 500 MB"):
        read_folder(folder)


def test_msra_labels_are_for_the_stored_pixels(tmp_path):
    (tmp_path / "a.jpg").write_bytes(tagged(Image.new("RGB", (100, 200)), 6))
    (shape,) = read(tmp_path, "a.gt", "0 0 10 20 100 30 0")
    assert geometry.bounds([shape.points]).tolist() == [[50, 10, 80, 110]]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["icdar", "labelme", "coco"])
def test_labels_survive_being_written_and_read(folder, kind, seed):
    rng = np.random.default_rng(seed)
    quads = geometry.rectangles(rng.uniform(0, 100, (6, 2)), rng.uniform(5, 60, (6, 2)), rng.uniform(-3, 3, 6))
    texts = ["a, b", '"quoted"', "1,2,3,4,5", "出口", "=1+1", "###"]
    shapes = [Shape(quad, text, text == "###") for quad, text in zip(quads, texts, strict=True)]
    coco = writers.Coco()
    coco.add(shapes, "a.png", 200, 100)
    written = {
        "icdar": writers.icdar(shapes),
        "labelme": writers.labelme(shapes, "a.png", 200, 100),
        "coco": coco.dumps(),
    }
    back = read(folder, "gt_a.txt" if kind == "icdar" else "a.json", written[kind])
    np.testing.assert_allclose([shape.points for shape in back], quads, atol=0.5)
    assert [(shape.text, shape.ignore) for shape in back] == [(shape.text, shape.ignore) for shape in shapes]


@pytest.mark.parametrize("seed", range(60))
def test_a_mangled_file_is_read_or_refused_and_never_crashes(folder, seed):
    rng = np.random.default_rng(seed)
    samples = [("gt_a.txt", CLEAN), ("all.json", json.dumps(COCO)), ("Label.txt", f"a.png\t{json.dumps(PADDLE)}")]
    name, content = samples[seed % 3]
    at = rng.integers(len(content))
    try:
        shapes = read(folder, name, content[:at] + rng.choice([*',"[]{}-e\n', "null", ""]) + content[at + 1 :])
    except LabelError as error:
        assert str(folder) in str(error)
    else:
        assert all(np.isfinite(shape.points).all() for shape in shapes)
