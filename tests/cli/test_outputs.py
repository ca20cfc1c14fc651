"""What `detect` writes, and what it leaves alone."""

import importlib.util
import json
import sys

import numpy as np
import pytest
from PIL import Image

from fcn_text import images
from tests import pictures
from tests.images.test_pdf import LOCKED, pdf

SIGN = pictures.sign()[0]
reads = pytest.mark.skipif(not importlib.util.find_spec("rapidocr"), reason="the ocr extra is not installed")


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    SIGN.save("in/a.png")


def names(folder):
    return sorted(str(one.relative_to(folder)) for one in folder.rglob("*") if one.is_file())


def mine(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    return path


def test_a_rerun_removes_its_own_stale_crops_and_none_of_the_users(tmp_path, detect):
    own = [mine(tmp_path / "out/a" / name) for name in ("0007.png", "07-holiday.jpg")]
    detect("in", "--crops=out", "--explain=out")
    own.append(mine(tmp_path / "out/a/0001.png"))  # A crop that the user has retouched.
    detect("in", "--crops=out", "--explain=out", "--threshold=1", "--overwrite")
    assert [file.read_text() for file in own] == ["mine"] * 3
    assert [name for name in names(tmp_path / "out/a") if name.endswith(".png")] == ["0001.png", "0007.png"]


@pytest.mark.parametrize(("kind", "name"), [("crops", "a/0001.png"), ("draw", "a.png"), ("redact", "a.png")])
def test_a_users_picture_in_the_way_costs_only_that_output(kind, name, tmp_path, cli, detect):
    SIGN.save("in/b.png")
    own = mine(tmp_path / "out" / name)
    status, out, err = cli("detect", "in", f"--{kind}=out")
    assert (status, out.count("\n"), err.count("\n"), own.read_text()) == (1, 2, 1, "mine")
    assert f"out/{name}" in err
    assert name.replace("a", "b") in names(tmp_path / "out")
    detect("in", f"--{kind}=out", "--overwrite")
    detect("in", f"--{kind}=out", "--size=320")  # It is ours now.


@pytest.mark.parametrize(
    ("kind", "output", "name"),
    [
        ("jsonl", "mine.json", "mine.json"),
        ("coco", "mine.json", "mine.json"),
        ("icdar", "out", "out/res_scan.txt"),
        ("icdar", "out", "out/res_scan-page1.txt"),
        ("labelme", "out", "out/scan.json"),
        ("labelme", "out", "out/scan-page1.json"),
    ],
)
def test_no_label_file_is_replaced_without_overwrite(kind, output, name, tmp_path, cli, detect):
    SIGN.save("scan.tif", save_all=True, append_images=[SIGN])
    own = mine(tmp_path / name)
    status, _, err = cli("detect", "scan.tif", f"--format={kind}", f"--output={output}")
    assert (status, own.read_text(), "--overwrite" in err) == (0 if kind == "labelme" else 2, "mine", True)
    assert kind != "labelme" or names(tmp_path / "out") == ["scan-page1.json", "scan.json"]
    detect("scan.tif", f"--format={kind}", f"--output={output}", "--overwrite")
    assert own.read_text() != "mine"


def test_a_second_round_labels_only_the_pictures_that_have_no_labels(tmp_path, cli):
    SIGN.save("in/b.png")
    own = mine(tmp_path / "in/a.json")
    status, _, err = cli("detect", "in", "--format=labelme", "--output=in")
    assert (status, own.read_text(), "left alone 1 " in err) == (0, "mine", True)
    assert len(json.loads((tmp_path / "in/b.json").read_text())["shapes"]) == 3
    assert "left alone 2 " in cli("detect", "in", "--format=labelme", "--output=in")[2]


def test_skipped_files_are_counted_by_suffix(tmp_path, cli):
    for name in ("a.SVG", "deep/b.svg", "c.cr2", "notes", ".hidden"):
        mine(tmp_path / "in" / name)
    (tmp_path / "in/elsewhere").symlink_to(tmp_path)
    status, out, err = cli("detect", "in")
    assert (status, out.count("\n")) == (0, 1)
    assert err == "fcn-text: skipped 5 by their suffix: 2 .svg, 1 .cr2, 1 linked folder, 1 with no suffix\n"


def test_a_side_too_long_for_jpeg_is_written_as_png(tmp_path, detect):
    Image.new("RGB", (66_000, 8), "white").save("long.jpg", "PNG")
    detect("long.jpg", "--draw=out", "--explain=out", "--size=2048")
    assert {images.read(file).width for file in (tmp_path / "out").rglob("*.png")} == {66_000}
    assert all(name.endswith(".png") for name in names(tmp_path / "out"))


def test_copies_keep_a_faxs_resolution(tmp_path, detect):
    SIGN.resize((480, 154)).convert("1").save("fax.tif", dpi=(204, 98), compression="group3")
    detect("fax.tif", "--redact=redacted", "--draw=drawn")
    for folder in ("redacted", "drawn"):
        with Image.open(f"{folder}/fax.png") as copy:
            assert (copy.size, np.round(copy.info["dpi"]).tolist()) == ((480, 154), [204, 98])


def test_each_document_is_redacted_to_one_file_or_to_none(tmp_path, cli):
    (tmp_path / "in/b.PDF").write_bytes(pdf("Harbour Lights", "Market Street"))
    (tmp_path / "in/c.pdf").write_bytes(LOCKED)
    (tmp_path / "in/d.pdf").write_bytes(pdf("Market", "Market", "Market").replace(b"5 0 R 7", b"99 0 R 7"))
    for name in ("e.tiff", "f.gif"):
        SIGN.save(f"in/{name}", save_all=True, append_images=[SIGN.rotate(180)])
    status, out, err = cli("detect", "in", "--redact=out", "--dpi=100")
    assert (status, out.count('"boxes"'), err.count("\n")) == (1, 9, 2)
    assert names(tmp_path / "out") == ["a.png", "b.pdf", "e.tiff", "f.gif"]
    assert [images.count_pages(file) for file in sorted((tmp_path / "out").iterdir())] == [1, 2, 2, 2]


def test_a_document_is_never_redacted_over_itself(tmp_path, cli):
    SIGN.save("scan.tif", save_all=True, append_images=[SIGN])
    before = (tmp_path / "scan.tif").read_bytes()
    assert cli("detect", "scan.tif", "--redact=.", "--overwrite")[0] == 2
    assert (tmp_path / "scan.tif").read_bytes() == before


@reads
def test_the_text_is_printed_and_carried_by_each_label_format(tmp_path, cli):
    (tmp_path / "in/b.pdf").write_bytes(pdf("Market Street", "Total payable"))
    assert cli("detect", "in", "--format=text")[1] == (
        "==> in/a.png <==\nHarbour Lights\nOpening hours daily\nPlatform 12\n"
        "\f==> in/b.pdf <==\nMarket Street\n\fTotal payable\n"
    )
    for kind, output in (("icdar", "out"), ("labelme", "out"), ("coco", "out/coco")):
        assert cli("detect", "in/a.png", "--read", f"--format={kind}", f"--output={output}")[0] == 0
    assert ['"Harbour Lights"' in file.read_text() for file in (tmp_path / "out").iterdir()] == [True] * 3


@reads
def test_match_hides_only_the_matching_lines(cli, detect):
    detect("in", "--read", "--redact=out", r"--match=\d+", "--fill=white")
    assert cli("detect", "out", "--format=text")[1] == "Harbour Lights\nOpening hours daily\n"


def test_reading_without_the_extra_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    status, out, err = cli("detect", "in", "--read")
    assert (status, out, err.count("\n"), 'pip install ".[ocr]"' in err) == (1, "", 1, True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--redact=out", "--fill=blurr"], "blur, pixelate"),
        (["--redact=out", "--fill=#00000080"], "opaque"),
        (["--fill=blur"], "needs --redact"),
        (["--redact=out", "--match=a"], "add --read"),
        (["--redact=out", "--read", "--match=("], "regular expression"),
        (["--words", "--level=word"], "within each line"),
        (["--words", "--format=coco"], "--level=word"),
        (["--dpi=0"], "dpi"),
        (["--max_pixels=0"], "max_pixels"),
    ],
)
def test_senseless_flags_are_refused_before_any_work(flags, message, tmp_path, cli):
    status, out, err = cli("detect", "in", *flags)
    assert (status, out, message in err, (tmp_path / "out").exists()) == (2, "", True, False)
