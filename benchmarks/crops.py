"""The training input pipeline alone: crops for each second of one core, and memory against the size of the set."""

import sys
import tempfile
import time
from pathlib import Path

import cv2
from absl import app, flags, logging

from benchmarks import measure
from fcn_text import machine
from fcn_text.data import public, synthetic
from fcn_text.data.formats import Folder

PICTURES = flags.DEFINE_integer("pictures", 0, "only stream a set of this many pictures once, for the parent to weigh")


def main(_: list[str]) -> None:
    machine.import_tensorflow("this benchmark")
    from fcn_text.training import batches
    from fcn_text.training.tasks import TASKS

    def rate(mix: batches.Mix, count: int) -> int:
        stream = batches.crops(mix, TASKS["fast"], 320, seed=0, threads=1).batch(8).as_numpy_iterator()
        next(stream)
        start = time.process_time()
        for _ in range(count // 8):
            next(stream)
        return round(count / (time.process_time() - start))

    def read(name: str) -> Folder:
        return public.read_public(name, Path(measure.DATA.value), measure.folder(name, "train").name)

    cv2.setNumThreads(1)
    logging.set_verbosity(logging.ERROR)
    with tempfile.TemporaryDirectory() as cache:
        if PICTURES.value:
            some = read("icdar2015")
            many = Folder(some.path, (some.pictures * PICTURES.value)[: PICTURES.value], some.level)
            rate(batches.Mix([(batches.prepare(many, cache), 1.0)], 0, None), 2000)
            return
        measure.header("320x320 crops from", "a second of one core")
        for name in ("msra-td500", "icdar2015", "total-text"):
            measure.row(name, rate(batches.Mix([(batches.prepare(read(name), cache), 1.0)], 0, None), 1000))
        measure.row("synthetic text", rate(batches.Mix([], 1.0, synthetic.Fonts()), 1000))
    measure.header("pictures in the set", "peak MB")
    for count in (1000, 10_000):
        child = [sys.executable, "-m", "benchmarks.crops", f"--data={measure.DATA.value}", f"--pictures={count}"]
        measure.row(count, round(measure.spawned(child)[2]))


if __name__ == "__main__":
    app.run(main)
