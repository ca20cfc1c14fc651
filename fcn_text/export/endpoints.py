"""The graphs that an export puts around a network, `predict(image, size)`, whose sides are multiples of its stride."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

IMAGE = tf.TensorSpec((None, None, None, 3), tf.uint8, "image")
SIZE = tf.TensorSpec((None, 2), tf.int32, "size")

Endpoint = Callable[..., dict[str, Any]]


def _cells(length: Any, step: Any) -> Any:
    """How many cells of `step` pixels it takes to cover a length."""
    return (length + step - 1) // step


def plain(predict: Endpoint, stride: int) -> Endpoint:
    """For images of any size."""

    def endpoint(image: Any) -> dict[str, Any]:
        count, height, width, _ = tf.unstack(tf.shape(image))
        # Repeating the last row and column fills the stride without drawing an edge.
        rows, columns = (tf.minimum(tf.range(_cells(side, stride) * stride), side - 1) for side in (height, width))
        filled = tf.gather(tf.gather(image, rows, axis=1), columns, axis=2)
        size = tf.shape(filled)[1:3]
        maps = predict(filled, tf.tile(size[None], [count, 1]))
        steps = {name: size[0] // tf.shape(one)[1] for name, one in maps.items()}
        return {name: one[:, : _cells(height, steps[name]), : _cells(width, steps[name])] for name, one in maps.items()}

    return endpoint


def padded(predict: Endpoint, stride: int, trim: bool) -> Endpoint:
    """For padded images with their own sizes. `trim` drops the padding that no image reaches into from the reply."""

    def endpoint(image: Any, size: Any) -> dict[str, Any]:
        whole = tf.shape(image)[1:3]
        extent = tf.minimum(_cells(tf.reduce_max(size, axis=0), stride) * stride, whole) if trim else whole
        maps = predict(image, size)
        cells = {name: tf.shape(one)[1:3] * extent // whole for name, one in maps.items()}
        kept = {name: one[:, : cells[name][0], : cells[name][1]] for name, one in maps.items()}
        return {**kept, "canvas": tf.ones_like(size, tf.float32) * tf.cast(extent, tf.float32)}

    return endpoint
