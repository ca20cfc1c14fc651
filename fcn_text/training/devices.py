"""Where a run trains: every local GPU, or the machines that TF_CONFIG names."""

import faulthandler
import json
import os
import sys
from collections.abc import Callable
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf

from fcn_text import machine
from fcn_text.errors import Error, UsageError
from fcn_text.training import fit

JOIN_SECONDS = 600  # How long a worker waits for the others to start. One may have failed on its labels.
_MESSAGE_BYTES = 1024
_LOST = (
    tf.errors.UnavailableError,
    tf.errors.AbortedError,
    tf.errors.CancelledError,
    tf.errors.DeadlineExceededError,
)


def _join() -> tf.distribute.Strategy:
    """Once all have joined, TensorFlow ends each worker's step with an error if another stops answering."""
    print(f"joining the workers in TF_CONFIG; this fails unless all start within {JOIN_SECONDS} s", file=sys.stderr)
    with open(os.devnull, "wb") as nowhere:
        # TensorFlow waits without end and holds the GIL, so only this timer, which is native, can exit.
        faulthandler.dump_traceback_later(JOIN_SECONDS, file=nowhere, exit=True)
        try:
            return tf.distribute.MultiWorkerMirroredStrategy()
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise UsageError(f"TF_CONFIG does not describe a cluster: {error}") from None
        finally:
            faulthandler.cancel_dump_traceback_later()


class Devices:
    """Make this before TensorFlow does anything else."""

    def __init__(self) -> None:
        self.chief, self.machine, self._several = True, 0, bool(os.environ.get("TF_CONFIG"))
        if self._several:
            self.strategy = _join()
            self.chief = self.strategy.extended.should_checkpoint
            self.machine = 0 if self.chief else 1 + self.strategy.cluster_resolver.task_id
        else:
            local = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
            self.strategy = tf.distribute.MirroredStrategy(local) if len(local) > 1 else tf.distribute.get_strategy()
        self.replicas = self.strategy.num_replicas_in_sync
        self.gpus = tf.config.list_physical_devices("GPU")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if self._several and isinstance(error, _LOST):
            raise Error("another worker failed or cannot be reached; run the same commands again to resume") from None

    def describe(self) -> str:
        names = [tf.config.experimental.get_device_details(gpu).get("device_name", "a GPU") for gpu in self.gpus]
        here = ", ".join(names) or f"the processor ({machine.cores()} cores; TensorFlow found no GPU)"
        return here + f", with {self.replicas} replicas in all" * (self.replicas > 1)

    def distribute(self, stream: Callable[[tf.distribute.InputContext], tf.data.Dataset]) -> Any:
        if self.replicas == 1:
            return stream(tf.distribute.InputContext())
        return self.strategy.distribute_datasets_from_function(stream)

    def _chiefs(self, tensors: list[Any]) -> list[tf.Tensor]:
        """The first replica's values of these tensors, in float64. Every machine must call this."""

        def firsts() -> list[tf.Tensor]:
            replica = tf.distribute.get_replica_context()
            first = tf.cast(replica.replica_id_in_sync_group == 0, tf.float64)
            return [replica.all_reduce("sum", tf.cast(tensor, tf.float64) * first) for tensor in tensors]

        return list(self.strategy.experimental_local_results(self.strategy.run(tf.function(firsts)))[0])

    def share(self, message: dict[str, Any]) -> dict[str, Any]:
        """The chief's short message, on every machine."""
        if not self._several:
            return message
        (codes,) = self._chiefs([np.frombuffer(json.dumps(message).ljust(_MESSAGE_BYTES).encode(), np.uint8)])
        return dict(json.loads(codes.numpy().astype(np.uint8).tobytes()))

    def adapt(self, model: keras.Model) -> None:
        """Keeps all replicas equal from the first step on, and steps round Keras's faults with several workers."""
        if self.replicas == 1:
            return
        for layer in model.layers:
            if isinstance(layer, keras.layers.BatchNormalization):
                layer.synchronized = True
        if not self._several:
            return
        # Keras cannot build symbolically from a distributed batch, nor reduce scalar logs across workers.
        step = model.train_step
        model._maybe_symbolic_build = lambda *_, **__: None
        model.train_step = lambda data: {name: tf.reshape(value, [1]) for name, value in step(data).items()}
        # Only the chief has read the start or the checkpoint, so the machines need share no disk.
        variables = list(fit.state(model).values())
        values = self._chiefs([variable.value for variable in variables])
        for variable, value in zip(variables, values, strict=True):
            variable.assign(tf.cast(value, variable.dtype))
