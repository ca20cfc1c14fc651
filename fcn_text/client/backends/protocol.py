"""The few messages of TF Serving's Predict call, and the names of an export's signatures.

The generated classes in `tensorflow-serving-api` import all of TensorFlow, and classes generated from its .proto files
would clash with TensorFlow's own in a process that has both. So the messages are declared here, in a private pool.
"""

from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from fcn_text.client.backends.canvases import Canvas
from fcn_text.geometry import Array

PREDICT = "/tensorflow.serving.PredictionService/Predict"
DESCRIBE = "describe"  # The signature that returns `model.json`, and each network's canvases.
DESCRIBE_INPUTS = {"ask": np.zeros(1, np.int32)}  # Batching needs an input.

# A field is (name, number, type), and "*" repeats it. A map is a repeated entry on the wire.
_MESSAGES = {
    "Dim": [("size", 1, "int64")],
    "Shape": [("dim", 2, "*Dim")],
    "Tensor": [
        ("dtype", 1, "int32"),
        ("tensor_shape", 2, "Shape"),
        ("tensor_content", 4, "bytes"),
        ("float_val", 5, "*float"),
    ],
    "Entry": [("key", 1, "string"), ("value", 2, "Tensor")],
    "Version": [("value", 1, "int64")],
    "Spec": [
        ("name", 1, "string"),
        ("version", 2, "Version"),
        ("signature_name", 3, "string"),
        ("version_label", 4, "string"),
    ],
    "Request": [("model_spec", 1, "Spec"), ("inputs", 2, "*Entry")],
    "Response": [("outputs", 1, "*Entry"), ("model_spec", 2, "Spec")],
    "PredictLog": [("request", 1, "bytes")],
    "Log": [("predict_log", 6, "PredictLog")],
}
_DTYPES = {"int32": 3, "uint8": 4}


def declare(messages: dict[str, list[tuple[str, int, str]]]) -> dict[str, Any]:
    """A class for each message, in a pool of their own."""
    field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="fcn_text.proto", syntax="proto3")
    for message, fields in messages.items():
        declared = file.message_type.add(name=message)
        for name, number, kind in fields:
            label = field.LABEL_REPEATED if kind[0] == "*" else field.LABEL_OPTIONAL
            kind = kind.lstrip("*")
            typed = {"type_name": f".{kind}"} if kind in messages else {"type": getattr(field, f"TYPE_{kind.upper()}")}
            declared.field.add(name=name, number=number, label=label, **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return {name: message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in messages}


Request, Response, Log = map(declare(_MESSAGES).__getitem__, ("Request", "Response", "Log"))


def signature(network: str, padded: bool = False, canvas: Canvas | None = None) -> str:
    """A network has a plain signature, a padded one, and one for each canvas. A server must not batch the plain one."""
    suffix = f"_{canvas[0]}x{canvas[1]}" if canvas else "_padded" * padded
    return network.replace("-", "_") + suffix


def canvases_output(network: str) -> str:
    """The (B, N, 2) output of `DESCRIBE` that lists a network's canvases. Exports of format 1 have none."""
    return f"{signature(network)}_canvases"


def request(name: str, version: int | str | None, signature: str, inputs: dict[str, Array]) -> bytes:
    """A PredictRequest for a numbered version, a labelled one, or the latest."""
    message = Request(model_spec={"name": name, "signature_name": signature})
    if isinstance(version, int):
        message.model_spec.version.value = version
    elif version:
        message.model_spec.version_label = version
    for key, array in inputs.items():
        tensor = message.inputs.add(key=key).value
        tensor.dtype, tensor.tensor_content = _DTYPES[array.dtype.name], array.tobytes()
        for size in array.shape:
            tensor.tensor_shape.dim.add(size=size)
    return bytes(message.SerializeToString())


def warm_up(content: bytes) -> bytes:
    """A request as the PredictionLog that a server replays when it loads a version.

    The image's pixels are left out, which makes it black: a record then takes bytes, and not megabytes.
    """
    message = Request.FromString(content)
    for entry in message.inputs:
        if entry.key == "image":
            entry.value.ClearField("tensor_content")
    return bytes(Log(predict_log={"request": message.SerializeToString()}).SerializeToString())


def response(content: bytes) -> tuple[dict[str, Array], int]:
    """A PredictResponse's outputs, which are all float32, and the version that made them."""
    message = Response.FromString(content)
    outputs: dict[str, Array] = {}
    for entry in message.outputs:
        tensor, shape = entry.value, [dim.size for dim in entry.value.tensor_shape.dim]
        if packed := tensor.tensor_content:
            outputs[entry.key] = np.frombuffer(packed, np.float32).reshape(shape)
        else:
            outputs[entry.key] = np.array(tensor.float_val, np.float32).reshape(shape)
    return outputs, message.model_spec.version.value


def described(codes: Array) -> bytes:
    """The `model.json` in a `DESCRIBE` reply. It comes as one float a byte, so that every reply has one type."""
    return codes.astype(np.uint8).tobytes()
