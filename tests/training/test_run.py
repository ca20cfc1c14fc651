import json
import os
import random
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file

from fcn_text import Detector, manifest
from fcn_text.data.formats import writers
from fcn_text.data.labels import Shape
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
        image, quads = pictures.written((192, 160), rows, ground=(rng.randint(170, 255),) * 3)
        image.save(folder / f"{number}.png")
        (folder / f"{number}.json").write_text(
            writers.labelme([Shape(quad) for quad in quads], f"{number}.png", 192, 160)
        )
    return folder


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return labelled(tmp_path_factory.mktemp("data"), 32)


def test_a_tiny_network_learns_its_pictures_and_runs_in_the_base_install(data, tmp_path):
    run = ["train", f"--data={data}", f"--output={tmp_path}/mine", "--level=line", "--width=0.125", "--crop=96"]
    trained = command(*run, "--steps=500", "--learning_rate=6e-3", "--validate_every=250")
    assert trained.returncode == 0, trained.stderr
    said = [line.split()[0] for line in trained.stderr.splitlines()]
    assert set(said) == {"preparing", "validation", "step", "converting", "wrote"}
    assert "validation before" in trained.stderr
    assert "validation after" in trained.stderr
    scored = command(
        "evaluate", labelled(tmp_path / "new", 10, seed=1), f"--model={tmp_path}/mine", "--json", bare=True
    )
    assert json.loads(scored.stdout)["f"] >= 0.85
    assert manifest.load(tmp_path / "mine").levels == ["line"]
    assert sorted(one.name for one in (tmp_path / "mine/run").iterdir() if one.name != "lock") == ["logs", "run.json"]
    curves = b"".join(file.read_bytes() for file in (tmp_path / "mine/run/logs").iterdir())
    assert all(tag in curves for tag in (b"training/loss", b"validation/mean", b"validation/0"))


def test_a_killed_run_resumes_with_its_optimiser_and_is_never_overwritten(data, tmp_path, cli):
    run = ["train", f"--data={data}", f"--output={tmp_path}", *QUICK, "--checkpoint_every=20"]
    checkpoint = tmp_path / "run/checkpoint.safetensors"
    with subprocess.Popen([*COMMAND, *run, "--steps=100000"]) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.05)
        busy = cli(*run, "--steps=100000")
        process.kill()
    assert "another process is training" in busy[2]
    stored = load_file(checkpoint)
    done = int(stored["optimiser/0"][0])
    assert done > 0
    assert "holds another run (--seed was 0)" in cli(*run, "--seed=1")[2]

    status, _, err = cli(*run, f"--steps={done + 1}")
    assert status == 0
    assert f"resuming at step {done}\nstep {done + 1} of" in err
    # The schedule has all but run out, so the one step left hardly moves the checkpoint's weights.
    weights = load_file(tmp_path / "centroid.safetensors")
    np.testing.assert_allclose(weights["conv1_1/bias"], stored["conv1_1/bias"][0], atol=5e-5)
    assert "already trained" in cli(*run, f"--steps={done + 1}")[2]
    assert cli(*run, f"--steps={done + 50}")[0] == 2


def test_a_run_is_seeded(data, tmp_path, cli):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert (
            cli("train", f"--data={data}", f"--output={tmp_path / name}", *QUICK, "--steps=3", f"--seed={seed}")[0] == 0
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
    assert "pip install" in command("train", f"--data={data}", new, *QUICK, bare=True).stderr
    assert [one.name for one in tmp_path.iterdir()] == ["notes.txt"]


def test_a_damaged_picture_is_named_in_one_line(tmp_path, cli):
    picture = labelled(tmp_path / "data", 4) / "2.png"
    picture.write_bytes(picture.read_bytes()[:600])
    (tmp_path / "data/2.json").write_text('{"shapes": []}')
    status, _, err = cli("train", f"--data={tmp_path}/data", f"--output={tmp_path}/out", *TINY)
    assert status == 1
    assert err.splitlines()[-1].startswith(f"fcn-text: {picture}: damaged picture")


@pytest.fixture(scope="module")
def public_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("public")
    for number, name in enumerate(("msra-td500", "icdar2015", "icdar2013", "total-text", "sroie")):
        (root / name).mkdir()
        labelled(root / name / "train", 2, number)
    return root


@pytest.mark.parametrize("recipe", sorted((ROOT / "training").glob("*.flags")), ids=lambda path: path.stem)
def test_each_recipe_trains(recipe, public_root, tmp_path, cli):
    small = ["--init=random", "--width=0.06", "--crop=64", "--batch=2", "--steps=2"]
    status, _, err = cli(
        "train", f"--flagfile={recipe}", f"--public_root={public_root}", f"--output={tmp_path}", *small
    )
    assert status == 0, err
    (network,) = manifest.load(tmp_path).networks
    assert f"--network={network}\n" in recipe.read_text()


def test_training_the_centroid_network_on_from_a_text_block_model_makes_zhang(data, models, tmp_path, cli):
    start = models["supervised"]
    assert cli("train", f"--data={data}", f"--output={tmp_path}", f"--init={start}", *QUICK, "--steps=2")[0] == 0
    assert manifest.load(tmp_path).pipeline == "zhang"
    assert (tmp_path / "text-block.safetensors").read_bytes() == (start / "text-block.safetensors").read_bytes()
    assert Detector(tmp_path).detect(Image.new("RGB", (64, 64), "white")).quads.shape == (0, 4, 2)


def _replicas(data, output, devices=1, **environment):
    """Starts `replicas.py`, which trains and prints each replica's weights and first crops as hashes."""
    line = [sys.executable, "-m", "tests.training.replicas", str(devices), str(data), str(output)]
    return subprocess.Popen(line, cwd=ROOT, env=os.environ | environment, stdout=subprocess.PIPE)


def _report(process):
    try:
        return json.loads(process.communicate(timeout=400)[0])
    finally:
        process.kill()


def test_two_logical_devices_end_with_equal_weights(data, tmp_path):
    report = _report(_replicas(data, tmp_path, devices=2))
    assert len(report["weights"]) == 2
    assert len(set(report["weights"])) == 1
    assert manifest.load(tmp_path).pipeline == "fast"


def test_two_workers_read_different_data_and_end_with_equal_weights(data, tmp_path):
    cluster = {"worker": [f"127.0.0.1:{free_port()}" for _ in range(2)]}
    configs = [json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}}) for index in range(2)]
    workers = [_replicas(data, tmp_path / str(index), TF_CONFIG=config) for index, config in enumerate(configs)]
    try:
        chief, other = map(_report, workers)
    finally:
        workers[1].kill()
    assert chief["weights"] == other["weights"]
    assert chief["crops"] != other["crops"]
    assert (chief["steps"], other["steps"]) == (3, 3)
    assert [one.name for one in tmp_path.iterdir()] == ["0"]
