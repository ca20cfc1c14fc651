"""One training run, from a recipe to a model folder."""

import dataclasses
import functools
import tempfile
from typing import Any

import cv2
import filelock
import keras
import tensorflow as tf

from fcn_text import files, machine, manifest, networks
from fcn_text.client import pipelines
from fcn_text.client.backends.litert import LiteRT
from fcn_text.client.backends.tensorflow import runner
from fcn_text.data import synthetic
from fcn_text.data.builders import fingerprint
from fcn_text.errors import UsageError
from fcn_text.export import litert
from fcn_text.manifest import Manifest, Network
from fcn_text.networks import imagenet
from fcn_text.training import batches, fit
from fcn_text.training.devices import Devices
from fcn_text.training.monitor import Monitor, say, summary
from fcn_text.training.recipe import Recipe
from fcn_text.training.sources import Sources
from fcn_text.training.tasks import TASKS
from fcn_text.training.validation import validate
from fcn_text.training.workspace import Workspace

_CALIBRATION_CROPS = 96
_FAST = ("fast",)  # The networks of the `fast` pipeline, which run in int8.


def _plan(recipe: Recipe, sources: Sources, start: Manifest | None) -> Manifest:
    """The model that the run will write. It keeps its start's other network and parameters, where they belong."""
    inherited = {name: one for name, one in start.networks.items() if name in TASKS} if start else {}
    if inherited and (start and start.pipeline == "fast") != (recipe.network in _FAST):
        raise UsageError(f"--init={recipe.start} has nothing that a {recipe.network} network can start from")
    kind = networks.choose(recipe.network, recipe.init)
    architecture = networks.ARCHITECTURES[kind]
    own = inherited.get(recipe.network) or Network(
        kind, list(architecture.outputs), architecture.stride, {}, {"width": recipe.width}
    )
    kinds = {"weights": "safetensors", "litert": "tflite"} if recipe.network in _FAST else {"weights": "safetensors"}
    planned = {
        name: dataclasses.replace(one, files={kind: f"{name}.{suffix}" for kind, suffix in kinds.items()})
        for name, one in {**inherited, recipe.network: own}.items()
    }
    pipeline = "fast" if recipe.network in _FAST else "zhang" if "centroid" in planned else "supervised"
    parameters = vars(pipelines.PIPELINES[pipeline].parameters()) | (
        start.parameters if start and start.pipeline == pipeline else {}
    )
    levels = sources.levels if recipe.network == "fast" else start.levels if start else list(manifest.LEVELS)
    data = list(dict.fromkeys((start.data if start else []) + sources.names))
    return Manifest(pipeline, parameters, levels, data, planned)


def _begin(network: keras.Model, recipe: Recipe, start: Manifest | None) -> None:
    if start and recipe.network in start.networks:
        networks.load_weights(network, start.file(recipe.network, "weights"))
    elif recipe.start != "random" and recipe.width == 1:
        source = networks.ARCHITECTURES[network.name].imagenet
        assert source
        imagenet.fill(network, source, imagenet.download(source))


def _publish(
    plan: Manifest, recipe: Recipe, space: Workspace, sets: Any, start: Manifest | None, crops: tf.data.Dataset
) -> None:
    """Writes the best weights, converts them, fits thresholds on what users will run, and last of all `model.json`."""
    model = dataclasses.replace(plan, folder=space.output)
    for name, network in model.networks.items():
        for kind, file in network.files.items():
            if start and name != recipe.network:
                content = start.file(name, kind).read_bytes()
            elif kind == "weights":
                content = space.best.read_bytes()
            else:
                say("converting to int8")
                samples = [image for image, _ in crops.take(_CALIBRATION_CROPS).as_numpy_iterator()]
                content = litert.convert(networks.load(model, name), network.outputs, samples)
            files.write(space.output / file, content)
    if sets:
        if model.pipeline == "fast":
            outcome, _ = LiteRT(model, machine.cores()).lend(lambda _, run: validate(model, run, sets), alone=True)
        else:
            loaded = {name: networks.load(model, name, networks.best_precision()) for name in model.networks}
            outcome = validate(model, runner(loaded), sets)
        model.parameters["threshold"] = model.parameters["threshold"] | outcome.thresholds
        say(f"validation after: {summary(outcome)}, at thresholds {outcome.thresholds}")
    else:
        say("not validated: that needs held-out pictures, a whole pipeline, and a network that affects F")
    model.save()
    space.tidy()


def _fit(recipe: Recipe, sources: Sources, devices: Devices, space: Workspace | None, cache: str) -> keras.Model:
    start = None if recipe.start in ("imagenet", "random") else manifest.load(recipe.start)
    plan = _plan(recipe, sources, start)
    task = TASKS[recipe.network] if recipe.deep_supervision else TASKS[recipe.network].without_sides()
    stride = networks.ARCHITECTURES[recipe.network].stride * (8 if recipe.network == "centroid" else 1)
    side = -(-(recipe.crop or task.side) // stride) * stride
    fonts = synthetic.Fonts(recipe.fonts) if recipe.synthetic else None
    say(f"preparing {sum(len(folder.pictures) for folder, _ in sources.training)} pictures")
    mix = batches.Mix(
        [(batches.prepare(folder, cache), share) for folder, share in sources.training],
        recipe.synthetic,
        fonts,
        recipe.hues,
    )

    keras.utils.set_random_seed(recipe.seed)
    precision = networks.best_precision()
    own = plan.networks[recipe.network]
    build = functools.partial(networks.build, own.architecture, own.options, precision)
    with devices.strategy.scope():
        network = build()
        if space and not space.checkpoint.exists():
            _begin(network, recipe, start)
        pretrained = recipe.start != "random"  # Freezing a random layer would only cripple it.
        model = fit.compiled(network, task, recipe if pretrained else dataclasses.replace(recipe, freeze=()))
    if space and space.checkpoint.exists():
        fit.load_checkpoint(model, space.checkpoint)
    devices.adapt(model)
    if (done := fit.steps_done(model)) > recipe.steps:
        raise UsageError(f"{recipe.output} has already had {done} steps, more than --steps={recipe.steps}")

    monitor = None
    if space:
        copies = {
            name: networks.load(start, name, precision) for name in plan.networks if start and name != recipe.network
        }
        monitor = Monitor(recipe, space, sources, plan, copies | {recipe.network: build()})
        monitor.begin(model)

    def after_step(step: int, losses: dict[str, float]) -> None:
        if monitor:
            monitor.after_step(model, step, losses)
        if step % recipe.checkpoint_every == 0:
            model.reset_metrics()

    def stream(context: tf.distribute.InputContext) -> tf.data.Dataset:
        # Each machine, and each resumption, reads crops of its own.
        seed = hash((recipe.seed, done, context.input_pipeline_id)) % 2**30
        crops = batches.crops(mix, task, side, seed, max(machine.cores() // 2, 1))
        return crops.batch(recipe.batch or task.batch, drop_remainder=True).prefetch(4)

    alone = devices.replicas == 1
    source = (
        stream(tf.distribute.InputContext()) if alone else devices.strategy.distribute_datasets_from_function(stream)
    )
    fit.fit(model, source, recipe.steps, after_step)
    if space and monitor:
        if not space.best.exists() or space.score("best") is None:
            monitor.after_step(model, recipe.steps, {"loss": 0.0})
        _publish(
            plan,
            recipe,
            space,
            sources.validation if monitor.can_score else [],
            start,
            batches.crops(mix, task, side, recipe.seed),
        )
    return model


def train(recipe: Recipe, sources: Sources) -> keras.Model | None:
    """Starts or resumes a run, and returns the network as its last step left it. None if it had already finished."""
    devices = Devices()
    cv2.setNumThreads(1)  # Crops are made in parallel already.
    if not devices.chief:
        with tempfile.TemporaryDirectory() as cache:
            return _fit(recipe, sources, devices, None, f"{recipe.cache}/{devices.machine}" if recipe.cache else cache)
    folders = [folder for folder, _ in sources.training + sources.validation]
    space = Workspace(recipe, fingerprint({str(number): folder for number, folder in enumerate(folders)}))
    if space.finished:
        say(f"{recipe.output} is already trained")
        return None
    try:
        with filelock.FileLock(space.folder / "lock", timeout=0):
            space.record()
            model = _fit(recipe, sources, devices, space, recipe.cache or str(space.cache))
    except filelock.Timeout:
        raise UsageError(f"another process is training into {recipe.output}") from None
    say(f"wrote {recipe.output}; try it with: fcn-text detect --model={recipe.output} PICTURE")
    return model
