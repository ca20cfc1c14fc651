"""A pipeline turns a picture into candidate boxes, calling a backend's `run` as often as it needs."""

import dataclasses
from collections.abc import Callable
from typing import Any

from fcn_text.client.pipelines import fast, supervised, zhang
from fcn_text.client.pipelines.base import Candidates, Request, Run
from fcn_text.client.pipelines.fast.parameters import Parameters as FastParameters
from fcn_text.client.pipelines.zhang.parameters import Parameters as ZhangParameters
from fcn_text.errors import ModelError
from fcn_text.images import Picture
from fcn_text.manifest import Manifest


@dataclasses.dataclass(frozen=True)
class Pipeline:
    detect: Callable[[Picture, Run, Any, Request], Candidates]
    parameters: type
    networks: tuple[str, ...]
    optional: tuple[str, ...] = ()  # Networks that it uses if the model has them.


PIPELINES = {
    "fast": Pipeline(fast.detect, FastParameters, ("fast",), ("upright",)),
    "zhang": Pipeline(zhang.detect, ZhangParameters, ("text-block", "centroid")),
    "supervised": Pipeline(supervised.detect, supervised.Parameters, ("text-block",)),
}


def _is_like(value: Any, default: Any) -> bool:
    if isinstance(default, dict):
        return isinstance(value, dict) and all(_is_like(value.get(key), own) for key, own in default.items())
    if isinstance(default, tuple):
        return isinstance(value, list | tuple) and bool(value) and all(_is_like(item, default[0]) for item in value)
    return isinstance(value, int | float) and 0 <= value < 1e9


def configure(model: Manifest) -> tuple[Pipeline, Any]:
    """A model's pipeline, and its parameters as that pipeline's dataclass."""
    if not (pipeline := PIPELINES.get(str(model.pipeline))):
        raise ModelError(f"the model's pipeline, {model.pipeline!r}, is not one of {', '.join(PIPELINES)}")
    if missing := [name for name in pipeline.networks if name not in model.networks]:
        raise ModelError(f"the {model.pipeline} pipeline needs a {missing[0]} network, which the model lacks")
    defaults = vars(pipeline.parameters())
    if not isinstance(model.parameters, dict):
        raise ModelError("the model's parameters are not a JSON object")
    for name, value in model.parameters.items():
        if name not in defaults or not _is_like(value, defaults[name]):
            raise ModelError(f"the {model.pipeline} pipeline has no use for the model's parameter {name} = {value!r}")
    return pipeline, pipeline.parameters(**model.parameters)
