"""Losses on packed targets (truth, then weight), in `keras.ops` so that any backend runs them."""

from typing import Any

from keras import ops

Tensor = Any

# Short text is weighted up in the targets. Without this to match, icons and dashes pass for characters.
_FALSE_ALARM = 4
_NEAR = 7  # Cells, across.
_PEAK_REACH = (9, 49)  # Rows and columns of a strip, among which a line has at least one centroid.
_WEAK = 0.3


def _unpacked(target: Tensor, output: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    truth, weight = ops.split(ops.cast(target, "float32"), 2, axis=-1)
    return truth, weight, ops.cast(output, "float32")


def cross_entropy(target: Tensor, logits: Tensor) -> Tensor:
    """The mean over pixels."""
    truth, weight, logits = _unpacked(target, logits)
    return ops.mean(weight * ops.binary_crossentropy(truth, logits, from_logits=True))


def summed_cross_entropy(target: Tensor, logits: Tensor) -> Tensor:
    """The sum over each crop's pixels, which is what the papers' learning rates are for."""
    return cross_entropy(target, logits) * ops.cast(ops.prod(ops.shape(logits)[1:]), "float32")


def region(target: Tensor, logits: Tensor) -> Tensor:
    """Cross-entropy, and dice over the whole batch so that rare text is not drowned by background."""
    truth, weight, output = _unpacked(target, logits)
    probability = ops.sigmoid(output)
    overlap = ops.sum(weight * truth * probability)
    dice = 1 - (2 * overlap + 1) / (ops.sum(weight * (truth**2 + probability**2)) + 1)
    return 3 * cross_entropy(target, logits) + dice


def kernel(target: Tensor, logits: Tensor) -> Tensor:
    """`region`, with hard negatives: away from all text, a cell counts more the more it is taken for text."""
    truth, weight, output = _unpacked(target, logits)
    away = 1 - ops.sign(ops.max_pool(truth, _NEAR, 1, "same"))
    weight *= 1 + _FALSE_ALARM * away * ops.stop_gradient(ops.sigmoid(output))
    return region(ops.concatenate([truth, weight], axis=-1), logits)


def peaks(target: Tensor, logits: Tensor) -> Tensor:
    """`kernel`, and weak labels: where there is truth without weight, the greatest logit nearby must reach it."""
    truth, weight, output = _unpacked(target, logits)
    weak = ops.sign(truth) * (1 - ops.sign(weight))
    greatest = ops.max_pool(ops.max_pool(output, (_PEAK_REACH[0], 1), 1, "same"), (1, _PEAK_REACH[1]), 1, "same")
    errors = ops.binary_crossentropy(truth, greatest, from_logits=True)
    return kernel(target, logits) + _WEAK * ops.sum(weak * errors) / (ops.sum(weak) + 100)


def distance(target: Tensor, output: Tensor) -> Tensor:
    """Absolute error, rounded off near zero, over the pixels that have a truth."""
    truth, weight, output = _unpacked(target, output)
    return ops.sum(weight * ops.sqrt(ops.square(output - truth) + 0.0025)) / (ops.sum(weight) + 10)


def direction(target: Tensor, output: Tensor) -> Tensor:
    """Squared error, so that a vector comes out short where the way up is in doubt."""
    truth, weight, output = _unpacked(target, output)
    return ops.sum(weight * ops.square(output - truth)) / (ops.sum(weight) + 10)


def paired_direction(target: Tensor, output: Tensor) -> Tensor:
    """The same for the difference between a strip's row and its turned twin's."""
    rows = ops.mean(ops.cast(output, "float32"), axis=2, keepdims=True)
    return direction(target, rows[:, :1] - rows[:, 1:])
