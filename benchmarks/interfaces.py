"""Time and peak memory of each feature through each interface, and of large jobs."""

import contextlib
import itertools
import random
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import urllib.parse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from absl import app, flags
from PIL import Image

from benchmarks import exported, measure, service
from fcn_text import Detector, detect_with, images, resample
from fcn_text.client.backends import serving
from fcn_text.data import synthetic
from fcn_text.geometry import Array

SERVER = flags.DEFINE_string(
    "server", None, "HOST:PORT of a server of `fast`; by default, the tests' stand-in is started"
)
PARTS = flags.DEFINE_list("parts", ["features", "jobs"], "what to measure")
_COMMAND = (sys.executable, "-m", "fcn_text")
_FEATURES = {"fast": ("lines", "words", "read", "redaction", "PDF"), "large": ("lines",)}  # Lines have outlines.


def _page(width: int, height: int) -> Array:
    """Dense print: rendered pages, side by side."""
    fonts, rng = synthetic.Fonts(held_out=True), random.Random(0)
    pages = itertools.cycle([synthetic.render(rng, fonts, "page", size=(620, 877)).pixels for _ in range(16)])
    return np.vstack([np.hstack([next(pages) for _ in range(width // 620)]) for _ in range(height // 877)])


def _saved(path: Path, pixels: Array) -> Path:
    path.write_bytes(images.encode(pixels, path.suffix))
    return path


def _linked(folder: Path, files: list[Path], count: int) -> Path:
    folder.mkdir()
    for number, file in zip(range(count), itertools.cycle(files)):
        (folder / f"{number}{file.suffix}").symlink_to(file.resolve())
    return folder


def _milliseconds(work: Callable[[], object]) -> str:
    """The quicker of two calls, as the first may warm up."""
    return f"{1000 * min(timeit.repeat(work, number=1, repeat=2)):.0f}"


def _use(detector: Detector, path: Path, redact: bool) -> object:
    return detector.redact(path) if redact else detector.detect(path).to_dict()


def _features(inputs: dict[str, Path], server: str, scratch: Path) -> None:
    measure.header("feature", "input", "Python ms", "HTTP ms", "gRPC ms", "ONNX ms", "command s", "its MB")
    for model, features in _FEATURES.items():
        run, described = exported.onnx(model)
        with service.serving(f"--model={model}") as (url, _):
            for feature, (size, path) in itertools.product(features, inputs.items()):
                options: dict[str, Any] = {feature: True} if feature in ("words", "read") else {}
                redact = feature == "redaction"
                if feature == "PDF":
                    Image.open(path).save(path := scratch / f"{path.stem}.pdf", resolution=200)
                route = f"{url}/v1/{'redact' if redact else 'detect'}?{urllib.parse.urlencode(options)}"
                ways: dict[str, Callable[[], object]] = {
                    "Python": partial(_use, Detector(model, **options), path, redact),
                    "HTTP": partial(service.post, route, path.read_bytes()),
                    "gRPC": partial(_use, Detector(server=server, **options), path, redact),
                    "ONNX": partial(detect_with, run, described, path, **options),
                }
                left_out = {"gRPC": (model, feature) != ("fast", "lines"), "ONNX": feature != "lines"}
                cells = ["" if left_out.get(name) else _milliseconds(way) for name, way in ways.items()]
                more = [f"--redact={scratch / 'redacted'}"] if redact else [f"--{name}" for name in options]
                _, seconds, megabytes = measure.spawned([*_COMMAND, "detect", path, f"--model={model}", *more])
                measure.row(f"`{model}`, {feature}", size, *cells, f"{seconds:.2f}", round(megabytes))


def _client_cost(server: str, photos: list[Array]) -> None:
    """Replays recorded replies, so that all the time is the client's own."""
    detector, sent, replies = Detector(server=server), [], []
    detector.detect(photos[0])
    backend = detector._backend
    assert isinstance(backend, serving.Serving)
    (call,) = backend._calls

    def recording(content: bytes, **options: object) -> bytes:
        sent.append(len(content))
        replies.append(call(content, **options))
        return bytes(replies[-1])

    backend._calls = [recording]
    measure.timed(detector.detect, photos)
    recorded = iter(replies)
    backend._calls = [lambda *_, **__: next(recorded)]
    milliseconds, count = measure.timed(detector.detect, photos)[1], len(photos) + 1
    print(f"\nThe client's own cost is {milliseconds:.1f} ms a photo, in {len(sent) / count:.2f} calls,")
    print(f"with {sum(sent) / count / 1e6:.2f} MB sent and {sum(map(len, replies)) / count / 1e6:.2f} MB received.")


def _jobs(scratch: Path, photos: list[Path], crop: Path) -> None:
    big = resample.resize(images.read(photos[0]).pixels(), 12_640, 9480)
    jobs = {
        "1,000 photos": _linked(scratch / "photos", photos, 1000),
        "1,000 crops": _linked(scratch / "crops", [crop], 1000),
        "120-megapixel photo": _saved(scratch / "huge.jpg", big),
        "104-megapixel dense page": _saved(scratch / "poster.jpg", _page(9920, 10_524)),
    }
    measure.header("one command", "boxes", "seconds", "MB")
    for name, path in jobs.items():
        output, seconds, megabytes = measure.spawned([*_COMMAND, "detect", path, f"--model={measure.MODEL.value}"])
        measure.row(name, output.count("quad"), f"{seconds:.1f}", round(megabytes))
    _, seconds, megabytes = measure.spawned([sys.executable, "-m", "benchmarks.ppocr", jobs["1,000 photos"]])
    measure.row("1,000 photos, in a loop over PP-OCRv6", "", f"{seconds:.1f}", round(megabytes))
    waits = []
    for _ in range(5):
        start = time.perf_counter()
        with subprocess.Popen([*_COMMAND, "detect", jobs["1,000 photos"]], stdout=subprocess.PIPE) as process:
            assert process.stdout
            process.stdout.readline()
            waits.append(time.perf_counter() - start)
            process.kill()
    print(f"\nThe first of the 1,000 results comes after {statistics.median(waits):.2f} s.")


def main(_: list[str]) -> None:
    photos, page = images.find(measure.folder("msra-td500")), _page(2480, 3508)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if "features" in PARTS.value:
            with contextlib.ExitStack() as stack:
                if not (server := SERVER.value):
                    from tests.serving.process import ModelServer

                    measure.spawned([*_COMMAND, "export", f"--output={scratch}/fast"])
                    server = stack.enter_context(ModelServer(scratch, {scratch / "fast": ""})).address
                _features({"photo": photos[0], "A4 scan": _saved(scratch / "scan.png", page)}, server, scratch)
                _client_cost(server, [images.read(path).pixels() for path in photos[::4]])
        if "jobs" in PARTS.value:
            _jobs(scratch, photos, _saved(scratch / "crop.png", page[100:164, 100:164]))


if __name__ == "__main__":
    app.run(main)
