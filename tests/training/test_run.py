import json
import os
import random
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file, save_file

from fcn_text import Detector, manifest, networks
from fcn_text.data.formats import writers
from fcn_text.data.labels import Shape
from fcn_text.training import fit
from fcn_text.training.recipe import Recipe
from fcn_text.training.workspace import Workspace
from tests import pictures
from tests.machine import COMMAND, ROOT, command, free_port

TINY = ["--level=line", "--width=0.06", "--crop=64", "--batch=2"]
# The quickest whole run: it has nothing to validate or convert.
QUICK = [*TINY, "--network=centroid"]


def labelled(folder, count, seed=0):
    folder.mkdir(exist_ok=True)
    rng = random.Random(seed)
    for number in range(count):
        rows = [
            (rng.randint(5, 50), y + rng.randint(0, 25), pictures.phrase(rng, 1), rng.randint(20, 28)) for y in (10, 85)
        ]
        image, quads = pictures.written((192, 160), rows, background=(rng.randint(170, 255),) * 3)
        image.save(folder / f"{number}.png")
        (folder / f"{number}.json").write_text(
            writers.labelme([Shape(quad) for quad in quads], f"{number}.png", 192, 160)
        )
    return folder


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return labelled(tmp_path_factory.mktemp("data"), 32)


def test_a_tiny_network_learns_its_pictures_and_runs_in_the_base_install(data, tmp_path, cli):
    run = ["train", f"--data={data}", f"--output={tmp_path}/mine", "--level=line", "--width=0.125", "--crop=96"]
    status, _, err = cli(*run, "--steps=400", "--learning_rate=6e-3", "--validate_every=400", "--reuse=2")
    assert status == 0, err
    said = [line.split()[0] for line in err.splitlines()]
    assert set(said) == {"training", "preparing", "validation", "step", "converting", "wrote"}
    assert f"in {networks.best_precision()}\n" in err
    assert "validation before" in err
    assert "validation after" in err
    scored = command(
        "evaluate", labelled(tmp_path / "new", 10, seed=1), f"--model={tmp_path}/mine", "--json", bare=True
    )
    assert json.loads(scored.stdout)["f"] >= 0.85
    assert manifest.load(tmp_path / "mine").levels == ["line"]
    assert sorted(one.name for one in (tmp_path / "mine/run").iterdir() if one.name != "lock") == ["logs", "run.json"]
    curves = b"".join(file.read_bytes() for file in (tmp_path / "mine/run/logs").iterdir())
    assert all(tag in curves for tag in (b"training/loss", b"validation/mean", b"validation/0"))


class Stopped(Exception):
    pass


@pytest.fixture
def state_at_start(cli, monkeypatch):
    """Runs a command up to its first step, and returns all that it would train with."""

    def stop(model, *_):
        raise Stopped({name: variable.numpy() for name, variable in fit.state(model).items()})

    def run(*arguments):
        with monkeypatch.context() as patch, pytest.raises(Stopped) as stopped:
            patch.setattr(fit, "fit", stop)
            cli(*arguments)
        return stopped.value.args[0]

    return run


def assert_restored(state, checkpoint):
    stored = load_file(checkpoint)
    assert state.keys() == stored.keys()
    for name, tensor in stored.items():
        np.testing.assert_array_equal(state[name], tensor[0], name)


def test_a_killed_run_resumes_with_its_optimiser_and_teacher(models, tmp_path, cli, state_at_start, monkeypatch):
    monkeypatch.setattr("fcn_text.training.retention._SCENES", 1)
    start, output = shutil.copytree(models["zhang"], tmp_path / "start"), tmp_path / "out"
    run = ["train", f"--data={labelled(tmp_path / 'data', 3)}", f"--output={output}", f"--init={start}", *QUICK]
    checkpoint = output / "run/checkpoint.safetensors"
    with subprocess.Popen([*COMMAND, *run, "--steps=100000", "--checkpoint_every=5"]) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.05)
        busy = cli(*run, "--steps=100000")
        process.kill()
    assert "another process is training" in busy[2]
    assert "holds another run (--rehearsal was 0.5)" in cli(*run, "--rehearsal=0")[2]

    # What is rehearsed is the start as it was, even if an upgrade has replaced it since.
    original = load_file(start / "centroid.safetensors")
    save_file({name: tensor * 0 for name, tensor in original.items()}, start / "centroid.safetensors")
    state = state_at_start(*run, "--steps=100000")
    assert_restored(state, checkpoint)
    assert all(np.array_equal(state[f"teacher/{name}"], tensor) for name, tensor in original.items())
    assert (done := int(state["optimiser/0"])) > 0

    shutil.copy(models["zhang"] / "centroid.safetensors", start)
    status, _, err = cli(*run, f"--steps={done + 1}")
    assert status == 0
    assert f"resuming at step {done}\n" in err
    assert "kept from the starting model: " in err
    assert "already trained" in cli(*run, f"--steps={done + 1}")[2]
    assert cli(*run, f"--steps={done + 50}")[0] == 2


def test_a_run_killed_after_averaging_resumes_from_the_trained_weights(models, tmp_path, cli, monkeypatch):
    given = []

    def halve(network, start, score):
        given.append(network.get_weights())
        network.set_weights([weights / 2 for weights in given[-1]])
        return 0.5

    def stop(*_):
        raise Stopped

    monkeypatch.setattr("fcn_text.training.averaging.average", halve)
    monkeypatch.setattr("fcn_text.training.run.publish", stop)
    folders = [f"--data={labelled(tmp_path / 'data', 2)}", f"--output={tmp_path}/out", f"--init={models['zhang']}"]
    for _ in range(2):
        with pytest.raises(Stopped):
            cli("train", *folders, *QUICK, "--steps=1")
    np.testing.assert_equal(*given)


def test_a_checkpoint_of_the_first_release_resumes(tmp_path, cli, state_at_start, monkeypatch):
    """That release wrote `first_release` with these flags and --steps=1000, and was killed after step 20."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fcn_text.training.publish._CALIBRATION_CROPS", 8)
    labelled(tmp_path / "pictures", 4)
    run = ["train", "--data=pictures", "--level=line", "--output=narrow", "--width=0.03", "--crop=64", "--batch=2"]
    folder = shutil.copytree(ROOT / "tests/first_release/run", tmp_path / "narrow/run")
    assert_restored(state_at_start(*run), folder / "checkpoint.safetensors")
    status, _, err = cli(*run, "--steps=21")
    assert status == 0, err
    assert "resuming at step 20\n" in err
    assert manifest.load("narrow").networks["fast"].architecture == "fast"
    assert Detector("narrow").detect(Image.new("RGB", (64, 64), "white")).quads.shape == (0, 4, 2)


def test_a_run_from_before_the_loss_flag_keeps_the_loss_of_its_optimiser(tmp_path):
    stored = json.loads((ROOT / "tests/first_release/run/run.json").read_text())
    stored["recipe"]["optimiser"] = "sgd"
    shutil.copytree(ROOT / "tests/first_release/run", tmp_path / "run")
    (tmp_path / "run/run.json").write_text(json.dumps(stored))
    for _ in range(2):
        space = Workspace(Recipe(**stored["recipe"] | {"output": str(tmp_path)}), "")
        assert (space.resumed, space.settled) == ("fast", {"rehearsal": 0, "loss": "summed", "targets": "weighted"})
        space.record(architecture="fast")


def test_a_run_is_seeded(data, tmp_path, cli):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert (
            cli("train", f"--data={data}", f"--output={tmp_path / name}", *QUICK, "--steps=2", f"--seed={seed}")[0] == 0
        )
    a, b, c = ((tmp_path / name / "centroid.safetensors").read_bytes() for name in "abc")
    assert a == b != c


def test_faults_are_reported_before_anything_is_written(data, tmp_path, cli):
    (tmp_path / "notes.txt").write_text("mine")
    assert "already holds other files" in cli("train", f"--data={data}", f"--output={tmp_path}", *QUICK)[2]
    new = f"--output={tmp_path}/new"
    assert "add --level" in cli("train", f"--data={data}", new)[2]
    assert "in both --data and --validation" in cli("train", f"--data={data}", f"--validation={data}", new, *QUICK)[2]
    assert "rrc.cvc.uab.es" in cli("train", "--public=icdar2015", f"--public_root={tmp_path}", new)[2]
    assert "which way is up" in cli("train", f"--data={data}", new, *TINY, "--network=upright")[2]
    assert "needs a model to label" in cli("train", "--synthetic=1", f"--unlabelled={data}", new, *QUICK)[2]
    assert "pip install" in command("train", f"--data={data}", new, *QUICK, bare=True).stderr
    assert [one.name for one in tmp_path.iterdir()] == ["notes.txt"]


def test_a_damaged_picture_is_named_in_one_line(tmp_path, cli):
    picture = labelled(tmp_path / "data", 4) / "2.png"
    picture.write_bytes(picture.read_bytes()[:600])
    (tmp_path / "data/2.json").write_text('{"shapes": []}')
    status, _, err = cli("train", f"--data={tmp_path}/data", f"--output={tmp_path}/out", *TINY)
    assert status == 1
    assert err.splitlines()[-1].startswith(f"fcn-text: {picture}: damaged picture")


def test_training_the_centroid_network_on_from_a_text_block_model_makes_zhang(data, models, tmp_path, cli):
    start = models["supervised"]
    assert cli("train", f"--data={data}", f"--output={tmp_path}", f"--init={start}", *QUICK, "--steps=2")[0] == 0
    assert manifest.load(tmp_path).pipeline == "zhang"
    assert (tmp_path / "text-block.safetensors").read_bytes() == (start / "text-block.safetensors").read_bytes()
    assert Detector(tmp_path).detect(Image.new("RGB", (64, 64), "white")).quads.shape == (0, 4, 2)


def _replicas(network, data, output, devices=1, **environment):
    """Starts `replicas.py`, which trains and prints each replica's weights and its first batch as hashes."""
    line = [sys.executable, "-m", "tests.training.replicas", network, str(devices), str(data), str(output)]
    return subprocess.Popen(line, cwd=ROOT, env=os.environ | environment, stdout=subprocess.PIPE)


def _report(process):
    try:
        return json.loads(process.communicate(timeout=400)[0])
    finally:
        process.kill()


def _cluster():
    cluster = {"worker": [f"127.0.0.1:{free_port()}" for _ in range(2)]}
    return [json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}}) for index in range(2)]


def test_two_logical_devices_end_with_equal_weights(data, tmp_path):
    report = _report(_replicas("fast", data, tmp_path, devices=2))
    assert len(report["weights"]) == 2
    assert len(set(report["weights"])) == 1
    assert manifest.load(tmp_path).pipeline == "fast"


def test_two_workers_read_different_data_and_end_with_equal_weights(data, tmp_path):
    workers = [_replicas("centroid", data, tmp_path / str(n), TF_CONFIG=config) for n, config in enumerate(_cluster())]
    try:
        chief, other = map(_report, workers)
    finally:
        workers[1].kill()
    assert chief["weights"] == other["weights"]
    assert chief["crops"] != other["crops"]
    assert (chief["steps"], other["steps"]) == (3, 3)
    assert [one.name for one in tmp_path.iterdir()] == ["0"]


def test_a_worker_exits_with_an_error_when_another_is_killed(data, tmp_path):
    line = [
        *COMMAND,
        "train",
        f"--data={data}",
        f"--output={tmp_path}",
        *QUICK,
        "--steps=99999",
        "--checkpoint_every=5",
    ]
    chief, other = (
        subprocess.Popen(line, env=os.environ | {"TF_CONFIG": config}, stderr=subprocess.PIPE, text=True)
        for config in _cluster()
    )
    try:
        while not (tmp_path / "run/checkpoint.safetensors").exists() and chief.poll() is other.poll() is None:
            time.sleep(0.05)
        chief.kill()
        err = other.communicate(timeout=200)[1]
    finally:
        chief.kill()
        other.kill()
    assert other.returncode == 1
    assert "fcn-text: another worker failed" in err
    assert "Traceback" not in err


def test_a_worker_does_not_wait_for_ever_for_another_to_start():
    code = "from fcn_text.training import devices; devices.JOIN_SECONDS = 1; devices.Devices()"
    environment = os.environ | {"TF_CONFIG": _cluster()[0]}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=200)
    assert done.returncode == 1
    assert "fails unless all start within 1 s" in done.stderr
    assert "Traceback" not in done.stderr
