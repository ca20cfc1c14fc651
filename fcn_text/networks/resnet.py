"""A ResNet-18 under the fused decoder. No shipped model has it, but users' model folders do."""

import keras
from keras import KerasTensor, layers, ops

from fcn_text.networks.fused import decode
from fcn_text.networks.layers import Frame, conv_norm


def _residual(frame: Frame, x: KerasTensor, channels: int, stride: int, name: str) -> KerasTensor:
    branch = ops.relu(conv_norm(frame, x, channels, 3, f"{name}_1", stride))
    branch = conv_norm(frame, branch, channels, 3, f"{name}_2")
    if stride > 1:
        x = conv_norm(frame, x, channels, 1, f"{name}_skip", stride)
    return ops.relu(x + branch)


def resnet(frame: Frame, width: float = 1.0) -> keras.Model:
    x = ops.relu(conv_norm(frame, frame.normalised, round(64 * width), 7, "stem", stride=2))
    x = layers.MaxPooling2D(3, 2, padding="same", name="stem_pool")(frame.mask_padding(x))
    stages = []
    for number, full in enumerate((64, 128, 256, 512), 1):
        x = _residual(frame, x, round(full * width), 1 if number == 1 else 2, f"stage{number}_0")
        x = _residual(frame, x, round(full * width), 1, f"stage{number}_1")
        stages.append(x)
    return keras.Model(frame.inputs, decode(frame, stages, (48, 64, 128), width), name="fast")
