"""One training run, from a recipe to a model folder."""

import dataclasses
import tempfile

import filelock
import keras
import tensorflow as tf

from fcn_text import machine, networks
from fcn_text.data.builders import fingerprint
from fcn_text.data.synthetic import Fonts
from fcn_text.errors import UsageError
from fcn_text.networks import imagenet
from fcn_text.training import batches, fit
from fcn_text.training import plan as planning
from fcn_text.training.devices import Devices
from fcn_text.training.examples import Maker
from fcn_text.training.monitor import Monitor, say
from fcn_text.training.plan import Plan
from fcn_text.training.publish import publish
from fcn_text.training.recipe import Recipe
from fcn_text.training.sources import Sources
from fcn_text.training.workspace import Workspace


def _begin(network: keras.Model, plan: Plan) -> None:
    if plan.start and plan.continues:
        networks.load_weights(network, plan.start.file(plan.key, "weights"))
    elif plan.pretrained and plan.recipe.width == 1 and (source := plan.architecture.imagenet):
        imagenet.fill(network, source, imagenet.download(source))


def _model(plan: Plan, devices: Devices, space: Workspace | None, precision: str) -> keras.Model:
    """The network, compiled, as it starts or as its checkpoint left it, and the same on every replica."""
    keras.utils.set_random_seed(plan.recipe.seed)
    resuming = space and space.checkpoint.exists()
    with devices.strategy.scope():
        network = networks.build(plan.network.architecture, plan.network.options, precision)
        if space and not resuming:
            _begin(network, plan)
        teacher = networks.load(plan.teacher, plan.key, precision) if plan.teacher else None
        model = fit.compiled(network, plan, teacher, precision)
    if space and resuming:
        fit.load_checkpoint(model, space.checkpoint)
    devices.adapt(model)
    if (done := fit.steps_done(model)) > plan.recipe.steps:
        raise UsageError(f"{plan.recipe.output} has already had {done} steps, more than --steps={plan.recipe.steps}")
    return model


def _mix(plan: Plan, sources: Sources, cache: str) -> batches.Mix:
    say(f"preparing {sum(len(folder.pictures) for folder, _ in sources.training + sources.unlabelled)} pictures")
    labelled, unlabelled = (
        [(batches.prepare(folder, cache), share) for folder, share in sets]
        for sets in (sources.training, sources.unlabelled)
    )
    return batches.Mix(labelled, plan.recipe.synthetic, unlabelled, plan.rehearsal)


def _fit(plan: Plan, sources: Sources, devices: Devices, space: Workspace | None, cache: str) -> keras.Model:
    recipe, precision = plan.recipe, networks.best_precision()
    say(f"training {plan.network.architecture} on {devices.describe()}, in {precision}")
    fonts = Fonts(recipe.fonts) if recipe.synthetic or plan.continues else None
    mix = _mix(plan, sources, cache)
    model = _model(plan, devices, space, precision)
    done = fit.steps_done(model)
    monitor = Monitor(plan, space, sources.validation, precision) if space else None
    if monitor:
        monitor.begin(model)

    def after_step(step: int, losses: dict[str, float]) -> None:
        if monitor:
            monitor.after_step(model, step, losses)
        if step % recipe.checkpoint_every == 0:
            model.reset_metrics()

    infer_lines = not (plan.rehearsal and plan.has_level_maps)
    maker = Maker(plan.task, plan.side, fonts, recipe.hues, infer_lines, sources.kinds)
    # Where the processor trains too, one worker keeps up with several cores.
    count = machine.cores() if devices.gpus else max(machine.cores() // 4, 1)
    with batches.Feed(mix, maker, count) as feed:

        def stream(context: tf.distribute.InputContext) -> tf.data.Dataset:
            # Each machine, and each resumption, reads crops of its own.
            return feed.batches(hash((recipe.seed, done, context.input_pipeline_id)) % 2**30, plan.batch, recipe.reuse)

        fit.fit(model, devices.distribute(stream), recipe.steps, after_step)
        if space and monitor:
            if not space.best.exists() or space.score("best") is None:
                monitor.after_step(model, recipe.steps, {"loss": 0.0})
            weights = monitor.average(model.teacher) if plan.rehearsal and monitor.can_score else space.best
            validation = sources.validation if monitor.can_score else []
            publish(plan, space, weights, validation, feed.crops(recipe.seed), fonts)
    return model


def _lead(recipe: Recipe, sources: Sources, devices: Devices) -> keras.Model | None:
    """The chief's part: it alone reads and writes the run's folder."""
    folders = [folder for folder, _ in sources.training + sources.validation + sources.unlabelled]
    space = Workspace(recipe, fingerprint({str(number): folder for number, folder in enumerate(folders)}))
    devices.share({"finished": space.finished, "resumed": space.resumed, "settled": space.settled})
    if space.finished:
        say(f"{recipe.output} is already trained")
        return None
    plan = planning.make(dataclasses.replace(recipe, **space.settled), sources, space.resumed)
    try:
        with filelock.FileLock(space.folder / "lock", timeout=0):
            space.record(architecture=plan.network.architecture)
            model = _fit(plan, sources, devices, space, recipe.cache or str(space.cache))
    except filelock.Timeout:
        raise UsageError(f"another process is training into {recipe.output}") from None
    say(f"wrote {recipe.output}; try it with: fcn-text detect --model={recipe.output} PICTURE")
    return model


def _follow(recipe: Recipe, sources: Sources, devices: Devices) -> keras.Model | None:
    run = devices.share({})
    if run["finished"]:
        return None
    plan = planning.make(dataclasses.replace(recipe, **run["settled"]), sources, run["resumed"])
    with tempfile.TemporaryDirectory() as cache:
        return _fit(plan, sources, devices, None, f"{recipe.cache}/{devices.machine}" if recipe.cache else cache)


def train(recipe: Recipe, sources: Sources) -> keras.Model | None:
    """Starts or resumes a run, and returns the network as its last step left it. None if it had already finished."""
    with Devices() as devices:
        return (_lead if devices.chief else _follow)(recipe, sources, devices)
