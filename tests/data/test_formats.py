import json
import os

import numpy as np
import pytest
from PIL import Image

from fcn_text import LabelError, geometry
from fcn_text.data.formats import read_folder, read_predictions, source, writers
from fcn_text.data.labels import Shape
from tests.test_images import tagged

BOX, DOUBT = geometry.box_quad(10, 20, 110, 50), geometry.box_quad(5, 60, 45, 70)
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
LINES = [{"points": BOX.tolist()}, {"points": DOUBT.tolist(), "ignore": True}]


def coco(*annotations):
    categories = [{"id": 1, "name": "text"}, {"id": 2, "name": "ignore"}]
    listed = [{"image_id": 7, "category_id": 1, **annotation} for annotation in annotations]
    return json.dumps(COCO | {"annotations": listed, "categories": categories})


@pytest.fixture
def folder(tmp_path):
    Image.new("RGB", (200, 100)).save(tmp_path / "a.png")
    (tmp_path / "README.txt").write_text("These are not labels.")
    return tmp_path


def read(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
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
        ("gt_a.txt", "10, 20, 109, 49, Exit 2\n5, 60, 44, 69, ###"),
        ("gt_a.txt", '"10"," 20"," 109"," 49"," ""Exit"""\n"5"," 60"," 44"," 69"," ""###"""'),
        ("gt_a.txt", "10 20 109 49 020 7946\n5 60 44 69 ###"),
        ("gt_a.txt", CLEAN.replace("Exit", "Latin,Exit").replace("###", "Arabic,###")),
        ("gt_a.txt", CLEAN.replace("Exit", "Thai,Exit").replace("###", "Thai, ###")),
        ("gt_a.txt", CLEAN.replace("Exit", '0,"Exit"').replace("###", '1,"blurred"')),
        ("a.json", json.dumps({"shapes": [LABELME[0], LABELME[1] | {"label": "__ignore__"}]})),
        ("a.json", json.dumps({"shapes": [LABELME[0], {"points": DOUBT.tolist(), "flags": {"Ignore": True}}]})),
        ("a.json", json.dumps({"line": LINES, "word": []})),
        *(
            (
                "all.json",
                coco({"bbox": [10, 20, 100, 30], "segmentation": none}, {"bbox": [5, 60, 40, 10], "ignore": 1}),
            )
            for none in ([[]], [[], []], None, [[0] * 8], {"counts": "", "size": [100, 200]})
        ),
        ("all.json", coco({"segmentation": BOX.ravel().tolist()}, {"segmentation": DOUBT.tolist(), "category_id": 2})),
        ("train_list.txt", f"a.png\t{json.dumps(PADDLE)}"),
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
        ("a.txt", "0 0.5 0.5 0.2 0.1\n0 50 50 20 10", r"a.txt:2: expected YOLO"),
        ("a.txt", "0 60 35 100 30", r"a.txt:1: 0 looks like a class"),
        ("a.txt", "3,10,20,110,20,110,50,10,50,Exit", r"a.txt:1: 3 looks like a class or an index"),
        ("a.txt", "no boxes here", r"a.txt:1: expected"),
        ("a.json", "{", r"a.json:1: not valid JSON"),
        ("all.json", json.dumps(COCO)[:-9], r"all.json:1: not valid JSON"),
        ("gt_a.txt", "10,20,110,20,110,50,10,Exit", r"gt_a.txt:1: expected"),
        ("gt_a.txt", "110,20,60,30,Exit", r"gt_a.txt:1: .* ends before it starts"),
        ("gt_a.txt", CLEAN + "210,20,310,20,310,50,210,50,x", r"gt_a.txt:3: the box lies outside .*200x100"),
        ("gt_a.txt", "10,-50,110,-50,110,-20,10,-20,x", r"gt_a.txt:1: the box lies outside"),
        ("a.gt", "0 0 10 20 100 30 0\n1 0 10 120 100 30 0", r"a.gt:2: the box lies outside"),
        ("a.json", json.dumps({"shapes": [{"points": (BOX + 300).tolist()}]}), r"a.json: shape 1: the box lies out"),
        ("Label.txt", f"a.png\t{json.dumps([{'points': (BOX + 300).tolist()}])}", r"Label.txt:1: the box lies out"),
        ("gt_a.txt", "0.1,0.2,0.5,0.2,0.5,0.4,0.1,0.4,x", r"gt_a.txt:1: every box is under a pixel"),
        ("gt_a.txt", '0.1 0.2 0.5 0.4 "x"', r"gt_a.txt:1: every box is under a pixel"),
        ("all.json", coco({"bbox": [0.1, 0.2, 0.5, 0.2]}), r"all.json: annotation 1: every box is under a pixel"),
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


@pytest.mark.parametrize(
    ("line", "score"),
    [
        ("0 0.3 0.35 0.5 0.3", 1),
        ("2 0.3 0.35 0.5 0.3 0.25", 0.25),
        ("0 0.05 0.2 0.55 0.2 0.55 0.5 0.05 0.5", 1),
        ("0.0\t0.05\t0.2\t0.55\t0.2\t0.55\t0.5\t0.05\t0.5\t0.75", 0.75),
        ("0 0.05 0.2 0.3 0.2 0.55 0.2 0.55 0.5 0.05 0.5", 1),
    ],
)
def test_yolo_boxes_turned_boxes_and_polygons_are_shares_of_the_displayed_picture(tmp_path, line, score):
    (tmp_path / "images/val").mkdir(parents=True)
    for name in "ab":
        (tmp_path / f"images/val/{name}.jpg").write_bytes(tagged(Image.new("RGB", (200, 100)), 6))
    write(tmp_path, {"labels/val/b.txt": "", "classes.txt": "text\n"})
    (shape,) = read(tmp_path, "labels/val/a.txt", line)
    np.testing.assert_allclose(geometry.bounds([shape.points]), geometry.bounds([BOX]))
    assert (geometry.signed_area(shape.points), shape.score) == pytest.approx((3000, score))


def test_one_file_gives_lines_and_words(folder):
    read(folder, "a.json", json.dumps({"line": LINES[:1], "word": LINES * 2}))
    found = read_folder(folder)
    assert {level: len(shapes) for level, shapes in found.pictures[0].levels.items()} == {"line": 1, "word": 4}
    assert (found.level, found.at("word").level) == ("line", "word")
    assert [shape.oriented for shape in found.at("word").pictures[0].shapes] == [True, False] * 2


def test_a_script_before_the_text_is_not_part_of_it(folder):
    shapes = read(folder, "gt_a.txt", CLEAN.replace("Exit", "Latin,Exit, left").replace("###", "Korean,출구"))
    assert [shape.text for shape in shapes] == ["Exit, left", "출구"]


@pytest.mark.parametrize(
    ("name", "content", "left"),
    [
        ("gt_a.txt", "950;20;1.100;20;1.100;50;950;50;x", None),
        ("gt_a.txt", "950,20,1,100,20,1,100,50,950,50,x", None),
        ("gt_a.txt", "950,20,1,100,50,x", None),
        ("a.gt", "0 0 1.050 20 100 30 0.25", None),
        ("gt_a.txt", "1.125,20,100.125,20,100.125,50,1.125,50,x", 1.125),
        ("gt_a.txt", "1.050,20,1100,20,1100,50,1.050,50,x", None),
        ("gt_a.txt", "1,120,80,120,80,140,1,140,12,50", 1),
    ],
)
def test_a_thousands_separator_is_refused_and_its_look_alikes_are_read(tmp_path, name, content, left):
    Image.new("RGB", (1400, 200)).save(tmp_path / "a.png")
    if left is None:
        with pytest.raises(LabelError, match=f"{name}:1: "):
            read(tmp_path, name, content)
    else:
        assert read(tmp_path, name, content)[0].points[0, 0] == left


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (200, 100)).save(folder / name)
        else:
            (folder / name).write_text(content)


@pytest.mark.parametrize(
    "files",
    [
        {"box/a.txt": CLEAN, "entities/a.txt": '{\n"total": "4.20"\n}', "text/a.txt": "Exit", "_/a.txt": ""},
        {"gt_a.txt": CLEAN, "settings.json": "{ // zoom\n}", "a.json": "{", "old.json/x": "", "paper.pdf": "%PDF"},
        {"gt_a.txt": CLEAN, "res_a.txt": "1,1,9,1,9,9,1,9", "gt_readme.txt": "Made in 2015."},
        {"a.json": json.dumps({"shapes": LABELME}), "a.txt": "A caption."},
        {
            "Label.txt": f"set/a.png\t{json.dumps(PADDLE)}",
            "train.txt": f"set/a.png\t{json.dumps(PADDLE)}",
            "crop_img/a_crop_0.jpg": None,
            "rec_gt.txt": "crop_img/a_crop_0.jpg\tExit",
        },
    ],
)
def test_what_tools_leave_beside_the_labels_is_passed_over(folder, files):
    write(folder, files)
    (picture,) = read_folder(folder).pictures
    np.testing.assert_allclose([shape.points for shape in picture.shapes], [BOX, DOUBT])


@pytest.mark.parametrize(
    ("pictures", "labels"),
    [
        ("{}/img", "{}/gt"),
        ("images/{}", "labels/{}"),
        ("{}_images", "{}_gts"),
        ("ch4_{}_images", "Challenge4/{}_Task1_GT"),
    ],
)
def test_equal_names_in_two_splits_go_with_their_own_labels(tmp_path, pictures, labels):
    for split in ("test", "train"):
        label = f"10,20,110,20,110,50,10,50,{split}"
        write(tmp_path, {f"{pictures.format(split)}/a.png": None, f"{labels.format(split)}/gt_a.txt": label})
    assert [picture.shapes[0].text for picture in read_folder(tmp_path).pictures] == ["test", "train"]


@pytest.mark.parametrize(
    ("texts", "scores"),
    [
        (["0.97", "8e-2"], [0.97, 0.08]),
        (["97", "8"], [0.97, 0.08]),
        (["0.97,Exit", "0.08,12"], [0.97, 0.08]),
        (["Exit,0.97", "12,0.08"], [0.97, 0.08]),
        (["Exit", "0.08"], [1, 1]),
    ],
)
def test_a_results_confidence_is_its_score_and_a_labels_number_is_its_text(folder, texts, scores):
    lines = "".join(f"10,20,110,20,110,50,10,50,{text}\n" for text in texts)
    assert [(shape.text, shape.score) for shape in read(folder, "gt_a.txt", lines)] == [(text, 1) for text in texts]
    write(folder, {"res_a.txt": lines})
    assert [shape.score for shape in read_predictions(folder, folder)[folder / "a.png"]] == pytest.approx(scores)


def test_a_stray_prediction_outside_the_picture_counts_and_many_are_an_error(folder):
    inside, outside = "10,20,110,20,110,50,10,50\n", "210,20,310,20,310,50,210,50\n"
    write(folder, {"few/res_a.txt": inside * 30 + outside, "many/res_a.txt": inside + outside})
    assert len(read_predictions(folder / "few", folder)[folder / "a.png"]) == 31
    with pytest.raises(LabelError, match="res_a.txt:2: the box lies outside"):
        read_predictions(folder / "many", folder)


def test_detects_results_give_their_polygons_and_must_be_for_a_picture_of_that_size(folder):
    arch = [[10, 30], [60, 20], [110, 30], [110, 50], [60, 40], [10, 50]]
    result = {"image": "a.png", "width": 200, "height": 100, "boxes": [{"quad": BOX.tolist(), "polygon": arch}]}
    assert read(folder, "out.jsonl", json.dumps(result))[0].points.tolist() == arch
    with pytest.raises(LabelError, match="out.jsonl:1: labelled at 400x100"):
        read(folder, "out.jsonl", json.dumps(result | {"width": 400}))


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
    quads = geometry.rectangles(rng.uniform(1, 99, (6, 2)), rng.uniform(5, 60, (6, 2)), rng.uniform(-3, 3, 6))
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
