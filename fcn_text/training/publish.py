"""The end of a run: its best weights become a model folder, and are scored as users will run them."""

import dataclasses
from pathlib import Path

import tensorflow as tf

from fcn_text import files, machine, networks
from fcn_text.client.backends.litert import LiteRT
from fcn_text.client.backends.tensorflow import runner
from fcn_text.client.pipelines.base import Run
from fcn_text.data.synthetic import Fonts
from fcn_text.export import litert
from fcn_text.manifest import Manifest
from fcn_text.training import retention
from fcn_text.training.monitor import say, summary
from fcn_text.training.plan import Plan
from fcn_text.training.sources import Sets
from fcn_text.training.validation import validate
from fcn_text.training.workspace import Workspace

_CALIBRATION_CROPS = 96


def _runner(model: Manifest) -> Run:
    if all("litert" in network.files for network in model.networks.values()):
        return LiteRT(model, machine.cores()).acquire(lambda _, run: run, alone=True)[0]
    return runner({name: networks.load(model, name, networks.best_precision()) for name in model.networks})


def publish(
    plan: Plan, space: Workspace, weights: Path, sets: Sets, crops: tf.data.Dataset, fonts: Fonts | None
) -> None:
    """Writes the weights, converts them, fits thresholds on the validation `sets`, and last of all `model.json`."""
    model = dataclasses.replace(plan.model, folder=space.output)
    for name, network in model.networks.items():
        for kind, file in network.files.items():
            if name != plan.key:
                content = plan.source(name).file(name, kind).read_bytes()
            elif kind == "weights":
                content = weights.read_bytes()
            else:
                say("converting to int8")
                count = _CALIBRATION_CROPS if plan.architecture.int8 == "calibrated" else 0
                calibration = [image for image, _ in crops.take(count).as_numpy_iterator()]
                content = litert.convert(networks.load(model, name), network.outputs, calibration)
            files.write(space.output / file, content)
    if sets:
        run = _runner(model)
        outcome = validate(model, run, sets, stay=bool(plan.rehearsal))
        model.parameters["threshold"] = model.parameters["threshold"] | outcome.thresholds
        fitted = ", ".join(f"{level} {threshold}" for level, threshold in outcome.thresholds.items())
        say(f"validation after: {summary(outcome)}, with the threshold for {fitted}")
        if plan.start and plan.continues and fonts:
            kept = retention.kept(plan.start, _runner(plan.start), model, run, fonts)
            shares = " and ".join(f"{share:.0%} of its {level}s" for level, share in kept.items())
            say(f"kept from the starting model: {shares} (F against its boxes, on rendered scenes)")
    else:
        say("not validated: that needs held-out pictures, a whole pipeline, and a network that finds text")
    model.save()
    space.tidy()
