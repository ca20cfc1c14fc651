"""Starts a model server on loopback: the stand-in, or the real one that FCN_TEXT_MODEL_SERVER names."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from tests.machine import ROOT, free_port

BATCHING = ROOT / "serving/config/batching.config"


class ModelServer:
    def __init__(self, folder, models, *flags, batching=BATCHING):
        """`models` maps each export's base folder to any further lines of its config."""
        entries = "".join(
            f'config {{ name: "{base.name}" base_path: "{base}" model_platform: "tensorflow" {more} }}'
            for base, more in models.items()
        )
        self.port = free_port()
        self.address, self.log = f"127.0.0.1:{self.port}", Path(folder, f"{self.port}.log")
        config = Path(folder, f"{self.port}.config")
        config.write_text(f"model_config_list {{ {entries} }}")
        real = os.environ.get("FCN_TEXT_MODEL_SERVER")
        self.command = [real] if real else [sys.executable, "-m", "tests.serving.standin"]
        self.command += [f"--port={self.port}", f"--model_config_file={config}", *flags]
        self.command += ["--enable_batching", f"--batching_parameters_file={batching}"]
        self.command += ["--allow_version_labels_for_unavailable_models"]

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
