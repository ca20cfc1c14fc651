"""Starts a model server on loopback: the stand-in, or the real one that FCN_TEXT_MODEL_SERVER names."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml

from tests.machine import ROOT, free_port

BATCHING = ROOT / "serving/config/batching.config"
COMMAND = yaml.safe_load((ROOT / "serving/compose.yaml").read_text())["services"]["cpu"]["command"]
THREADS = next(flag for flag in COMMAND if flag.startswith("--grpc_max_threads"))
REAL = os.environ.get("FCN_TEXT_MODEL_SERVER")


class ModelServer:
    def __init__(self, folder, models, *flags, batching=BATCHING, warm_up=False):
        """`models` maps each export's base folder to any further lines of its config."""
        entries = "".join(
            f'config {{ name: "{base.name}" base_path: "{base}" model_platform: "tensorflow" {more} }}'
            for base, more in models.items()
        )
        self.port = free_port()
        self.address, self.log = f"127.0.0.1:{self.port}", Path(folder, f"{self.port}.log")
        config = Path(folder, f"{self.port}.config")
        config.write_text(f"model_config_list {{ {entries} }}")
        self.command = [REAL] if REAL else [sys.executable, "-m", "tests.serving.standin"]
        self.command += [f"--port={self.port}", f"--model_config_file={config}", *flags]
        self.command += ["--enable_batching", f"--batching_parameters_file={batching}"]
        self.command += ["--allow_version_labels_for_unavailable_models", THREADS]
        self.command += [f"--enable_model_warmup={str(warm_up).lower()}"]

    def __enter__(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.command, stderr=log, cwd=ROOT)
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.1)
        self.__exit__()
        raise RuntimeError(self.log.read_text())

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def batches(self, warming=False):
        """The (signature, count, height, width) of each batch that was run, for clients or while warming up."""
        if REAL:
            pytest.skip("only the stand-in logs its batches")
        logged = (json.loads(line) for line in self.log.read_text().splitlines() if line.startswith('{"ran"'))
        return [tuple(one["ran"]) for one in logged if one["warming"] == warming]
