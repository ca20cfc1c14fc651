"""What a recipe comes to, once its starting model and its teacher are read: every default is settled here."""

import functools
from dataclasses import dataclass, replace

from fcn_text import manifest, networks
from fcn_text.client.pipelines import PIPELINES, configure
from fcn_text.errors import UsageError
from fcn_text.manifest import LEVELS, Manifest, Network
from fcn_text.training.recipe import Recipe
from fcn_text.training.sources import Sources
from fcn_text.training.tasks import TASKS, Task

# A run that rehearses has this share of the architecture's learning rate.
_REHEARSING_RATE = 0.2
_SPARES = "fast"  # A new model gets its pipeline's optional networks from this one.


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    model: Manifest  # The one that the run will write.
    key: str  # Which of its networks is trained. `source` gives the others.
    start: Manifest | None
    pretrained: bool  # From a model or from ImageNet.
    teacher: Manifest | None  # `--teacher`, or the start if it is rehearsed.
    rehearsal: float  # The share of crops that only the start labels.
    task: Task
    side: int

    @property
    def network(self) -> Network:
        return self.model.networks[self.key]

    @property
    def architecture(self) -> networks.Architecture:
        return networks.ARCHITECTURES[self.network.architecture]

    @property
    def continues(self) -> bool:
        """Whether the start has the very network that is trained."""
        return bool(self.start and self.key in self.start.networks)

    def source(self, name: str) -> Manifest:
        """The model that a network which is not trained is copied from."""
        return self.start if self.start and name in self.start.networks else manifest.load(_SPARES)

    @property
    def has_level_maps(self) -> bool:
        return set(LEVELS) <= set(self.network.outputs)

    @property
    def learning_rate(self) -> float:
        return self.recipe.learning_rate or self.architecture.learning_rate * (
            _REHEARSING_RATE if self.rehearsal else 1
        )

    @property
    def batch(self) -> int:
        return self.recipe.batch or self.task.batch


def _pipeline(key: str, inherited: set[str], origin: str) -> str:
    """The simplest pipeline that runs all these networks."""
    able = [
        name for name, pipeline in PIPELINES.items() if inherited | {key} <= {*pipeline.networks, *pipeline.optional}
    ]
    if not able:
        raise UsageError(f"--init={origin} has nothing that a {key} network can start from")
    return min(able, key=lambda name: len(PIPELINES[name].networks))


def _with_files(key: str, network: Network) -> Network:
    files = {"weights": f"{key}.safetensors"}
    if networks.ARCHITECTURES[network.architecture].int8:
        files["litert"] = f"{key}.tflite"
    return replace(network, files=files)


def _shrink(model: Manifest | None) -> float | None:
    return getattr(configure(model)[1], "shrink", None) if model else None


def _teacher(recipe: Recipe, key: str, start: Manifest | None) -> Manifest | None:
    if not recipe.teacher:
        return start if recipe.rehearsal and start and key in start.networks else None
    teacher = manifest.load(recipe.teacher)
    if key not in teacher.networks:
        raise UsageError(f"--teacher={recipe.teacher} has no {key} network, so it has none of the maps to teach")
    if start and key in start.networks and _shrink(start) != _shrink(teacher):
        raise UsageError(f"--teacher={recipe.teacher} shrinks its kernels by another share than the starting model")
    return teacher


def _task(recipe: Recipe, architecture: networks.Architecture, parameters: dict[str, float]) -> Task:
    """The architecture's task, with the recipe's choices and the model's own scale and kernels."""
    task = TASKS[architecture.task] if recipe.deep_supervision else TASKS[architecture.task].without_sides()
    if recipe.targets == "plain":
        if not task.plain:
            raise UsageError(f"--targets=plain is for the papers' networks, not for {recipe.network}")
        task = replace(task, crop=task.plain[0], targets=task.plain[1])
    if recipe.loss == "summed":
        logits = [output for output in task.losses if output not in networks.REGRESSIONS]
        summed = {output: ("summed_cross_entropy", task.losses[output][1]) for output in logits}
        task = replace(task, losses=task.losses | summed)
    if "shrink" in parameters and task.finds_text:
        task = replace(
            task,
            crop=functools.partial(task.crop, area=parameters["area"]),  # type: ignore[call-arg]
            targets=functools.partial(task.targets, shrink=parameters["shrink"]),  # type: ignore[call-arg]
        )
    return task


def make(recipe: Recipe, sources: Sources, resumed: str | None = None) -> Plan:
    """`resumed` is the architecture of the run's checkpoint, if it has one."""
    name = networks.choose(recipe.network, recipe.init)
    key = networks.ARCHITECTURES[name].key
    origin = recipe.init or ("random" if recipe.width != 1 else networks.ARCHITECTURES[name].start)
    start = None if origin in ("imagenet", "random") else manifest.load(origin)
    if start and key in start.networks:
        found = start.networks[key].architecture
        networks.check(found)
        if resumed not in (None, found):  # An upgrade has replaced the shipped model that the run began from.
            start = None
        elif recipe.network not in (key, found):
            raise UsageError(
                f"--init={origin} is a {found} network, so --network={recipe.network} cannot start from it"
            )
        name = found
    name = resumed or name
    architecture, inherited = networks.ARCHITECTURES[name], start.networks if start else {}
    pipeline = _pipeline(key, set(inherited), origin)
    if origin == "imagenet" and not architecture.imagenet:
        raise UsageError(f"{name} has no ImageNet weights; use --init=random, or --network=large")
    if recipe.teacher and not TASKS[architecture.task].finds_text:
        raise UsageError(f"--teacher has no maps to teach the {key} network, which learns from labels alone")
    if architecture.outputs == ("up",) and not (recipe.synthetic or sources.knows_way_up):
        raise UsageError("these labels do not say which way is up; add --synthetic or --public")
    teacher = _teacher(recipe, key, start) if TASKS[architecture.task].finds_text else None
    if recipe.unlabelled and not teacher:
        raise UsageError("--unlabelled needs a model to label them: --teacher=MODEL, or --init=MODEL with rehearsal")

    parameters = vars(PIPELINES[pipeline].parameters())
    if start and start.pipeline == pipeline:
        parameters |= start.parameters
    if shrink := _shrink(teacher):
        parameters["shrink"] = shrink
    new = Network(name, list(architecture.outputs), architecture.stride, {}, {"width": recipe.width})
    planned = inherited | {key: inherited.get(key, new)}
    planned |= {own: manifest.load(_SPARES).networks[own] for own in PIPELINES[pipeline].optional if own not in planned}
    planned = {own: _with_files(own, network) for own, network in planned.items()}
    if set(LEVELS) <= set(architecture.outputs):
        levels = list(dict.fromkeys(sources.levels + (teacher.levels if teacher else [])))
    else:
        levels = start.levels if start else list(LEVELS)
    if unknown := [folder for folder, _ in sources.validation if folder.level not in levels]:
        raise UsageError(f"{unknown[0].path} holds {unknown[0].level}s, which the training data does not teach")
    data = [name for model in (start, teacher) if model for name in model.data] + sources.names
    model = Manifest(pipeline, parameters, levels, list(dict.fromkeys(data)), planned)

    task = _task(recipe, architecture, parameters)
    unit = architecture.stride * task.aspect
    side = -(-(recipe.crop or task.side) // unit) * unit
    rehearsal = recipe.rehearsal if teacher and not recipe.teacher else 0.0
    return Plan(recipe, model, key, start, origin != "random", teacher, rehearsal, task, side)
