import keras
import numpy as np
import onnxruntime
import pytest

from fcn_text import ModelError, detect_with, manifest, networks
from fcn_text.cli.main import main
from fcn_text.client.backends.tensorflow import TensorFlow
from fcn_text.export import onnx, reference
from tests.machine import ROOT
from tests.test_docs import snippets


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Where the manual's commands have been run."""
    folder = tmp_path_factory.mktemp("onnx")
    assert main(["export", "--model=fast", "--format=onnx", f"--output={folder / 'onnx/fast'}"]) == 0
    (folder / "docs").symlink_to(ROOT / "docs")
    return folder


def test_the_manuals_snippet_finds_what_keras_finds(folder, monkeypatch):
    (snippet,) = (one for one in snippets("docs/serving.md") if "onnxruntime" in one)
    monkeypatch.chdir(folder)
    exec(snippet, names := {})
    model = manifest.load("fast")
    in_keras = detect_with(TensorFlow(model, 2, "float32").run, model, "docs/demo.jpg")
    assert len(in_keras) >= 10
    np.testing.assert_allclose(names["found"].quads, in_keras.quads, atol=0.5)


def test_the_file_takes_uint8_of_any_size_and_names_its_maps(folder):
    assert {file.name for file in (folder / "onnx/fast/1").iterdir()} == {"fast.onnx", "upright.onnx", "model.json"}
    session = onnxruntime.InferenceSession(folder / "onnx/fast/1/fast.onnx")
    assert [(one.name, one.type, one.shape) for one in session.get_inputs()] == [
        ("image", "tensor(uint8)", ["batch", "height", "width", 3])
    ]
    maps = session.run(["line", "word", "block", "height", "up"], {"image": np.zeros((3, 37, 101, 3), np.uint8)})
    assert [one.shape for one in maps] == [(3, 19, 51, 1)] * 2 + [(3, 10, 26, 1)] + [(3, 10, 26, 2)] * 2


def test_the_layers_of_the_large_network_convert():
    """The whole of it takes a minute."""
    image = keras.Input((None, None, 3))
    x = keras.layers.DepthwiseConv2D(7, padding="same")(keras.layers.Conv2D(8, 4, 4)(image))
    x = keras.ops.gelu(keras.layers.LayerNormalization()(x), approximate=False)
    network = keras.Model(image, {"up": keras.layers.Conv2D(2, 1)(x)})
    batch = np.random.default_rng(0).integers(0, 256, (2, 32, 64, 3), np.uint8)
    (converted,) = onnxruntime.InferenceSession(onnx.convert(network, ["up"], 4)).run(None, {"image": batch})
    np.testing.assert_allclose(converted, networks.predictor(network)(batch)["up"], atol=1e-4)


@pytest.mark.parametrize("wrong", [np.full((1, 4, 4, 1), 0.01), np.zeros((1, 1, 4, 4, 1))])
def test_a_map_of_other_values_or_another_shape_stops_an_export(wrong):
    with pytest.raises(ModelError, match="another line"):
        reference.check("fast", {"line": wrong}, {"line": np.zeros((1, 4, 4, 1))})
