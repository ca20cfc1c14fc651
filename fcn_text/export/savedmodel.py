"""A model as a SavedModel that TF Serving can load. `docs/serving.md` lists its signatures."""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from fcn_text import networks
from fcn_text.client.backends import canvases, protocol
from fcn_text.client.backends.canvases import Canvas
from fcn_text.errors import ModelError
from fcn_text.export import endpoints, reference, versions
from fcn_text.export.endpoints import IMAGE, SIZE
from fcn_text.geometry import Array
from fcn_text.manifest import Manifest, Network

EXTRA = "assets.extra"
_FLOAT16_TOLERANCE = 0.1
_NOT_IN_THE_SERVER = {"PyFunc", "PyFuncStateless", "EagerPyFunc", "XlaCallModule"}


def _traced(endpoint: endpoints.Endpoint, *inputs: tf.TensorSpec) -> endpoints.Endpoint:
    """Traced and stored once, however many signatures call it."""
    return tf.function(endpoint, input_signature=inputs, autograph=False)


def _canvases(network: Network) -> tuple[Canvas, ...]:
    height = networks.ARCHITECTURES[network.architecture].strip_height
    return tuple(one for one in canvases.STRIPS if one[0] == height) or canvases.PICTURES


def _description(model: Manifest) -> dict[str, Array]:
    """The outputs of `describe`, each with a batch of one."""
    outputs = {protocol.canvases_output(name): np.array(_canvases(one)) for name, one in model.networks.items()}
    outputs["model"] = np.frombuffer(model.dumps().encode(), np.uint8)
    return {name: one[None].astype(np.float32) for name, one in outputs.items()}


def _warm_ups(model: Manifest, batch_sizes: Sequence[int]) -> Iterable[tuple[str, dict[str, Array]]]:
    """Every call that a client's pictures lead to, as a signature and its inputs."""
    yield protocol.DESCRIBE, protocol.DESCRIBE_INPUTS
    for name, network in model.networks.items():
        for canvas, count in itertools.product(_canvases(network), batch_sizes):
            black = np.zeros((count, *canvas, 3), np.uint8)
            yield protocol.signature(name, canvas=canvas), canvases.padded_inputs(black)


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
            reference.check(name, got, outputs, tolerance)


def write(
    model: Manifest, folder: Path, float16: bool = False, batch_sizes: Sequence[int] = canvases.BATCH_SIZES
) -> None:
    """Writes one version. A server that loads it first runs each canvas at each of `batch_sizes`."""
    described = versions.with_files(model, folder / EXTRA)
    description = _description(described)
    expected: dict[str, tuple[dict[str, Array], dict[str, Any]]] = {
        protocol.DESCRIBE: (protocol.DESCRIBE_INPUTS, description)
    }
    archive = keras.export.ExportArchive()
    for position, (name, network) in enumerate(model.networks.items()):
        loaded = networks.load(model, name, "mixed_float16" if float16 else "float32", padded=True)
        archive.track(loaded)
        predict = _traced(networks.predictor(loaded, network.outputs), IMAGE, SIZE)
        plain = _traced(endpoints.plain(predict, network.stride), IMAGE)
        padded = endpoints.padded(predict, network.stride, trim=False)
        trimmed = _traced(endpoints.padded(predict, network.stride, trim=True), IMAGE, SIZE)
        if position == 0:  # The first endpoint is `serving_default` too, and `TFSMLayer` calls this name.
            archive.add_endpoint("serve", plain, [IMAGE])
        archive.add_endpoint(protocol.signature(name), plain, [IMAGE])
        archive.add_endpoint(protocol.signature(name, padded=True), padded, [IMAGE, SIZE])
        for canvas in _canvases(network):
            image = tf.TensorSpec((None, *canvas, 3), tf.uint8, "image")
            archive.add_endpoint(protocol.signature(name, canvas=canvas), trimmed, [image, SIZE])
        sample, maps = reference.sample_maps(model, name)
        first = _canvases(network)[0]
        expected[protocol.signature(name)] = {"image": sample}, maps
        expected[protocol.signature(name, canvas=first)] = canvases.padded_inputs(sample, first), maps
    archive.add_endpoint(
        protocol.DESCRIBE,
        lambda ask: {name: tf.repeat(one, tf.size(ask), axis=0) for name, one in description.items()},
        [tf.TensorSpec((None,), tf.int32, "ask")],
    )
    archive.write_out(str(folder), verbose=False)
    described.save()
    with tf.io.TFRecordWriter(str(folder / EXTRA / "tf_serving_warmup_requests")) as records:
        for signature, inputs in _warm_ups(model, batch_sizes):
            records.write(protocol.warm_up(protocol.request(folder.parent.resolve().name, None, signature, inputs)))
    _verify(folder, expected, _FLOAT16_TOLERANCE if float16 else reference.TOLERANCE)
