"""A model's ONNX export, in ONNX Runtime."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks import measure
from fcn_text import manifest
from fcn_text.client.pipelines.base import Maps, Run
from fcn_text.geometry import Array


def onnx(model: str) -> tuple[Run, manifest.Manifest]:
    """The first two arguments of `detect_with`."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "fcn_text", "export", "--format=onnx", f"--model={model}"]
        measure.spawned([*command, f"--output={folder}"])
        exported = manifest.load(Path(folder, "1"))
        sessions = {name: onnxruntime.InferenceSession(exported.file(name, "onnx")) for name in exported.networks}

    def run(network: str, batch: Array) -> Maps:
        names = exported.networks[network].outputs
        return dict(zip(names, sessions[network].run(names, {"image": batch}), strict=True))

    return run, exported
