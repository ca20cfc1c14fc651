"""Compiles a network and fits it, with a checkpoint that brings back optimiser and schedule. Any Keras backend."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
from keras import ops
from safetensors.numpy import load_file, save_file

from fcn_text import files, networks
from fcn_text.training import losses
from fcn_text.training.recipe import Recipe
from fcn_text.training.tasks import Task


class Trapezoid(keras.optimizers.schedules.LearningRateSchedule):
    """Warms up, holds, and falls in a straight line to zero over the last 60% of the steps."""

    def __init__(self, peak: float, steps: int) -> None:
        self.peak, self.steps = peak, steps

    def __call__(self, step: Any) -> Any:
        step = ops.cast(step, "float32")
        rising, falling = (step + 1) / min(300, 0.1 * self.steps), (self.steps - step) / (0.6 * self.steps)
        return self.peak * ops.clip(ops.minimum(rising, falling), 0, 1)


def _optimiser(recipe: Recipe, peak: float) -> keras.optimizers.Optimizer:
    if recipe.optimiser == "adamw":
        optimiser = keras.optimizers.AdamW(Trapezoid(peak, recipe.steps), recipe.weight_decay, beta_2=0.99)
        optimiser.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
        return optimiser
    rates = [peak / 10**drops for drops in range(len(recipe.drops) + 1)]
    rate = keras.optimizers.schedules.PiecewiseConstantDecay(recipe.drops, rates) if recipe.drops else rates[0]
    return keras.optimizers.SGD(rate, momentum=0.9, weight_decay=recipe.weight_decay)


def compiled(network: keras.Model, task: Task, recipe: Recipe) -> keras.Model:
    """The network, ready to fit, with only the outputs that the task has a loss for."""
    model = keras.Model(network.input, {name: network.output[name] for name in task.losses}, name=network.name)
    for layer in model.layers:
        if layer.name.startswith(recipe.freeze):
            layer.trainable = False
    # The papers' learning rates, for SGD, suit a loss that is summed over pixels.
    names = {
        output: "summed_cross_entropy" if recipe.optimiser == "sgd" else name
        for output, (name, _) in task.losses.items()
    }
    model.compile(
        _optimiser(recipe, recipe.learning_rate or task.learning_rate),
        {output: getattr(losses, name) for output, name in names.items()},
        {output: weight for output, (_, weight) in task.losses.items()},
        jit_compile="auto" if keras.backend.backend() == "jax" else False,
    )
    model.optimizer.build(model.trainable_variables)
    return model


def state(model: keras.Model) -> dict[str, keras.Variable]:
    """All that a run must have to go on, by name."""
    return networks.variables(model) | {
        f"optimiser/{number}": variable for number, variable in enumerate(model.optimizer.variables)
    }


def save_checkpoint(model: keras.Model, path: Path) -> None:
    with files.atomic(path) as temporary:
        save_file({name: variable.numpy()[None] for name, variable in state(model).items()}, temporary)


def load_checkpoint(model: keras.Model, path: Path) -> None:
    tensors = load_file(path)
    for name, variable in state(model).items():
        variable.assign(tensors[name][0])


def steps_done(model: keras.Model) -> int:
    return int(model.optimizer.iterations.numpy())


class _EachStep(keras.callbacks.Callback):
    def __init__(self, first: int, after: Callable[[int, dict[str, float]], None]) -> None:
        super().__init__()
        self.first, self.after = first, after

    def on_train_batch_end(self, batch: int, logs: dict[str, float]) -> None:
        self.after(self.first + batch + 1, logs)


def fit(model: keras.Model, batches: Any, steps: int, after_step: Callable[[int, dict[str, float]], None]) -> None:
    """Goes on from the optimiser's step to `steps`."""
    done = steps_done(model)
    if done < steps:
        model.fit(
            batches, steps_per_epoch=steps - done, callbacks=[_EachStep(done, after_step)], shuffle=False, verbose=0
        )
