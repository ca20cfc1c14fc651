"""The manual's Python snippets run as they are written."""

import re
import shutil

import cv2
import numpy as np
import pytest

from tests import pictures
from tests.machine import ROOT
from tests.training.test_run import labelled


def snippets(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


API, READING, TESSERACT, VIDEO = snippets("docs/detecting.md")


def printed(snippet, folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    exec(snippet, {})
    return capsys.readouterr().out


def test_the_api_snippet(monkeypatch, capsys):
    *_, found, failed = printed(API, ROOT, monkeypatch, capsys).splitlines()
    assert re.fullmatch(r"0 docs/demo.jpg 0 1\d", found)
    assert failed == "absent.png: No such file or directory"


def test_the_readmes_snippet(monkeypatch, capsys):
    assert printed(*snippets("README.md"), ROOT, monkeypatch, capsys).startswith("[[[")


def test_the_reading_snippet(monkeypatch, capsys):
    assert "Central Station" in printed(READING, ROOT, monkeypatch, capsys)


def test_the_redaction_snippet(monkeypatch, capsys):
    assert printed(*snippets("docs/redaction.md"), ROOT, monkeypatch, capsys).startswith(".jpg ")


@pytest.mark.skipif(not shutil.which("tesseract"), reason="tesseract is not installed")
def test_tesseract_reads_the_crops(monkeypatch, capsys):
    text = printed(TESSERACT, ROOT, monkeypatch, capsys)
    assert all(words in text for words in ("Fresh Bread", "Central Station", "Croissant"))


def test_the_video_snippet(tmp_path, monkeypatch, capsys):
    video = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 25, (480, 320))
    sign = np.asarray(pictures.sign()[0])
    for frame in [sign] * 6 + [sign | 255] * 6:
        video.write(frame)
    video.release()
    assert printed(VIDEO, tmp_path, monkeypatch, capsys).split() == ["3", "3", "0"]


def test_the_data_set_snippet(tmp_path, monkeypatch):
    (tmp_path / "data/msra-td500").mkdir(parents=True)
    for folder, count in (("photos", 8), ("data/msra-td500/train", 2), ("data/msra-td500/test", 3)):
        labelled(tmp_path / folder, count)
    monkeypatch.chdir(tmp_path)
    (snippet,), made = snippets("docs/training.md"), {}
    exec(snippet.replace("split=", "data_dir='cache', split="), made)
    assert (len(made["mine"]), len(made["td500"])) == (7, 3)


def test_links_between_the_pages_hold():
    for page in [ROOT / "README.md", ROOT / "WORKSPACE.md", *(ROOT / "docs").glob("*.md")]:
        for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)(.*?)\)", page.read_text())):
            assert (page.parent / target).exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", (page.parent / (target or page.name)).read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, (page, anchor)
