"""Fits a `fast` pipeline's parameters on the public sets' validation parts, and writes them to its model.json.

It climbs one parameter at a time. The aim is the sets' mean F, less a price for the pixels that the network is shown.
"""

import dataclasses
import math
import zlib

import numpy as np
from absl import app, flags

from benchmarks import measure
from fcn_text import detect_with, machine, manifest
from fcn_text.client.backends.litert import LiteRT
from fcn_text.client.pipelines.base import Maps
from fcn_text.data import public
from fcn_text.data.labels import shapes_of
from fcn_text.evaluation import protocols, scores
from fcn_text.geometry import Array

# `least_scale` and `most_zoom` are not fitted: they bound the smallest text that is found, and the memory.
_STEPS = {
    "small_height": 1.2, "wanted_height": 1.2, "small_threshold": 1.4, "area": 1.25, "large_height": 1.35,
    "kernel_threshold": 1.15,
}  # fmt: skip
# The shipped networks were trained on the other sets' validation parts too.
_UNSEEN = ["msra-td500", "icdar2015", "icdar2013", "total-text", "sroie"]
SETS = flags.DEFINE_list("sets", _UNSEEN, "the sets, which count alike")
PARAMETERS = flags.DEFINE_list("parameters", list(_STEPS), "those to fit, in order; the thresholds always are")
PICTURES = flags.DEFINE_integer("pictures", 100, "the most of each set")
PRICE = flags.DEFINE_float("price", 0.03, "the F that twice the pixels must gain")
_THRESHOLDS = np.arange(50, 95) / 100
_LEAST_GAIN = 0.003  # A smaller one is noise.
_CACHED_PIXELS = 1_500_000_000


class Trials:
    """Scores parameters. Most passes recur from one trial to the next, so their maps are kept."""

    def __init__(self, model: manifest.Manifest) -> None:
        self._model, self._backend = model, LiteRT(model, machine.cores())
        self._sets = {name: measure.decoded(name, "validation", PICTURES.value) for name in SETS.value}
        self._maps: dict[tuple[int, ...], Maps] = {}
        self._pixels = 0

    def _run(self, name: str, batch: Array) -> Maps:
        if name == "upright":  # F is blind to the way up.
            return {"up": np.zeros((len(batch), 2, 1, 2))}
        self._pixels += batch[..., 0].size
        if (key := (zlib.crc32(np.ascontiguousarray(batch)), *batch.shape)) not in self._maps:
            self._maps[key] = self._backend.acquire(lambda _, run: run(name, batch), alone=True)[0]
        self._maps[key] = self._maps.pop(key)  # Most recently used last.
        return self._maps[key]

    def __call__(self, parameters: dict) -> tuple[float, dict]:
        """The aim's value, and the parameters with their best thresholds."""
        model, curves, costs = dataclasses.replace(self._model, parameters=parameters), {}, []
        for name, examples in self._sets.items():
            self._pixels, level, matches = 0, public.SETS[name].level, []
            for pixels, labels in examples:
                found = detect_with(self._run, model, pixels, level=level, threshold=_THRESHOLDS[0])
                matches.append(protocols.match(labels, shapes_of(found), measure.PROTOCOLS.get(name, "iou")))
            curves[name] = np.array([scores.total(matches, threshold).f for threshold in _THRESHOLDS])
            costs.append(self._pixels / len(examples) / 1e6)
            while sum(math.prod(key[1:4]) for key in self._maps) > _CACHED_PIXELS:
                del self._maps[next(iter(self._maps))]
        best = {}
        for level in {public.SETS[name].level for name in curves}:
            mean = np.mean([curve for name, curve in curves.items() if public.SETS[name].level == level], axis=0)
            plateau = np.flatnonzero(mean >= mean.max() - 0.003)  # On few pictures, the very peak is luck.
            best[level] = plateau[len(plateau) // 2]
        own = [float(curve[best[public.SETS[name].level]]) for name, curve in curves.items()]
        aim = float(np.mean(own) - PRICE.value * np.log2(costs).mean())
        cells = (f"{f:.3f}, {cost:.2f}" for f, cost in zip(own, costs, strict=True))
        measure.row(*(f"{parameters[name]:g}" for name in PARAMETERS.value), *cells, f"{aim:.4f}")
        thresholds = parameters["threshold"] | {level: float(_THRESHOLDS[index]) for level, index in best.items()}
        return aim, parameters | {"threshold": thresholds}


def main(_: list[str]) -> None:
    trial = Trials(model := manifest.load(measure.MODEL.value))
    measure.header(*PARAMETERS.value, *(f"{name}: F, megapixels" for name in SETS.value), "aim")
    aim, parameters = trial(model.parameters)
    for name in PARAMETERS.value:
        first = parameters[name]
        for step in (_STEPS[name], 1 / _STEPS[name]):
            while True:
                value = type(first)(float(f"{parameters[name] * step:.2g}"))
                if (tried := trial(parameters | {name: value}))[0] < aim + _LEAST_GAIN:
                    break
                aim, parameters = tried
            if parameters[name] != first:
                break
    dataclasses.replace(model, parameters=parameters).save()
    print(f"\nwrote {parameters}")


if __name__ == "__main__":
    app.run(main)
