import json
import math

import pytest
from PIL import Image

from fcn_text import geometry
from fcn_text.data.labels import Shape
from fcn_text.evaluation import protocols, scores


def box(left, right, ignore=False, score=1.0):
    return Shape(geometry.level_quad(left, 0, right, 20), ignore=ignore, score=score)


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
