"""What the benchmarks share: the data folder, scoring, timing and tables."""

import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from absl import flags

from fcn_text import images
from fcn_text.data import public
from fcn_text.data.labels import Shape
from fcn_text.evaluation import protocols, scores
from fcn_text.geometry import Array

DATA = flags.DEFINE_string("data", "data", "the folder that holds SET/train and SET/test for each public set")
MODEL = flags.DEFINE_string("model", "fast", "a preset or a model folder")

Examples = list[tuple[Array, list[Shape]]]
PROTOCOLS = {"icdar2013": "deteval"}  # The others' is iou.
_RESAMPLES = 200


def folder(name: str, split: str = "test") -> Path:
    if not (path := Path(DATA.value, name, split)).is_dir():
        print(f"skipped: {path} is missing; docs/training.md says where to get it")
        raise SystemExit
    return path


def decoded(name: str, split: str = "test", most: int | None = None) -> Examples:
    """A public set's "test" or "validation" pictures as arrays, with their labels."""
    part = "train" if split != "test" else "validation" if name.endswith("-pages") else "test"
    found = public.read_public(name, Path(DATA.value), folder(name, part).name)
    pictures = (found if split == "test" else public.hold_out(found)[1]).pictures[:most]
    return [(images.read(picture.path).pixels(), picture.shapes) for picture in pictures]


def matches(examples: Examples, found: Iterable[list[Shape]], protocol: str = "iou") -> list[protocols.Match]:
    return [protocols.match(labels, own, protocol) for (_, labels), own in zip(examples, found, strict=True)]


def score(examples: Examples, found: Iterable[list[Shape]]) -> scores.Score:
    return scores.total(matches(examples, found))


def deviation(found: list[protocols.Match]) -> float:
    """The standard deviation of F when the pictures are resampled."""
    rng = random.Random(0)
    return statistics.pstdev(scores.total(rng.choices(found, k=len(found))).f for _ in range(_RESAMPLES))


def timed(work: Callable[[Any], Any], inputs: Sequence[Any]) -> tuple[list[Any], float]:
    """The results, and the mean milliseconds for each input, after one call to warm up."""
    work(inputs[0])
    start = time.perf_counter()
    results = [work(one) for one in inputs]
    return results, 1000 * (time.perf_counter() - start) / len(inputs)


def spawned(command: Sequence[object]) -> tuple[str, float, float]:
    """A process's output, its seconds, and its peak resident megabytes."""
    start, peak = time.perf_counter(), 0.0
    read, write = os.pipe()
    with subprocess.Popen([str(part) for part in command], stdout=write) as process, open(read, "rb") as pipe:
        os.close(write)
        os.set_blocking(read, False)
        output = b""
        # The kernel's own account at exit starts from the parent's size, so the high-water mark is read as it goes.
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                peak = int(line.split()[1]) / 1000 if line.startswith("VmHWM") else peak
            output += pipe.read() or b""
            time.sleep(0.01)
        output += pipe.read() or b""
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return output.decode(), time.perf_counter() - start, peak


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|" + "---|" * len(names))
