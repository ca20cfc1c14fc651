"""What the server is made to run, and exports from the first release.

`export.tar.xz` is what `fcn-text export` wrote at 09b9b1b, for a `fast` model of width 0.04 whose weights were set to
fire on dark pixels.
"""

import shutil
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf

from fcn_text import Detector, Server, ServerError, detect_with
from fcn_text.client.backends import canvases
from fcn_text.client.backends.serving import Serving
from fcn_text.client.pipelines.base import TILE
from fcn_text.export import savedmodel, versions
from tests import pictures
from tests.machine import ROOT
from tests.serving.process import BATCHING, ModelServer

GATE = np.asarray(pictures.written((400, 200), [(20, 60, "Gate 42", 40)])[0])
# A long screenshot and a wide strip, which padded to each other would take 16 megapixels each, and everyday sizes.
SHAPES = [(4096, 64), (64, 4096), (512, 672), (800, 448), (96, 160), (608, 608), (32, 32)]


@pytest.fixture(scope="module")
def bases(exports, tmp_path_factory):
    """The base folders of the old export, and of a new one with a network that is quick to warm up."""
    root = tmp_path_factory.mktemp("bases")
    with tarfile.open(ROOT / "tests/first_release/export.tar.xz") as archive:
        archive.extractall(root)
    return {"released": root / "released", "supervised": exports["supervised"]}


def publish_copy(base, to):
    """Another version, with no warm-up to wait for."""
    versions.publish(to, lambda folder: shutil.copytree(base / "1", folder, ignore=shutil.ignore_patterns("*warmup*")))


@pytest.fixture(scope="module")
def server(bases, tmp_path_factory):
    """With the shipped batching, but a longer wait, so that calls surely meet in a batch."""
    folder = tmp_path_factory.mktemp("server")
    (folder / "patient").write_text(BATCHING.read_text().replace("value: 2000", "value: 50000"))
    publish_copy(bases["supervised"], folder / "labelled")
    publish_copy(bases["released"], folder / "rolled")
    labels = (ROOT / "serving/config/labelled.config").read_text().partition('"tensorflow"')[2].rsplit("}", 2)[0]
    models = dict.fromkeys([*bases.values(), folder / "rolled"], "") | {folder / "labelled": labels}
    with ModelServer(folder, models, batching=folder / "patient", warm_up=True) as running:
        running.folder = folder
        yield running


def maps_of(backend, batch):
    return backend.acquire(lambda model, run: run(next(iter(model.networks)), batch), alone=False)[0]


def flood(server, name):
    """Sends every shape three times at once, and returns the batches that the server ran for them."""
    before, backend = len(server.batches()), Serving(name, Server(server.address))
    with ThreadPoolExecutor(3 * len(SHAPES)) as pool:
        results = list(pool.map(lambda shape: maps_of(backend, np.zeros((1, *shape, 3), np.uint8)), SHAPES * 3))
    step = {"released": 4, "supervised": 1}[name]
    assert [tuple(step * side for side in maps["block"].shape[1:3]) for maps in results] == SHAPES * 3
    ran = server.batches()[before:]
    assert any(count > 1 for _, count, _, _ in ran)
    return ran


def test_the_server_runs_only_what_it_warmed_up(server):
    warmed = {one for one in server.batches(warming=True) if not one[0].endswith("_padded")}
    assert set(flood(server, "supervised")) <= warmed
    assert {one[1:] for one in warmed} == {(n, *size) for n in canvases.BATCH_SIZES for size in canvases.PICTURES}


def test_a_batchs_pixels_are_bounded_for_an_old_export_too(server):
    assert max(count * height * width for _, count, height, width in flood(server, "released")) <= 4 * TILE**2


@pytest.mark.parametrize("name", ["released", "supervised"])
def test_a_canvas_changes_no_map(name, bases, server):
    batch = np.random.default_rng(0).integers(0, 256, (6, 96, 160, 3), np.uint8)  # More than the server's batch.
    alone = tf.saved_model.load(str(bases[name] / "1")).signatures["serve"](image=batch)
    served = maps_of(Serving(name, Server(server.address)), batch)
    assert served.keys() == alone.keys()
    for key, one in served.items():
        np.testing.assert_allclose(one, alone[key], atol=1e-4)


def test_an_export_from_the_first_release_gives_boxes(server):
    (quad,) = Detector("released", server=server.address).detect(GATE).quads
    # What the first release found with this model, whose boxes are loose.
    np.testing.assert_allclose(quad.mean(0), (90, 85), atol=12)


def test_a_long_strip_is_joined_from_its_tiles(bases, server):
    strip = np.tile(GATE[40:136], (1, 6, 1))
    saved = tf.saved_model.load(str(bases["released"] / "1"))

    def run(network, batch):
        return {key: one.numpy() for key, one in saved.signatures[network](image=batch).items()}

    whole = detect_with(run, bases["released"] / "1" / savedmodel.EXTRA, strip)
    assert len(whole) == 6
    np.testing.assert_allclose(Detector("released", server=server.address).detect(strip).quads, whole.quads, atol=0.5)


def wait_for(server, model):
    deadline = time.monotonic() + 120
    while True:
        try:
            return Detector(model, server=server.address).detect(GATE)
        except ServerError:
            assert time.monotonic() < deadline
            time.sleep(0.2)


def test_the_label_example_outlasts_later_exports(bases, server):
    for _ in range(3):
        publish_copy(bases["supervised"], server.folder / "labelled")
    assert wait_for(server, "labelled@canary").version == 2
    assert Detector("labelled@stable", server=Server(server.address, retries=0)).detect(GATE).version == 1


def test_a_running_client_follows_a_new_export_and_a_rollback_to_an_old_one(bases, server):
    detector = Detector("rolled", server=server.address)
    assert detector.detect(GATE).version == 1
    for version, name in ((2, "supervised"), (3, "released")):
        publish_copy(bases[name], server.folder / "rolled")
        wait_for(server, f"rolled@{version}")
        assert detector.detect(GATE).version == version
