"""The default backend: int8 networks on the processor, through LiteRT and XNNPACK."""

import functools
import threading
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
# An interpreter holds its own packed weights and buffers, so few are kept beyond those at work.
_SPARE = 2


class _Network:
    """One interpreter. It serves one thread at a time, and a change of shape costs it a few milliseconds."""

    def __init__(self, model: Manifest, name: str, threads: int) -> None:
        self.kind = (name, threads)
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
            maps[name] = self._interpreter.get_tensor(output["index"]).astype(np.float32)
            maps[name] -= zero
            maps[name] *= scale
        return maps


@functools.lru_cache(2)
def _content(path: str, modified: int) -> bytes:
    """Interpreters share these bytes. A mapped file would crash them when it is overwritten."""
    with open(path, "rb") as file:
        return file.read()


class LiteRT:
    def __init__(self, model: Manifest, threads: int) -> None:
        self._model, self._threads = model, threads
        self.workers = min(threads, _MOST_WORKERS)
        self._idle: list[_Network] = []  # Least recently used first.
        self._lock = threading.Lock()
        self._turns = threading.Semaphore(self.workers)
        for name in model.networks:
            with machine.hushed():  # XNNPACK announces itself at a process's first allocation.
                self._idle.append(_Network(model, name, threads))

    def _take(self, name: str, threads: int, shape: tuple[int, ...]) -> _Network:
        with self._lock:
            fitting = [network for network in self._idle if network.kind == (name, threads)]
            ready = [network for network in fitting if network.shape == shape]
            if ready or len(fitting) >= _SPARE:
                self._idle.remove(network := (ready or fitting)[0])
                return network
            del self._idle[: 1 - self.workers - _SPARE or None]
        return _Network(self._model, name, threads)

    def _run(self, threads: int, name: str, batch: Array) -> Maps:
        with self._turns:
            network = self._take(name, threads, batch.shape)
            maps = network(batch)
            with self._lock:
                self._idle.append(network)
        return maps

    def lend(self, job: Callable[[Manifest, Run], Result], alone: bool) -> tuple[Result, None]:
        return job(self._model, functools.partial(self._run, self._threads // (1 if alone else self.workers))), None
