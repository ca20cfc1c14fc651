"""Time and peak memory through Python, the command and gRPC, from a small crop to ten times the usual job."""

import contextlib
import itertools
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
from absl import app, flags

from benchmarks import measure
from fcn_text import Detector, images, resample
from fcn_text.client.backends import serving
from fcn_text.data import synthetic
from fcn_text.geometry import Array

SERVER = flags.DEFINE_string(
    "server", None, "HOST:PORT of a server of `fast`; by default, the tests' stand-in is started"
)
_COMMAND = (sys.executable, "-m", "fcn_text")
_LOOP = """
import statistics, sys, timeit, fcn_text
detector = fcn_text.Detector(sys.argv[1], server=sys.argv[2] or None)
times = [timeit.timeit(lambda: detector.detect(path), number=1) for path in sys.argv[3:]]
print(f"{1000 * statistics.median(times[1:]):.1f}")
"""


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


def _sizes(inputs: dict[str, Path], server: str) -> None:
    measure.header("file to boxes", "Python ms", "MB", "command s", "MB", "gRPC ms", "MB")
    for name, path in inputs.items():
        cells = []
        for model, address in ((measure.MODEL.value, ""), ("fast", server)):
            output, _, megabytes = measure.spawned([sys.executable, "-c", _LOOP, model, address, *[path] * 6])
            cells += [output.strip(), round(megabytes)]
        _, seconds, megabytes = measure.spawned([*_COMMAND, "detect", path, f"--model={measure.MODEL.value}"])
        measure.row(name, *cells[:2], f"{seconds:.2f}", round(megabytes), *cells[2:])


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
        "1,000 crops": _linked(scratch / "few", [crop], 1000),
        "10,000 crops": _linked(scratch / "many", [crop], 10_000),
        "120-megapixel photo": _saved(scratch / "huge.jpg", big),
        "104-megapixel dense page": _saved(scratch / "poster.jpg", _page(9920, 10_524)),
    }
    measure.header("one command", "boxes", "seconds", "MB")
    for name, path in jobs.items():
        output, seconds, megabytes = measure.spawned([*_COMMAND, "detect", path, f"--model={measure.MODEL.value}"])
        measure.row(name, output.count("quad"), f"{seconds:.1f}", round(megabytes))
    _, seconds, megabytes = measure.spawned([sys.executable, "-m", "benchmarks.ppocr", jobs["1,000 photos"]])
    measure.row("1,000 photos, in a loop over PP-OCRv6", "", f"{seconds:.1f}", round(megabytes))
    megabytes = measure.spawned([sys.executable, "-c", _LOOP, measure.MODEL.value, "", *photos])[2]
    print(f"\nA Python loop over MSRA-TD500 test peaks at {megabytes:.0f} MB.")


def main(_: list[str]) -> None:
    photos = images.find(measure.folder("msra-td500"))
    photo, page = images.read(photos[0]).pixels(), _page(2480, 3508)
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        scratch = Path(name)
        inputs = {
            "64-pixel crop": _saved(scratch / "crop.png", page[100:164, 100:164]),
            f"photo, {photo.shape[1]}x{photo.shape[0]}": photos[0],
            "12-megapixel photo": _saved(scratch / "phone.jpg", resample.resize(photo, 4032, 3024)),
            "dense A4 scan, 300 dpi": _saved(scratch / "scan.png", page),
        }
        if not (server := SERVER.value):
            from tests.serving.process import ModelServer

            measure.spawned([*_COMMAND, "export", f"--model={measure.MODEL.value}", f"--output={scratch}/fast"])
            server = stack.enter_context(ModelServer(scratch, {scratch / "fast": ""})).address
        _sizes(inputs, server)
        _client_cost(server, [images.read(path).pixels() for path in photos[::4]])
        stack.close()
        _jobs(scratch, photos, inputs["64-pixel crop"])


if __name__ == "__main__":
    app.run(main)
