"""A network that learns from another's maps as well as from labels, to distil it or to keep what it knew."""

from typing import Any

import keras
from keras import ops

from fcn_text import networks
from fcn_text.training.losses import Tensor

# By output: a function of `losses`, and its weight. Each is least where the student's map is the teacher's.
LOSSES = {
    "line": ("region", 0.7),
    "word": ("region", 0.56),
    "block": ("region", 0.28),
    "height": ("distance", 0.5),
    "up": ("direction", 0.1),
    "centroid": ("region", 0.7),
}
# Beside a teacher that teaches every cell, the labels' losses have this share of their weights.
LABELS_SHARE = 0.6
PREFIX = "taught_"


def _weights(maps: dict[str, Tensor]) -> dict[str, Tensor]:
    """How much each cell of a teacher's maps counts, in the maps' shapes. As with labels, small text counts more."""
    if "height" not in maps:
        return {name: ops.ones_like(one) for name, one in maps.items()}
    block, heights = maps["block"], ops.exp(ops.clip(maps["height"], 0, 7))
    text = block * ops.clip((24 / heights[..., :1]) ** 0.7, 0.55, 1.5)
    near_text = ops.repeat(ops.repeat(1 + 2 * ops.max_pool(text, 3, 1, "same"), 2, axis=1), 2, axis=2)
    # `height` and `up` mean something only within kernels, and in blocks of text too small to have any.
    kernels = ops.average_pool(ops.concatenate([maps["line"], maps["word"]], axis=-1), 2)
    tiny = ops.where(ops.logical_and(block > 0.5, heights < 7.4), block, 0)
    cores = ops.maximum(ops.where(kernels > 0.2, kernels, 0), tiny) * ops.minimum(16 / heights, 1.5)
    up = ops.repeat(cores[..., :1], 2, axis=-1)
    return {"line": near_text, "word": near_text, "block": 1 + text, "height": cores, "up": up}


class Student(keras.Model):
    """A network with each of the teacher's outputs a second time, under `PREFIX`, for the teacher's losses.

    The teacher runs within the training step, so on the same device, and is part of the checkpoint. Unless it teaches
    `everywhere`, it teaches only the cells that the labels give no weight: where the two disagree, the labels win.
    """

    def __init__(
        self, image: Tensor, outputs: dict[str, Tensor], teacher: keras.Model, taught: list[str], everywhere: bool
    ) -> None:
        twins = {PREFIX + name: keras.layers.Identity(dtype="float32")(outputs[name]) for name in taught}
        super().__init__(image, outputs | twins)
        teacher.trainable = False
        self.teacher, self._teach, self._everywhere = teacher, networks.predictor(teacher, taught), everywhere

    def compute_loss(self, x: Tensor, y: dict[str, Tensor], y_pred: dict[str, Tensor], *rest: Any) -> Tensor:
        maps = {name: ops.stop_gradient(one) for name, one in self._teach(x).items()}
        targets = dict(y)
        for name, weight in _weights(maps).items():
            if not self._everywhere:
                weight = ops.where(ops.split(y[name], 2, axis=-1)[1] > 0, 0, weight)
            targets[PREFIX + name] = ops.concatenate([maps[name], weight], axis=-1)
        return super().compute_loss(x, targets, y_pred, *rest)
