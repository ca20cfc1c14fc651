"""A tiny network that says which way is up in a straightened strip of text."""

import keras
from keras import layers, ops

from fcn_text.networks.layers import Frame, conv_norm

_LAYERS = ((32, 2), (48, 2), (48, 1), (96, 2), (96, 1), (128, 2), (128, 2))  # Width and stride.


def upright(frame: Frame, width: float = 1.0) -> keras.Model:
    """`up`, at stride 32. For a strip above its turned twin, the two rows differ by the strip's up vector."""
    x = frame.normalised
    for number, (full, stride) in enumerate(_LAYERS, 1):
        x = ops.relu(conv_norm(frame, x, max(round(full * width), 4), 3, f"layer{number}", stride))
    return keras.Model(frame.inputs, {"up": layers.Conv2D(2, 1, name="up_head")(x)}, name="upright")
