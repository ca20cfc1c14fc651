import json
import math

import numpy as np
import pytest
from PIL import Image

from fcn_text import geometry
from fcn_text.client.detections import Detections
from fcn_text.client.pipelines.base import Candidates
from fcn_text.data.labels import Shape, shapes_of
from fcn_text.evaluation import protocols, scores
from fcn_text.images import Picture


def box(left, right, ignore=False, score=1.0):
    return Shape(geometry.box_quad(left, 0, right, 20), ignore=ignore, score=score)


def thin(degrees):
    return Shape(geometry.rectangles((0, 0), (300, 10), math.radians(degrees)))


@pytest.mark.parametrize(
    ("protocol", "labels", "found", "precision", "recall"),
    [
        ("iou", [box(0, 100)], [box(0, 51)], 1, 1),
        ("iou", [box(0, 100)], [box(0, 50)], 0, 0),
        ("iou", [box(0, 100)], [box(0, 100), box(0, 99)], 0.5, 1),
        ("iou", [box(0, 100), box(200, 300, ignore=True)], [box(0, 100), box(249, 349)], 1, 1),
        ("iou", [box(0, 100), box(200, 300, ignore=True)], [box(0, 100), box(251, 351)], 0.5, 1),
        ("iou", [box(0, 100)], [], 0, 0),
        ("iou", [thin(0)], [thin(20)], 0, 0),
        ("td500", [thin(0)], [thin(20)], 1, 1),
        ("td500", [thin(0)], [thin(25)], 0, 0),
        ("td500", [thin(85)], [thin(-85)], 1, 1),
        ("deteval", [box(0, 100)], [box(0, 240)], 1, 1),
        ("deteval", [box(0, 100)], [box(0, 79)], 0, 0),
        ("deteval", [box(0, 100)], [box(0, 45), box(55, 100)], 0.8, 0.8),
        ("deteval", [box(0, 45), box(55, 100)], [box(0, 100)], 1, 1),
    ],
)
def test_matching(protocol, labels, found, precision, recall):
    score = scores.total([protocols.match(labels, found, protocol)])
    assert (score.precision, score.recall) == pytest.approx((precision, recall))


def test_counts_are_summed_over_the_set_and_a_threshold_cuts_them():
    three = [box(0, 50), box(60, 110), box(120, 170)]
    matches = [
        protocols.match(three, three, "iou"),
        protocols.match([box(0, 50)], [box(0, 50, score=0.3), box(70, 90, score=0.4)], "iou"),
    ]
    assert scores.total(matches).f == pytest.approx(8 / 9)
    assert scores.total(matches, 0.5).f == pytest.approx(6 / 7)


def test_a_picture_with_no_predictions_is_missed_and_the_report_keeps_its_name_as_text(tmp_path, cli):
    (labels := tmp_path / "labels").mkdir()
    (found := tmp_path / "found").mkdir()
    for name in ("a", "<img src=x onerror=alert(1)>"):
        Image.new("RGB", (200, 100)).save(labels / f"{name}.png")
        (labels / f"gt_{name}.txt").write_text("10,20,110,20,110,50,10,50,Exit")
    (found / "res_a.txt").write_text("10,20,110,20,110,50,10,50")
    status, out, err = cli("evaluate", labels, f"--predictions={found}", "--json", f"--report={tmp_path}")
    assert (status, json.loads(out)["recall"]) == (0, 0.5)
    assert "1 of 2 pictures have no predictions" in err
    page = (tmp_path / "index.html").read_text()
    assert "&lt;img src=x onerror=alert(1)&gt;.png: 1 missed, 0 false" in page
    assert page.count("<img") == 1


def test_a_report_replaces_an_earlier_report_and_no_other_page(tmp_path, cli):
    Image.new("RGB", (200, 100)).save(tmp_path / "a.png")
    (tmp_path / "gt_a.txt").write_text("10,20,110,20,110,50,10,50,Exit")
    command = "evaluate", tmp_path, f"--predictions={tmp_path}", f"--report={tmp_path}"
    assert [cli(*command)[0] for _ in range(2)] == [0, 0]
    (tmp_path / "index.html").write_text("<h1>My site</h1>")
    status, _, err = cli(*command)
    assert status and "not an earlier report" in err
    assert (tmp_path / "index.html").read_text() == "<h1>My site</h1>"


def test_the_level_chooses_among_labels_of_both_and_the_threshold_among_scored_results(tmp_path, cli):
    Image.new("RGB", (200, 100)).save(tmp_path / "a.png")
    boxes = {"line": [box(0, 100)], "word": [box(0, 45), box(55, 100)]}
    labels = {level: [{"points": one.points.tolist()} for one in own] for level, own in boxes.items()}
    (tmp_path / "a.json").write_text(json.dumps(labels))
    (found := tmp_path / ".found").mkdir()
    (found / "res_a.txt").write_text("0,0,45,0,45,20,0,20,0.9\n55,0,100,0,100,20,55,20,0.8\n0,50,9,50,9,60,0,60,0.1")
    _, out, _ = cli("evaluate", tmp_path, f"--predictions={found}", "--level=word", "--threshold=0.5", "--json")
    assert (json.loads(out)["labels"], json.loads(out)["f"]) == (2, 1)


def test_a_curved_line_is_scored_by_its_outline():
    turns = np.linspace(-2.6, -0.5, 8)
    arc = np.concatenate([geometry.unit(turns) * 100, geometry.unit(turns[::-1]) * 85]).astype(np.float32) + 110
    candidates = Candidates(geometry.bounding_quad(arc)[None], np.ones(1), outlines={0: arc})
    found = Detections(Picture.of(np.zeros((220, 220, 3), np.uint8)), candidates, 0.5)
    assert scores.total([protocols.match([Shape(arc)], shapes_of(found), "iou")]).f == 1
