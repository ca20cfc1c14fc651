"""The papers' networks: VGG16 stages, each with a 1x1 convolution and upsampling, fused by one more 1x1."""

import keras
from keras import layers

from fcn_text.networks.layers import Frame

STAGES = ((2, 64), (2, 128), (3, 256), (3, 512), (3, 512))  # Convolutions, and their width.


def _fused(frame: Frame, stages: int, width: float, output: str, name: str) -> keras.Model:
    x, sides = frame.normalised, {}
    for stage, (depth, full) in enumerate(STAGES[:stages], 1):
        if stage > 1:
            x = layers.MaxPooling2D(name=f"pool{stage - 1}")(x)
        for number in range(1, depth + 1):
            convolution = layers.Conv2D(
                round(full * width),
                3,
                padding="same",
                activation="relu",
                kernel_initializer="he_normal",
                name=f"conv{stage}_{number}",
            )
            x = convolution(frame.mask_padding(x))
        side = layers.Conv2D(1, 1, kernel_initializer="zeros", name=f"side{stage}_head")(x)
        sides[f"side{stage}"] = side if stage == 1 else frame.enlarge(side, 2 ** (stage - 1))
    # Each stage starts with twice the say of the one before, as a short schedule moves these weights little.
    shares = keras.initializers.Constant([[2**stage / (2**stages - 1)] for stage in range(stages)])
    fuse = layers.Conv2D(1, 1, kernel_initializer=shares, name=f"{output}_head")
    return keras.Model(
        frame.inputs, {output: fuse(keras.ops.concatenate(list(sides.values()), -1)), **sides}, name=name
    )


def text_block(frame: Frame, width: float = 1.0) -> keras.Model:
    """Section 3.1 and Figure 3: logits of `block` and of five side outputs, all at the input's size."""
    return _fused(frame, 5, width, "block", "text-block")


def centroid(frame: Frame, width: float = 1.0) -> keras.Model:
    """Section 3.3: the first three stages, giving logits of `centroid`."""
    return _fused(frame, 3, width, "centroid", "centroid")
