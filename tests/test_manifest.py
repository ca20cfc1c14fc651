import json
import shutil

import pytest

from fcn_text import Detector, ModelError, manifest
from tests import pictures
from tests.machine import ROOT


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": manifest.FORMAT + 1}, "upgrade fcn-text"),
        ({"pipeline": "os.system"}, "is not one of"),
        ({"pipeline": "zhang"}, "needs a text-block network"),
        ({"parameters": {"area": "wide"}}, "area"),
        ({"parameters": {"threshold": {"line": 0.5}}}, "threshold"),
        ({"levels": []}, "levels"),
        ({"networks": 3}, "not a usable model.json"),
    ],
)
def test_a_damaged_model_names_its_fault(change, cause, tmp_path):
    (tmp_path / "model.json").write_text(json.dumps(json.loads(manifest.load("fast").dumps()) | change))
    with pytest.raises(ModelError, match=cause):
        Detector(tmp_path)


def test_weights_that_are_a_pickle_are_refused_unread(models, tmp_path):
    shutil.copytree(models["supervised"], tmp_path / "vgg")
    (tmp_path / "vgg/text-block.safetensors").write_bytes(f"cos\nmkdir\n(V{tmp_path}/ran\ntR.".encode())
    with pytest.raises(ModelError, match="not the weights"):
        Detector(tmp_path / "vgg")
    assert not (tmp_path / "ran").exists()


def test_a_missing_or_damaged_litert_file_is_named(tmp_path):
    shutil.copy(manifest.SHIPPED / "fast/model.json", tmp_path)
    with pytest.raises(ModelError, match="fast.tflite, is missing"):
        Detector(tmp_path)
    (tmp_path / "fast.tflite").write_text("version https://git-lfs")
    with pytest.raises(ModelError, match="not this model's LiteRT file"):
        Detector(tmp_path)


def test_a_model_refuses_a_level_that_it_never_learned(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps(json.loads(manifest.load("fast").dumps()) | {"levels": ["line"]}))
    with pytest.raises(ModelError, match="trained to find lines"):
        Detector(tmp_path, level="word")


def test_a_model_folder_of_the_first_release_finds_text_exports_and_keeps_its_own_parameters(tmp_path, cli):
    """That release trained this narrow ResNet on single words like these."""
    folder = ROOT / "tests/first_release"
    assert json.loads((folder / "model.json").read_text())["format"] == 1
    image, quads = pictures.written((192, 160), [(20, 20, "harbour", 24), (40, 100, "market", 26)])
    assert pictures.f_score(Detector(folder).detect(image), quads) == 1
    assert manifest.load(folder).parameters["threshold"]["line"] == 0.58
    assert cli("export", f"--model={folder}", "--format=onnx", f"--output={tmp_path}")[0] == 0


def test_a_zhang_folder_of_the_first_release_is_scored_by_its_own_least_mean(tmp_path):
    """The manifest is that release's. The networks' files have not changed in form."""
    folder = shutil.copytree(manifest.SHIPPED / "zhang", tmp_path / "zhang")
    stored = json.loads((ROOT / "tests/first_release/zhang.json").read_text())
    stored["parameters"] |= {"least_mean": 0.3, "scales": [192]}
    (folder / "model.json").write_text(json.dumps(stored))
    assert manifest.load(folder).parameters["threshold"] == {"line": 0.3, "word": 0.3}
    image, quads = pictures.written((192, 160), [(20, 20, "harbour", 24), (40, 100, "market", 26)])
    assert pictures.f_score(Detector(folder).detect(image), quads) == 1


def test_the_shipped_weights_fit_in_a_wheel():
    assert sum(file.stat().st_size for file in manifest.SHIPPED.glob("*/*")) < 90e6
