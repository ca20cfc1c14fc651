"""Keras networks in TensorFlow: on a GPU if there is one, and in bfloat16 on a processor that has it."""

import contextlib
from collections.abc import Callable

import keras
import tensorflow as tf

from fcn_text import networks
from fcn_text.client.backends import Result
from fcn_text.client.pipelines.base import Maps, Run
from fcn_text.geometry import Array
from fcn_text.manifest import Manifest


def runner(models: dict[str, keras.Model]) -> Run:
    """Runs these networks as they stand, traced once for all sizes."""
    spec = [tf.TensorSpec((None, None, None, 3), tf.uint8)]
    traced = {name: tf.function(networks.predictor(model), input_signature=spec) for name, model in models.items()}

    def run(name: str, batch: Array) -> Maps:
        return {output: tensor.numpy() for output, tensor in traced[name](batch).items()}

    return run


class TensorFlow:
    workers = 2  # One picture's post-processing overlaps the next one's network.

    def __init__(self, model: Manifest, threads: int, precision: str | None = None) -> None:
        with contextlib.suppress(RuntimeError):  # Too late, if the host has already used TensorFlow.
            tf.config.threading.set_intra_op_parallelism_threads(threads)
        self._model = model
        precision = precision or networks.best_precision()
        self.run = runner({name: networks.load(model, name, precision) for name in model.networks})

    def acquire(self, job: Callable[[Manifest, Run], Result], alone: bool) -> tuple[Result, None]:
        return job(self._model, self.run), None
