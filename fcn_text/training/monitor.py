"""What the chief does between steps: progress, curves, validation and checkpoints."""

import math
import sys
from pathlib import Path

import keras
import tensorflow as tf
from tqdm import tqdm

from fcn_text import networks, resample
from fcn_text.client.backends.tensorflow import runner
from fcn_text.client.pipelines import PIPELINES
from fcn_text.errors import UsageError
from fcn_text.training import averaging, fit
from fcn_text.training.plan import Plan
from fcn_text.training.sources import Sets
from fcn_text.training.validation import Outcome, validate
from fcn_text.training.workspace import Workspace

# Validation during a run uses this many pictures of each set. The last one uses all.
_INTERIM_PICTURES = 40


def say(message: str) -> None:
    tqdm.write(message, sys.stderr)


def summary(outcome: Outcome) -> str:
    parts = ", ".join(f"{name} {f:.3f}" for name, f in outcome.by_set.items())
    return f"F {outcome.f:.3f}" + f" ({parts})" * (len(outcome.by_set) > 1)


class Monitor:
    def __init__(self, plan: Plan, space: Workspace, sets: Sets, precision: str) -> None:
        recipe = self._recipe = plan.recipe
        self._space, self._sets, self._plan = space, sets, plan
        # Validation runs copies of the networks, outside any distribution strategy.
        self._copy = networks.build(plan.network.architecture, plan.network.options, precision)
        others = [name for name in plan.model.networks if name != plan.key]
        copies = {name: networks.load(plan.source(name), name, precision) for name in others}
        self._run = runner(copies | {plan.key: self._copy})
        complete = set(PIPELINES[plan.model.pipeline].networks) <= set(plan.model.networks)
        self.can_score = bool(sets) and complete and plan.task.finds_text
        self._every = recipe.validate_every or max(recipe.steps // 5, 100)
        self._curves = tf.summary.create_file_writer(str(space.logs))

    def _take(self, model: keras.Model) -> None:
        own = networks.variables(self._copy)
        for name, variable in networks.variables(model).items():
            own[name].assign(variable.numpy())

    def _validate(self, step: int) -> float:
        outcome = validate(self._plan.model, self._run, self._sets, _INTERIM_PICTURES)
        say(f"validation {f'at step {step}' if step else 'before'}: {summary(outcome)}")
        with self._curves.as_default(step):
            for name, f in {"mean": outcome.f, **outcome.by_set}.items():
                tf.summary.scalar(f"validation/{name}", f)
            for number, picture in enumerate(outcome.pictures):
                scale = min(800 / max(picture.shape), 1)
                small = resample.resize(
                    picture, math.ceil(picture.shape[1] * scale), math.ceil(picture.shape[0] * scale)
                )
                tf.summary.image(f"validation/{number}", small[None])
        return outcome.f

    def begin(self, model: keras.Model) -> None:
        done = fit.steps_done(model)
        if done:
            say(f"resuming at step {done}")
        elif self.can_score:
            self._take(model)
            self._space.record(before=self._validate(0))
        self._bar = tqdm(initial=done, total=self._recipe.steps, unit="step", disable=None)

    def average(self, start: keras.Model) -> Path:
        """Averages the best weights with those that the run began from, and returns the average's file."""

        def score() -> float:
            # A higher threshold would make up for a smaller change on these pictures, and lose text on all others.
            return validate(self._plan.model, self._run, self._sets, _INTERIM_PICTURES).unfitted

        networks.load_weights(self._copy, self._space.best)
        share = averaging.average(self._copy, start, score)
        say(f"averaging with the starting weights: {share:.0%} of the change is kept")
        networks.save_weights(self._copy, self._space.averaged)  # A run that resumes needs the best ones as they were.
        return self._space.averaged

    def after_step(self, model: keras.Model, step: int, losses: dict[str, float]) -> None:
        self._bar.update()
        last = step == self._recipe.steps
        if not math.isfinite(losses["loss"]):
            raise UsageError(
                f"the loss became {losses['loss']} at step {step}; train anew with a lower --learning_rate"
            )
        if last or step % self._every == 0:
            self._take(model)
            score, best = self._validate(step) if self.can_score else 0.0, self._space.score("best")
            # The last weights are the most settled, so an earlier checkpoint must beat them by more than noise.
            if best is None or score + 0.01 * last >= best:
                networks.save_weights(self._copy, self._space.best)
                self._space.record(best=score)
        if last or step % self._recipe.checkpoint_every == 0:
            fit.save_checkpoint(model, self._space.checkpoint)
            with self._curves.as_default(step):
                for name, loss in losses.items():
                    tf.summary.scalar(f"training/{name}", loss)
            self._curves.flush()
            self._bar.set_postfix(loss=losses["loss"])
            if self._bar.disable:
                say(f"step {step} of {self._recipe.steps}: loss {losses['loss']:.3f}")
        if last:
            self._bar.close()
