"""The training input pipeline alone: crops a second on one core and on all, and memory against the size of the set."""

import os
import sys
import tempfile
import time
from pathlib import Path

from absl import app, flags, logging

from benchmarks import measure
from fcn_text import machine
from fcn_text.data import public, synthetic
from fcn_text.data.formats import Folder

SETS = flags.DEFINE_list("sets", ["msra-td500", "icdar2015", "synthetic"], "what to make crops from")
MEMORY = flags.DEFINE_bool("memory", True, "also weigh the pipeline on a small and a large set")
PICTURES = flags.DEFINE_integer("pictures", 0, "only stream a set of this many pictures once, for the parent to weigh")

_TIMED_PICTURES = 100
_TIMED_CROPS = 1200


def _pin(cores: list[int]) -> None:
    """Confines every thread of this process, and so the processes that it starts."""
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), cores)


def main(_: list[str]) -> None:
    machine.import_tensorflow("this benchmark")
    from fcn_text.training import batches
    from fcn_text.training.examples import Maker
    from fcn_text.training.tasks import TASKS

    maker = Maker(TASKS["kernels"], 320, synthetic.Fonts())

    def rate(mix: batches.Mix, processes: int) -> float:
        with batches.Feed(mix, maker, processes) as feed:
            stream = feed.batches(seed=0, batch=8).as_numpy_iterator()
            for _ in range(8):
                next(stream)
            start = time.perf_counter()
            for _ in range(_TIMED_CROPS // 8):
                next(stream)
            return _TIMED_CROPS / (time.perf_counter() - start)

    def mix_of(name: str, count: int, cache: str) -> batches.Mix:
        if name == "synthetic":
            return batches.Mix([], 1.0)
        some = public.read_public(name, Path(measure.DATA.value), measure.folder(name, "train").name)
        many = Folder(some.path, (some.pictures * count)[:count], some.level)
        return batches.Mix([(batches.prepare(many, cache), 1.0)])

    logging.set_verbosity(logging.ERROR)
    cores = sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as cache:
        if PICTURES.value:
            rate(mix_of("icdar2015", PICTURES.value, cache), 1)
            return
        measure.header("320x320 crops a second from", "one core", f"{len(cores)} cores", "ratio")
        for name in SETS.value:
            mix, rates = mix_of(name, _TIMED_PICTURES, cache), []
            for chosen in (cores[:1], cores):
                _pin(chosen)
                rates.append(rate(mix, len(chosen)))
            measure.row(name, *map(round, rates), f"{rates[1] / rates[0]:.2f}")
    if MEMORY.value:
        measure.header("pictures in the set", "peak MB")
        for count in (1000, 10_000):
            child = [sys.executable, "-m", "benchmarks.crops", f"--data={measure.DATA.value}", f"--pictures={count}"]
            measure.row(count, round(measure.spawned(child)[2]))


if __name__ == "__main__":
    app.run(main)
