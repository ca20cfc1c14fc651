"""Writes a model as the next numbered version under a folder, whose name is the name that it is served by.

usage:   fcn-text export --model=MODEL --output=FOLDER [flags]
example: fcn-text export --model=fast --output=models/fast
"""

import functools
import importlib.util
import os
from pathlib import Path

from absl import flags

from fcn_text import machine, manifest
from fcn_text.client import pipelines
from fcn_text.client.backends.canvases import BATCH_SIZES
from fcn_text.errors import ModelError, UsageError
from fcn_text.export import versions

FORMATS = ("savedmodel", "onnx", "litert")
_LARGEST_BATCH = 32  # So that the warm-up stays within the 1,000 records that a server takes.


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", "fast", "a preset or a model folder", values)
    flags.DEFINE_string("output", None, "the folder that holds the versions", values)
    flags.DEFINE_enum("format", "savedmodel", FORMATS, "litert is an int8-only model folder", values)
    flags.DEFINE_bool("float16", False, "compute in float16, for a server with a GPU", values)
    flags.DEFINE_list(
        "batch_sizes", list(map(str, BATCH_SIZES)), "those that TF Serving warms up: its allowed_batch_sizes", values
    )


def run(values: flags.FlagValues, arguments: list[str]) -> int:
    if arguments or not values.output:
        raise UsageError("export needs --output=FOLDER, and takes only flags; see fcn-text export --help")
    if values.format != "savedmodel" and (values.float16 or values["batch_sizes"].present):
        raise UsageError("--float16 and --batch_sizes are for SavedModels; ONNX is float32, and LiteRT int8")
    if not all(size.isdecimal() and 1 <= int(size) <= _LARGEST_BATCH for size in values.batch_sizes):
        raise UsageError(f"--batch_sizes is numbers from 1 to {_LARGEST_BATCH}, such as 1,2,4")
    model = manifest.load(values.model)
    pipelines.configure(model)
    if values.format == "litert":
        write = functools.partial(versions.write_litert, model)
    elif values.format == "onnx":
        if not all(map(importlib.util.find_spec, ("tensorflow", "tf2onnx", "onnxruntime"))):
            raise ModelError('exporting ONNX needs tf2onnx: in the fcn-text checkout, run pip install ".[onnx]"')
        machine.import_tensorflow("exporting ONNX")
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime reports its use to Microsoft otherwise.
        from fcn_text.export import onnx

        write = functools.partial(onnx.write, model)
    else:
        machine.import_tensorflow("exporting a SavedModel")
        from fcn_text.export import savedmodel

        sizes = sorted(set(map(int, values.batch_sizes)))
        write = functools.partial(savedmodel.write, model, float16=values.float16, batch_sizes=sizes)
    print(versions.publish(Path(values.output), write))
    return 0
