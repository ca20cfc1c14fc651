"""Each mapping, against timm's own forward pass written out in NumPy, on random tensors under timm's names."""

import math

import keras
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from fcn_text import networks
from fcn_text.networks import imagenet
from fcn_text.networks.layers import DEVIATION, MEAN

WIDTH = 0.125


class Timm(dict):
    """Makes each tensor as the forward pass asks for it. Features are (H, W, C)."""

    def __init__(self):
        self.rng = np.random.default_rng(0)

    def new(self, name, *shape, mean=0.0):
        self[name] = np.float32(self.rng.normal(mean, math.prod(shape[1:]) ** -0.5 if shape[1:] else 0.2, shape))
        return self[name]

    def conv(self, x, name, channels, size, stride=1, pad=0, bias=True, depthwise=False):
        padded = np.pad(x, ((pad, pad), (pad, pad), (0, 0)))
        windows = sliding_window_view(padded, (size, size), (0, 1))[::stride, ::stride]
        kernel = self.new(f"{name}.weight", channels, 1 if depthwise else x.shape[-1], size, size)
        y = (windows * kernel[:, 0]).sum((3, 4)) if depthwise else np.tensordot(windows, kernel, ((2, 3, 4), (1, 2, 3)))
        return y + self.new(f"{name}.bias", channels) if bias else y

    def linear(self, x, name, channels):
        return x @ self.new(f"{name}.weight", channels, x.shape[-1]).T + self.new(f"{name}.bias", channels)

    def affine(self, x, name):
        return x * self.new(f"{name}.weight", x.shape[-1], mean=1) + self.new(f"{name}.bias", x.shape[-1])

    def layer_norm(self, x, name):
        return self.affine((x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6), name)

    def conv_bn(self, x, conv, norm, channels, size, stride=1):
        x = self.conv(x, conv, channels, size, stride, size // 2, bias=False)
        mean, variance = self.new(f"{norm}.running_mean", channels), self.new(f"{norm}.running_var", channels, mean=2)
        return self.affine((x - mean) / np.sqrt(variance + 1e-5), norm)


def convnext(timm, image):
    x = (image / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    x = timm.layer_norm(timm.conv(x, "stem.0", 12, 4, 4), "stem.1")
    for stage, (channels, blocks) in enumerate(((12, 3), (24, 3), (48, 9), (96, 1))):
        if stage:
            name = f"stages.{stage}.downsample"
            x = timm.conv(timm.layer_norm(x, f"{name}.0"), f"{name}.1", channels, 2, 2)
        for name in (f"stages.{stage}.blocks.{block}" for block in range(blocks)):
            y = timm.layer_norm(timm.conv(x, f"{name}.conv_dw", channels, 7, pad=3, depthwise=True), f"{name}.norm")
            y = timm.linear(y, f"{name}.mlp.fc1", 4 * channels)
            y = y * (1 + np.vectorize(math.erf)(y / math.sqrt(2))) / 2
            x = x + timm.linear(y, f"{name}.mlp.fc2", channels) * timm.new(f"{name}.gamma", channels, mean=0.5)
    return x


def resnet(timm, image):
    x = timm.conv_bn((image - MEAN) / DEVIATION, "conv1", "bn1", 8, 7, 2).clip(0)
    # TensorFlow's pooling pads only after the last row and column.
    x = sliding_window_view(np.pad(x, ((0, 1), (0, 1), (0, 0))), (3, 3), (0, 1))[::2, ::2].max((3, 4))
    for stage, channels in enumerate((8, 16, 32, 64), 1):
        for block in range(2):
            name, stride = f"layer{stage}.{block}", 2 if stage > 1 and not block else 1
            y = timm.conv_bn(x, f"{name}.conv1", f"{name}.bn1", channels, 3, stride).clip(0)
            y = timm.conv_bn(y, f"{name}.conv2", f"{name}.bn2", channels, 3)
            if stride > 1:
                x = timm.conv_bn(x, f"{name}.downsample.0", f"{name}.downsample.1", channels, 1, 2)
            x = (x + y).clip(0)
    return x


def vgg(timm, image):
    x, index = (image - MEAN) / DEVIATION, 0
    for channels in (8, 8, "pool", 16, 16, "pool", 32, 32, 32, "pool", 64, 64, 64, "pool", 64, 64, 64):
        if channels == "pool":
            x, index = sliding_window_view(x, (2, 2), (0, 1))[::2, ::2].max((3, 4)), index + 1
        else:
            x, index = timm.conv(x, f"features.{index}", channels, 3, pad=1).clip(0), index + 2
    return x


@pytest.mark.parametrize(
    ("architecture", "forward", "reader"),
    [("large", convnext, "stage4_out"), ("fast", resnet, "upsample3"), ("text-block", vgg, "side5_head")],
)
def test_a_trunk_computes_what_timms_does(architecture, forward, reader):
    image, timm = np.random.default_rng(1).uniform(0, 255, (64, 96, 3)), Timm()
    expected = forward(timm, image)
    model = networks.build(architecture, {"width": WIDTH})
    imagenet.fill(model, networks.ARCHITECTURES[architecture].imagenet, timm)
    trunk = keras.Model(model.input, model.get_layer(reader).input)
    np.testing.assert_allclose(trunk(np.float32(image[None]))[0], expected, atol=1e-3 * expected.std())
