"""A model as a SavedModel that TF Serving can load. `docs/serving.md` lists its signatures."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from fcn_text import networks
from fcn_text.client.backends import protocol
from fcn_text.errors import ModelError
from fcn_text.geometry import Array
from fcn_text.manifest import Manifest

EXTRA = "assets.extra"
_IMAGE = tf.TensorSpec((None, None, None, 3), tf.uint8, "image")
_SIZE = tf.TensorSpec((None, 2), tf.int32, "size")
_NOT_IN_THE_SERVER = {"PyFunc", "PyFuncStateless", "EagerPyFunc", "XlaCallModule"}

Endpoint = Callable[..., dict[str, Any]]


def _endpoints(predict: Endpoint, stride: int) -> tuple[Endpoint, Endpoint]:
    def plain(image: Any) -> dict[str, Any]:
        count, height, width, _ = tf.unstack(tf.shape(image))
        # Repeating the last row and column fills the stride without drawing an edge.
        rows, columns = (tf.minimum(tf.range(side + -side % stride), side - 1) for side in (height, width))
        filled = tf.gather(tf.gather(image, rows, axis=1), columns, axis=2)
        size = tf.shape(filled)[1:3]
        maps = predict(filled, tf.tile(size[None], [count, 1]))
        steps = {name: size[0] // tf.shape(one)[1] for name, one in maps.items()}
        return {name: one[:, : -(-height // steps[name]), : -(-width // steps[name])] for name, one in maps.items()}

    def padded(image: Any, size: Any) -> dict[str, Any]:
        canvas = tf.ones_like(size, tf.float32) * tf.cast(tf.shape(image)[1:3], tf.float32)
        return {**predict(image, size), "canvas": canvas}

    return plain, padded


def _verify(folder: Path, expected: dict[str, tuple[dict[str, Array], dict[str, Any]]], tolerance: float) -> None:
    """Runs each signature as the server does, in a Session, where some graphs fail that load elsewhere."""
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        meta = tf.compat.v1.saved_model.load(session, ["serve"], str(folder))
        nodes = [
            *meta.graph_def.node,
            *(node for function in meta.graph_def.library.function for node in function.node_def),
        ]
        if bad := [
            node
            for node in nodes
            if node.op in _NOT_IN_THE_SERVER or ("_XlaMustCompile" in node.attr and node.attr["_XlaMustCompile"].b)
        ]:
            raise ModelError(f"the graph needs Python or XLA for {bad[0].name}, and TF Serving has neither")
        for name, (inputs, outputs) in expected.items():
            signature = meta.signature_def[name]
            fetches = {key: signature.outputs[key].name for key in outputs}
            got = session.run(fetches, {signature.inputs[key].name: value for key, value in inputs.items()})
            for key, value in outputs.items():
                if not np.allclose(got[key], value, atol=tolerance):
                    raise ModelError(
                        f"the export's {name} gives another {key} than the model does; nothing was published"
                    )


def write(model: Manifest, folder: Path, float16: bool = False) -> None:
    bare = {name: dataclasses.replace(network, files={}) for name, network in model.networks.items()}
    described = dataclasses.replace(model, networks=bare, folder=folder / EXTRA)
    codes = np.frombuffer(described.dumps().encode(), np.uint8).astype(np.float32)[None]
    archive = keras.export.ExportArchive()
    expected: dict[str, tuple[dict[str, Array], dict[str, Any]]] = {
        protocol.DESCRIBE: (protocol.DESCRIBE_INPUTS, {"model": codes})
    }
    warm_ups = [(protocol.DESCRIBE, protocol.DESCRIBE_INPUTS)]
    sample = np.random.default_rng(0).integers(0, 256, (1, 64, 96, 3), np.uint8)
    loaded = {
        name: networks.load(model, name, "mixed_float16" if float16 else "float32", padded=True)
        for name in model.networks
    }
    for name, network in model.networks.items():
        archive.track(loaded[name])
        plain, padded = _endpoints(networks.predictor(loaded[name], network.outputs), network.stride)
        if len(expected) == 1:  # The first endpoint is `serving_default` too, and `TFSMLayer` looks for this name.
            archive.add_endpoint("serve", plain, [_IMAGE])
        archive.add_endpoint(protocol.signature(name), plain, [_IMAGE])
        archive.add_endpoint(protocol.signature(name, padded=True), padded, [_IMAGE, _SIZE])
        maps = networks.predictor(networks.load(model, name), network.outputs)(sample)
        expected[protocol.signature(name)] = {"image": sample}, maps
        expected[protocol.signature(name, padded=True)] = protocol.padded_inputs(sample), maps
        usual = np.zeros((1, 32, 256, 3) if name in ("centroid", "upright") else (1, 480, 640, 3), np.uint8)
        warm_ups.append((protocol.signature(name, padded=True), protocol.padded_inputs(usual)))
    archive.add_endpoint(
        protocol.DESCRIBE,
        lambda ask: {"model": tf.tile(codes, [tf.size(ask), 1])},
        [tf.TensorSpec((None,), tf.int32, "ask")],
    )
    archive.write_out(str(folder), verbose=False)
    described.save()
    with tf.io.TFRecordWriter(str(folder / EXTRA / "tf_serving_warmup_requests")) as records:
        for signature, inputs in warm_ups:
            records.write(protocol.warm_up(protocol.request(folder.parent.resolve().name, None, signature, inputs)))
    _verify(folder, expected, 0.1 if float16 else 2e-3)
