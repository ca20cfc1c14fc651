import json
import os

import filelock
import numpy as np
import pytest

import fcn_text
from fcn_text import machine, manifest
from fcn_text.cli.main import main

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
machine.import_tensorflow("the tests")


@pytest.fixture(scope="session")
def detector():
    return fcn_text.Detector()


@pytest.fixture
def cli(capfd):
    """Runs a command in this process, and returns its status, stdout and stderr."""

    def run(*arguments):
        capfd.readouterr()
        return main([str(argument) for argument in arguments]), *capfd.readouterr()

    return run


@pytest.fixture
def detect(cli):
    """Runs `detect`, which must succeed in silence, and returns its JSON lines."""

    def run(*arguments):
        status, out, err = cli("detect", *arguments)
        assert (status, err) == (0, "")
        return [json.loads(line) for line in out.splitlines()]

    return run


def _ink_finder(name, folder):
    """A narrow VGG whose weights are set, not trained: it fires on dark, and every layer adds a little noise."""
    from fcn_text import networks

    model, rng = networks.build(name, {"width": 0.06}), np.random.default_rng(0)
    for path, variable in networks.variables(model).items():
        value = rng.normal(0, 0.004, variable.shape)
        if path.startswith("conv") and value.ndim == 4:
            value[..., 0, 0] = -1 / 9 if path.startswith("conv1_1") else 1 / 9
        variable.assign(value)
    networks.variables(model)["side3_head/kernel"].assign(np.eye(15, 1).reshape(1, 1, 15, 1))
    head = f"{networks.ARCHITECTURES[name].outputs[0]}_head"
    networks.variables(model)[f"{head}/kernel"].assign(
        np.full(model.get_layer(head).kernel.shape, 0.3) + 25 * np.eye(5)[2, : 5 if name == "text-block" else 3, None]
    )
    networks.variables(model)[f"{head}/bias"].assign([-4.0])
    networks.save_weights(model, folder / f"{name}.safetensors")
    architecture = networks.ARCHITECTURES[name]
    return manifest.Network(
        name, list(architecture.outputs), architecture.stride, {"weights": f"{name}.safetensors"}, {"width": 0.06}
    )


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """A model for each pipeline: the shipped `fast`, and small stand-ins for the papers' networks."""
    found = {"fast": "fast"}
    lenient = {"scales": [320, 480], "mean_angle": 1, "angle_deviation": 1}
    lenient |= {"threshold": {"line": 0, "word": 0}}
    for pipeline, names, parameters in (
        ("zhang", ("text-block", "centroid"), lenient),
        ("supervised", ("text-block",), {}),
    ):
        found[pipeline] = folder = tmp_path_factory.mktemp(pipeline)
        networks = {name: _ink_finder(name, folder) for name in names}
        manifest.Manifest(pipeline, parameters, ["line", "word"], [], networks, folder).save()
    return found


@pytest.fixture(scope="session")
def exports(models, tmp_path_factory):
    """Each model's base folder, holding version 1 as a SavedModel. Parallel workers share them."""
    own = tmp_path_factory.getbasetemp()
    root = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    with filelock.FileLock(root / "exports.lock"):
        for name, model in models.items():
            if not (root / "exports" / name / "1").exists():
                assert main(["export", f"--model={model}", f"--output={root / 'exports' / name}"]) == 0
    return {name: root / "exports" / name for name in models}
