"""The `fast` network: a ResNet-18 trunk whose stages are fused from coarse to fine."""

import keras
from keras import KerasTensor, layers, ops

from fcn_text.networks.layers import Frame, conv_norm, upsample

STAGE_WIDTHS = (64, 128, 256, 512)
FUSED_WIDTHS = (48, 64, 128)
# Text is rare, so each probability map starts near 0.05.
PRIOR = -3.0


def residual(frame: Frame, x: KerasTensor, width: int, stride: int, name: str) -> KerasTensor:
    y = ops.relu(conv_norm(frame, x, width, 3, f"{name}_1", stride))
    y = conv_norm(frame, y, width, 3, f"{name}_2")
    if stride > 1:
        x = conv_norm(frame, x, width, 1, f"{name}_skip", stride)
    return ops.relu(x + y)


def trunk(frame: Frame, x: KerasTensor, widths: list[int]) -> list[KerasTensor]:
    """The features at strides 4, 8, 16 and 32."""
    x = ops.relu(conv_norm(frame, x, widths[0], 7, "stem", stride=2))
    x = layers.MaxPooling2D(3, 2, padding="same", name="stem_pool")(frame.confine(x))
    stages = []
    for number, width in enumerate(widths, 1):
        x = residual(frame, x, width, 1 if number == 1 else 2, f"stage{number}_0")
        x = residual(frame, x, width, 1, f"stage{number}_1")
        stages.append(x)
    return stages


def fast(frame: Frame, width: float = 1.0) -> keras.Model:
    """Maps an image whose sides are multiples of 32 to logits and regressions.

    `line` and `word` have stride 2. `block`, `height` (of the line, then of the word) and `up` have
    stride 4. The side outputs predict `block` from the coarser stages, and only training reads them.
    """
    *stages, x = trunk(frame, frame.normalised, [round(full * width) for full in STAGE_WIDTHS])
    prior = keras.initializers.Constant(PRIOR)
    maps = {}
    for number in (3, 2, 1):
        fused = max(16, round(FUSED_WIDTHS[number - 1] * width))
        lateral = layers.Conv2D(fused, 1, name=f"lateral{number}")(stages[number - 1])
        x = lateral + upsample(x, fused, f"upsample{number}")
        x = ops.relu(conv_norm(frame, x, fused, 3, f"fuse{number}"))
        name = "block" if number == 1 else f"side{number}"
        maps[name] = layers.Conv2D(1, 1, bias_initializer=prior, name=f"{name}_head")(x)
    for name in ("line", "word"):
        maps[name] = upsample(x, 1, f"{name}_head", PRIOR)
    for name, start in (("height", 3.0), ("up", 0.0)):
        bias = keras.initializers.Constant(start)
        maps[name] = layers.Conv2D(2, 1, kernel_initializer="zeros", bias_initializer=bias, name=f"{name}_head")(x)
    return keras.Model(frame.inputs, maps, name="fast")
