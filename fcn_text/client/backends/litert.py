"""The default backend: int8 networks on the processor, through LiteRT and XNNPACK."""

import collections
import ctypes
import functools
import math
import os
import threading
import weakref
from collections.abc import Callable

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from fcn_text import machine
from fcn_text.client.backends import Result
from fcn_text.client.pipelines.base import STRIDE, Maps, Run
from fcn_text.errors import ModelError
from fcn_text.geometry import Array
from fcn_text.manifest import Manifest

_MOST_WORKERS = 8
# Each interpreter holds its own packed weights and buffers, so only the usual shapes keep one each.
_SHAPES_KEPT = 2
# Inputs smaller than a first pass seldom repeat, and share an interpreter so that they push out none of those.
_SMALL_PIXELS = 320_000
# Inputs past this take turns at one interpreter, as their buffers take 150 MB and are slow to map.
_HUGE_PIXELS = 500_000


class _Network:
    """One interpreter. It serves one thread at a time, and a change of shape costs it a few milliseconds."""

    def __init__(self, model: Manifest, name: str, threads: int) -> None:
        self.shape: tuple[int, ...] = ()
        path = model.file(name, "litert")
        try:
            self._interpreter = Interpreter(
                model_content=_content(str(path), path.stat().st_mtime_ns), num_threads=threads
            )
            runner = self._interpreter.get_signature_runner()
            self._input = runner.get_input_details()["image"]["index"]
            details = runner.get_output_details()
            self._outputs = {output: details[output] for output in model.networks[name].outputs}
            del runner  # It pins the interpreter's buffers.
            # The first allocation plans buffers for LiteRT's own kernels too, which is slow at a real size.
            self.resize((1, STRIDE, STRIDE, 3))
        except (ValueError, RuntimeError, KeyError) as error:
            raise ModelError(f"{path}: not this model's LiteRT file ({error})") from None

    def resize(self, shape: tuple[int, ...]) -> None:
        if shape != self.shape:
            self._interpreter.resize_tensor_input(self._input, shape)
            self._interpreter.allocate_tensors()
            self.shape = shape

    def __call__(self, batch: Array) -> Maps:
        self.resize(batch.shape)
        self._interpreter.set_tensor(self._input, np.ascontiguousarray(batch))
        self._interpreter.invoke()
        maps = {}
        for name, output in self._outputs.items():
            scale, zero = output["quantization"]
            maps[name] = self._interpreter.get_tensor(output["index"]).astype(np.float32, copy=False)
            if scale:  # A network whose activations stay in float has none.
                maps[name] -= zero
                maps[name] *= scale
        return maps


@functools.lru_cache(4)
def _content(path: str, modified: int) -> bytes:
    """Interpreters share these bytes. A mapped file would crash them when it is overwritten."""
    with open(path, "rb") as file:
        return file.read()


class LiteRT:
    def __init__(self, model: Manifest, threads: int) -> None:
        self._model, self._threads = model, threads
        self.workers = min(threads, _MOST_WORKERS)
        self._start()
        with machine.hushed():  # XNNPACK announces itself at a process's first allocation.
            for name in model.networks:
                self._idle[name, threads, False].append(_Network(model, name, threads))
        _living.add(self)

    def _start(self) -> None:
        # By network, threads and largeness; least recently used first.
        self._idle: dict[tuple[str, int, bool], list[_Network]] = collections.defaultdict(list)
        self._lock = threading.Lock()
        self._turns = threading.Semaphore(self.workers)

    def _run(self, threads: int, name: str, batch: Array) -> Maps:
        large = batch[..., 0].size > _SMALL_PIXELS
        kept = _SHAPES_KEPT if large and threads == self._threads else 1  # Workers hold one each already.
        with self._turns:
            with self._lock:
                idle = self._idle[name, threads, large]
                network = next((one for one in idle if one.shape == batch.shape), None)
                if not network and batch[..., 0].size > _HUGE_PIXELS:
                    network = next((one for one in idle if math.prod(one.shape[:3]) > _HUGE_PIXELS), None)
                if not network and len(idle) >= kept:
                    network = idle[0]
                if network:
                    idle.remove(network)
            network = network or _Network(self._model, name, threads)
            maps = network(batch)
            with self._lock:
                idle.append(network)
        return maps

    def acquire(self, job: Callable[[Manifest, Run], Result], alone: bool) -> tuple[Result, None]:
        return job(self._model, functools.partial(self._run, self._threads // (1 if alone else self.workers))), None


_living: weakref.WeakSet[LiteRT] = weakref.WeakSet()


def _after_fork() -> None:
    """A forked child has none of XNNPACK's threads: using its parent's interpreters, or freeing them, would hang."""
    for backend in _living:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(backend._idle))
        backend._start()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
