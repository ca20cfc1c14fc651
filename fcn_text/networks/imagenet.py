"""Starts a trunk from timm's ImageNet weights, which Hugging Face serves as safetensors."""

import re

import keras
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from fcn_text.errors import ModelError

RESNET, VGG = "timm/resnet18.a1_in1k", "timm/vgg16.tv_in1k"
_VGG_STAGE_STARTS = (0, 5, 10, 17, 24)
_VARIABLES = {
    "kernel": "weight",
    "gamma": "weight",
    "beta": "bias",
    "moving_mean": "running_mean",
    "moving_variance": "running_var",
}


def _timm_name(layer: str) -> str | None:
    if match := re.fullmatch(r"stem_(conv|norm)", layer):
        return "conv1" if match[1] == "conv" else "bn1"
    if match := re.fullmatch(r"stage(\d)_(\d)_(\d|skip)_(conv|norm)", layer):
        stage, block, part, kind = match.groups()
        own = f"downsample.{int(kind == 'norm')}" if part == "skip" else f"{'conv' if kind == 'conv' else 'bn'}{part}"
        return f"layer{stage}.{block}.{own}"
    if match := re.fullmatch(r"conv(\d)_(\d)", layer):
        return f"features.{_VGG_STAGE_STARTS[int(match[1]) - 1] + 2 * (int(match[2]) - 1)}"
    return None


def start(model: keras.Model) -> None:
    repository = RESNET if model.name == "fast" else VGG
    try:
        tensors = load_file(hf_hub_download(repository, "model.safetensors"))
    except Exception as error:  # The hub's client raises its own, httpx's and the system's.
        cause = str(error).partition("\n")[0]
        raise ModelError(
            f"cannot download {repository} from Hugging Face ({cause}); --init needs no download"
        ) from None
    for layer in model.layers:
        if name := _timm_name(layer.name):
            for variable in layer.weights:
                tensor = tensors[f"{name}.{_VARIABLES.get(variable.name, variable.name)}"]
                variable.assign(tensor.transpose(2, 3, 1, 0) if tensor.ndim == 4 else tensor)
