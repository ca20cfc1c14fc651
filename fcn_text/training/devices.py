"""Where a run trains: every local GPU, or the machines that TF_CONFIG names."""

import os
from typing import Any

import keras
import tensorflow as tf

from fcn_text.errors import UsageError
from fcn_text.training import fit


class Devices:
    """Make this before TensorFlow does anything else."""

    def __init__(self) -> None:
        self.chief, self.machine, self._several = True, 0, bool(os.environ.get("TF_CONFIG"))
        if self._several:
            try:
                self.strategy = tf.distribute.MultiWorkerMirroredStrategy()
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise UsageError(f"TF_CONFIG does not describe a cluster: {error}") from None
            self.chief = self.strategy.extended.should_checkpoint
            self.machine = 0 if self.chief else 1 + self.strategy.cluster_resolver.task_id
        else:
            local = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
            self.strategy = tf.distribute.MirroredStrategy(local) if len(local) > 1 else tf.distribute.get_strategy()
        self.replicas = self.strategy.num_replicas_in_sync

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
        variables = list(fit.state(model).values())

        def firsts() -> list[Any]:
            context = tf.distribute.get_replica_context()
            first = tf.cast(context.replica_id_in_sync_group == 0, tf.float64)
            return [context.all_reduce("sum", tf.cast(variable.value, tf.float64) * first) for variable in variables]

        # Only the chief has read the start or the checkpoint, so the machines need share no disk.
        values = self.strategy.experimental_local_results(self.strategy.run(tf.function(firsts)))[0]
        for variable, value in zip(variables, values, strict=True):
            variable.assign(tf.cast(value, variable.dtype))
