"""Trunks from timm's ImageNet weights, which Hugging Face serves as safetensors."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import keras
import numpy as np
from safetensors.numpy import load_file

from fcn_text.errors import ModelError
from fcn_text.geometry import Array
from fcn_text.networks.layers import DEVIATION, MEAN

Tensors = dict[str, Array]

_VARIABLES = {
    "kernel": "weight",
    "gamma": "weight",
    "beta": "bias",
    "moving_mean": "running_mean",
    "moving_variance": "running_var",
}


@dataclass(frozen=True)
class Source:
    repository: str
    module: Callable[[str], str | None]  # timm's name for one of our layers, if it has that layer.
    adapt: Callable[[Tensors], Tensors] = dict  # Makes timm's tensors fit our graph, under timm's names.


def _resnet_module(layer: str) -> str | None:
    if match := re.fullmatch(r"stage(\d)_(\d)_(\d|skip)_(conv|norm)", layer):
        stage, block, part, kind = match.groups()
        own = f"downsample.{int(kind == 'norm')}" if part == "skip" else f"{'conv' if kind == 'conv' else 'bn'}{part}"
        return f"layer{stage}.{block}.{own}"
    return {"stem_conv": "conv1", "stem_norm": "bn1"}.get(layer)


def _vgg_module(layer: str) -> str | None:
    """timm numbers VGG's convolutions, activations and poolings in one sequence."""
    if match := re.fullmatch(r"conv(\d)_(\d)", layer):
        return f"features.{(0, 5, 10, 17, 24)[int(match[1]) - 1] + 2 * (int(match[2]) - 1)}"
    return None


def _convnext_module(layer: str) -> str | None:
    if match := re.fullmatch(r"stage(\d)_down_(norm|conv)", layer):
        return f"stages.{int(match[1]) - 1}.downsample.{int(match[2] == 'conv')}"
    if match := re.fullmatch(r"stage(\d)_(\d)_(\w+)", layer):
        part = {"depthwise": "conv_dw", "norm": "norm", "wide": "mlp.fc1", "narrow": "mlp.fc2"}[match[3]]
        return f"stages.{int(match[1]) - 1}.blocks.{match[2]}.{part}"
    return {"stem_conv": "stem.0", "stem_norm": "stem.1"}.get(layer)


def _fold_convnext(timm: Tensors) -> Tensors:
    """Folds each block's layer scale into its last product, and timm's per-channel normalisation into the stem."""
    folded = dict(timm)
    for block in (name.removesuffix(".gamma") for name in timm if name.endswith(".gamma")):
        folded[f"{block}.mlp.fc2.weight"] = timm[f"{block}.mlp.fc2.weight"] * timm[f"{block}.gamma"][:, None]
        folded[f"{block}.mlp.fc2.bias"] = timm[f"{block}.mlp.fc2.bias"] * timm[f"{block}.gamma"]
    mean, deviation = 255 * np.reshape([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)], (2, 3, 1, 1))
    stem = timm["stem.0.weight"]
    folded["stem.0.weight"] = stem * DEVIATION / deviation
    folded["stem.0.bias"] = timm["stem.0.bias"] + (stem * (MEAN - mean) / deviation).sum((1, 2, 3))
    return folded


RESNET = Source("timm/resnet18.a1_in1k", _resnet_module)
VGG = Source("timm/vgg16.tv_in1k", _vgg_module)
CONVNEXT = Source("timm/convnext_tiny.in12k_ft_in1k", _convnext_module, _fold_convnext)


def download(source: Source) -> Tensors:
    from huggingface_hub import hf_hub_download  # Slow to import, and detection has no use for it.

    try:
        return load_file(hf_hub_download(source.repository, "model.safetensors"))
    except Exception as error:  # The hub's client raises its own, httpx's and the system's.
        cause = str(error).partition("\n")[0]
        raise ModelError(
            f"cannot download {source.repository} from Hugging Face ({cause}); --init=MODEL needs no download"
        ) from None


def fill(model: keras.Model, source: Source, timm: Tensors) -> None:
    """Assigns timm's tensors to the trunk, and leaves the other layers as they are."""
    tensors = source.adapt(timm)
    for layer in model.layers:
        if module := source.module(layer.name):
            for variable in layer.weights:
                tensor = tensors[f"{module}.{_VARIABLES.get(variable.name, variable.name)}"]
                # PyTorch's kernels are (out, in, height, width), or (out, in), and ours (height, width, in, out).
                tensor = tensor.transpose(2, 3, 1, 0) if tensor.ndim == 4 else tensor.T
                variable.assign(tensor.reshape(variable.shape).astype(np.float32))
