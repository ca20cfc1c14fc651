import os
import sys

import keras
import nbclient
import nbformat
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

from fcn_text import Detector, ModelError, manifest
from fcn_text.export import endpoints, savedmodel, versions
from tests import pictures
from tests.machine import ROOT, command


def test_a_savedmodel_takes_any_size_and_batch(exports):
    maps = keras.layers.TFSMLayer(str(exports["fast"] / "1"))(np.zeros((2, 37, 101, 3), np.uint8))
    shapes = {name: tuple(one.shape) for name, one in maps.items()}
    assert shapes == {
        "line": (2, 19, 51, 1),
        "word": (2, 19, 51, 1),
        "block": (2, 10, 26, 1),
        "height": (2, 10, 26, 2),
        "up": (2, 10, 26, 2),
    }


@pytest.mark.parametrize(
    ("name", "signature"), [("fast", "fast_padded"), ("zhang", "text_block_padded"), ("zhang", "centroid_padded")]
)
def test_padding_changes_no_map(exports, name, signature):
    saved = tf.saved_model.load(str(exports[name] / "1"))
    canvas, size = np.random.default_rng(0).integers(0, 256, (1, 128, 160, 3), np.uint8), np.array([[64, 96]], np.int32)
    alone, padded = (saved.signatures[signature](image=image, size=size) for image in (canvas[:, :64, :96], canvas))
    for key in alone.keys() - {"canvas"}:
        np.testing.assert_allclose(padded[key][:, : alone[key].shape[1], : alone[key].shape[2]], alone[key], atol=1e-4)


def test_float16_computes_in_float16(models, tmp_path, cli):
    assert cli("export", f"--model={models['supervised']}", f"--output={tmp_path}", "--float16")[0] == 0
    graph = saved_model_pb2.SavedModel.FromString((tmp_path / "1/saved_model.pb").read_bytes()).meta_graphs[0].graph_def
    nodes = [node for function in graph.library.function for node in function.node_def]
    assert {node.attr["T"].type for node in nodes if node.op == "Conv2D"} == {tf.float16.as_datatype_enum}


def test_litert_exports_are_numbered_and_run_without_tensorflow(tmp_path, detector):
    printed = [command("export", "--format=litert", f"--output={tmp_path}", bare=True).stdout for _ in range(2)]
    assert printed == [f"{tmp_path / '1'}\n", f"{tmp_path / '2'}\n"]
    sign = pictures.sign()[0]
    np.testing.assert_array_equal(Detector(tmp_path / "2").detect(sign).quads, detector.detect(sign).quads)


def test_a_graph_that_needs_python_is_never_published(models, tmp_path, monkeypatch):
    def needing_python(predict, stride):
        return lambda image: {"block": tf.numpy_function(np.float32, [image], tf.float32)}

    monkeypatch.setattr(endpoints, "plain", needing_python)
    with pytest.raises(ModelError, match="needs Python or XLA"):
        versions.publish(tmp_path, lambda folder: savedmodel.write(manifest.load(models["supervised"]), folder))
    assert not list(tmp_path.iterdir())


def test_the_notebook_runs_and_finds_text(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    notebook = nbformat.read(ROOT / "export/load_savedmodel.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": ROOT / "export"}}).execute()
    printed = "".join(output.get("text", "") for output in notebook.cells[-1].outputs)
    assert int(printed.split()[0]) >= 5


@pytest.mark.parametrize(
    "flags", [["--format=onnx", "--float16"], ["--format=litert", "--batch_sizes=1"], ["--batch_sizes=1,x"]]
)
def test_flags_that_make_no_sense_write_nothing(flags, tmp_path, cli):
    status, _, err = cli("export", f"--output={tmp_path}", *flags)
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "--batch_sizes" in err
