"""Compiles a network and fits it, with a checkpoint that brings back optimiser and schedule. Any Keras backend."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
from keras import optimizers
from safetensors.numpy import load_file, save_file

from fcn_text import files, networks
from fcn_text.training import losses, teaching
from fcn_text.training.plan import Plan
from fcn_text.training.recipe import Recipe

_MOST_WARM_UP = 300  # Steps. A short run warms up for a tenth of its own.
_MOST_GRADIENT = 3.0  # The norm of all gradients together.
_TRUNK = r"(stem|stage|conv).*"  # The paths of the variables that ImageNet's weights fill.


def _optimiser(recipe: Recipe, peak: float) -> optimizers.Optimizer:
    if recipe.optimiser == "sgd":
        rates = [peak / 10**drops for drops in range(len(recipe.drops) + 1)]
        rate = optimizers.schedules.PiecewiseConstantDecay(recipe.drops, rates) if recipe.drops else rates[0]
        return optimizers.SGD(rate, momentum=0.9, weight_decay=recipe.weight_decay)
    warm_up = max(min(recipe.steps // 10, _MOST_WARM_UP), 1)
    rate = optimizers.schedules.CosineDecay(
        peak / warm_up, max(recipe.steps - warm_up, 1), warmup_target=peak, warmup_steps=warm_up
    )
    optimiser = optimizers.AdamW(rate, recipe.weight_decay, beta_2=0.99, global_clipnorm=_MOST_GRADIENT)
    optimiser.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    return optimiser


def _freeze(network: keras.Model, plan: Plan) -> None:
    for layer in network.layers:
        # Freezing a random layer would only cripple it.
        chosen = plan.pretrained and layer.name.startswith(plan.recipe.freeze)
        # A rehearsed network keeps the statistics of all that it was trained on, not those of a few small batches.
        if chosen or (plan.rehearsal and isinstance(layer, keras.layers.BatchNormalization)):
            layer.trainable = False


def compiled(network: keras.Model, plan: Plan, teacher: keras.Model | None, precision: str) -> keras.Model:
    """The network, ready to fit, with only the outputs that have a loss."""
    recipe, terms = plan.recipe, plan.task.losses
    _freeze(network, plan)
    outputs = {name: network.output[name] for name in terms}
    if teacher:
        model = teaching.Student(network.input, outputs, teacher, plan.network.outputs, everywhere=not plan.rehearsal)
        share = 1 if plan.rehearsal else teaching.LABELS_SHARE
        terms = {output: (loss, share * weight) for output, (loss, weight) in terms.items()}
        terms |= {teaching.PREFIX + output: teaching.LOSSES[output] for output in plan.network.outputs}
    else:
        model = keras.Model(network.input, outputs)
    optimiser = _optimiser(recipe, plan.learning_rate)
    if recipe.trunk_rate != 1:
        trunk = _optimiser(recipe, plan.learning_rate * recipe.trunk_rate)
        optimiser = optimizers.MultiOptimizer(optimizers.OptimizerMap(optimiser, {_TRUNK: trunk}))
    if precision == "mixed_float16":  # Small gradients underflow in float16. bfloat16 has float32's range.
        optimiser = optimizers.LossScaleOptimizer(optimiser)
    model.compile(
        optimiser,
        {output: getattr(losses, loss) for output, (loss, _) in terms.items()},
        {output: weight for output, (_, weight) in terms.items()},
        jit_compile="auto" if keras.backend.backend() == "jax" else False,
    )
    model.optimizer.build(model.trainable_variables)
    return model


def state(model: keras.Model) -> dict[str, keras.Variable]:
    """All that a run must have to go on, by name."""
    named, optimiser = networks.variables(model), model.optimizer
    if isinstance(model, teaching.Student):
        named |= {f"teacher/{name}": variable for name, variable in networks.variables(model.teacher).items()}
    if isinstance(optimiser, optimizers.LossScaleOptimizer):
        named |= {"loss_scale/scale": optimiser.dynamic_scale, "loss_scale/steps": optimiser.step_counter}
        optimiser = optimiser.inner_optimizer
    return named | {f"optimiser/{number}": variable for number, variable in enumerate(optimiser.variables)}


def save_checkpoint(model: keras.Model, path: Path) -> None:
    with files.atomic(path) as temporary:
        save_file({name: variable.numpy()[None] for name, variable in state(model).items()}, temporary)


def load_checkpoint(model: keras.Model, path: Path) -> None:
    tensors = load_file(path)
    for name, variable in state(model).items():
        if name in tensors or not name.startswith("loss_scale/"):  # A run may move to a device that needs one.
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
