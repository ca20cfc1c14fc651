"""The manual's commands run as they are written, but for the addresses of servers and the length of training."""

import json
import re
import shlex
import shutil
import subprocess

import pytest
from PIL import Image

from tests.machine import ROOT
from tests.service.running import serving
from tests.serving.process import ModelServer
from tests.test_docs import snippets
from tests.training.test_run import labelled


def commands(page):
    return [line.strip() for block in snippets(page, "sh") for line in block.strip().splitlines()]


def quoted(page, start):
    """The one command within the page's prose that starts so."""
    (command,) = re.findall(rf"`({start}[^`]*)`", (ROOT / page).read_text())
    return command


@pytest.fixture
def run(tmp_path, monkeypatch, cli):
    """Runs one line in a folder that holds what the manual names, and returns its standard output."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "docs", "docs")
    (tmp_path / "photos").mkdir()
    for name in ("a", "b"):
        shutil.copy("docs/demo.jpg", f"photos/{name}.jpg")
    Image.open("docs/demo.jpg").save("scan.pdf", resolution=200)

    def run(line):
        program, *arguments = shlex.split(line.partition(" > ")[0], comments=True)
        assert program == "fcn-text"
        status, out, err = cli(*arguments)
        assert status == 0, err
        return out

    return run


@pytest.mark.parametrize(("page", "count"), [("README.md", 2), ("docs/detecting.md", 3)])
def test_detecting(page, count, run, tmp_path):
    results = [json.loads(line) for line in run(commands(page)[-1]).splitlines()]
    assert len(results) == len(list(tmp_path.glob("drawn/**/*.*"))) == count
    assert len(list(tmp_path.glob("crops/**/*.*"))) == sum(len(result["boxes"]) for result in results) > 10 * count


def test_redacting(run, tmp_path):
    for line in commands("docs/redaction.md"):
        run(line)
    assert sorted(file.parent.name for file in tmp_path.glob("*/demo.jpg")) == ["docs", "prices", "redacted"]


def test_rendering_and_scoring(run, tmp_path):
    run(f"{quoted('docs/training.md', 'fcn-text synth')} --count=4")
    *_, scored = map(run, commands("docs/labels.md"))
    assert json.loads(scored)["f"] > 0.5
    assert (tmp_path / "report/index.html").exists()


def test_the_papers(run, tmp_path, models):
    (tmp_path / "data/icdar2013").mkdir(parents=True)
    labelled(tmp_path / "data/icdar2013/test", 1)
    _, scored = (run(line.replace("=zhang", f"={models['zhang']}")) for line in commands("docs/papers.md"))
    assert "deteval" in scored
    assert len(list(tmp_path.glob("stages/**/*.*"))) > 10


def test_from_a_folder_to_a_model(run, monkeypatch):
    monkeypatch.setattr("fcn_text.training.publish._CALIBRATION_CROPS", 16)
    monkeypatch.setattr("fcn_text.training.retention._SCENES", 2)
    label, train, use, _ = commands("docs/training.md")
    run(label)
    run(f"{train} --steps=1 --batch=2 --crop=64")
    assert [len(json.loads(line)["boxes"]) > 10 for line in run(use).splitlines()] == [True, True]


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_http_service(run):
    serve, *requests = commands("docs/service.md")
    assert serve == "fcn-text serve --port=8080 &"
    with serving() as service:
        lines = [shlex.split(line.replace("localhost:8080", service.url)) for line in requests]
        found, _ = (subprocess.check_output([*line, "--fail", "--noproxy", "*"]) for line in lines)
    assert all(box["words"] for box in json.loads(found)["pages"][0]["boxes"][:3])
    assert Image.open("redacted.jpg").size == Image.open("docs/demo.jpg").size


def test_from_a_model_folder_to_a_request(run, tmp_path, capfd):
    export, _, request = commands("docs/serving.md")  # The stand-in takes the place of the container.
    run(export)
    with ModelServer(tmp_path, {tmp_path / "serving/models/fast": ""}) as server:
        assert len(json.loads(run(request.replace("localhost:8500", server.address)))["boxes"]) > 10
        exec(snippets("docs/serving.md")[0].replace("localhost:8500", server.address), {})
    assert capfd.readouterr().out == "1\n"
