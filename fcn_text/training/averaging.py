"""Fine-tuned weights, moved back toward the starting ones as far as the new pictures allow. That keeps the most."""

from collections.abc import Callable

import keras

from fcn_text import networks

_SHARES = (0.4, 0.55, 0.7, 0.85)  # Of the way from the start to the trained weights.
_GAIN_KEPT = 0.9


def average(network: keras.Model, start: keras.Model, score: Callable[[], float]) -> float:
    """Sets `network` to the least share that keeps most of its gain in `score`, and returns that."""
    own = networks.variables(network)
    ends = {name: (variable.numpy(), own[name].numpy()) for name, variable in networks.variables(start).items()}

    def move(share: float) -> None:
        for name, (first, last) in ends.items():
            own[name].assign((1 - share) * first + share * last)

    after = score()
    move(0)
    before = score()
    for share in _SHARES:
        move(share)
        if score() >= after - (1 - _GAIN_KEPT) * max(after - before, 0):
            return share
    move(1)
    return 1
