"""A model as ONNX files, for ONNX Runtime, OpenVINO and the like."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnx
import onnxruntime
import tensorflow as tf
import tf2onnx.convert
from tf2onnx.handler import tf_op

from fcn_text import networks
from fcn_text.export import endpoints, reference, versions
from fcn_text.manifest import Manifest

OPSET = 17


@tf_op("Erfc")
class _Erfc:
    """TensorFlow's exact GELU is built on erfc, which neither ONNX nor tf2onnx has. It is 1 - erf."""

    @classmethod
    def version_9(cls, graph: Any, node: Any, **_: Any) -> None:
        one = graph.make_const(f"{node.name}/one", np.array(1, np.float32))
        erf = graph.make_node("Erf", node.input)
        node.type = "Sub"
        graph.replace_inputs(node, [one.output[0], erf.output[0]])


def convert(network: keras.Model, outputs: list[str], stride: int) -> bytes:
    """A float32 network as a graph from `image`, uint8 (B, H, W, 3) of any size, to (B, h, w, C) maps by name."""
    predict = networks.predictor(network, outputs)
    any_size = endpoints.plain(lambda image, _: predict(image), stride)
    # The cast comes first, as TensorRT takes uint8 for nothing else.
    function = tf.function(lambda image: any_size(tf.cast(image, tf.float32)))
    converted, _ = tf2onnx.convert.from_function(function, [endpoints.IMAGE], opset=OPSET)
    # tf2onnx numbers the free sides at random, and may note a wrong rank.
    shapes: dict[str, list[str | int]] = {"image": ["batch", "height", "width", 3]}
    shapes |= {name: ["batch", f"{name}_rows", f"{name}_columns", network.output[name].shape[-1]] for name in outputs}
    for value in (*converted.graph.input, *converted.graph.output):
        value.type.CopyFrom(onnx.helper.make_tensor_type_proto(value.type.tensor_type.elem_type, shapes[value.name]))
    return bytes(converted.SerializeToString())


def write(model: Manifest, folder: Path) -> None:
    """Writes NAME.onnx for each network, beside `model.json`, and checks each in ONNX Runtime."""
    described = versions.with_files(model, folder, onnx="onnx")
    described.save()
    for name, network in described.networks.items():
        content = convert(networks.load(model, name), network.outputs, network.stride)
        sample, expected = reference.sample_maps(model, name)
        session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
        maps = session.run(network.outputs, {"image": sample})
        reference.check(name, dict(zip(network.outputs, maps, strict=True)), expected)
        (folder / network.files["onnx"]).write_bytes(content)
