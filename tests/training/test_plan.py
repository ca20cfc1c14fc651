import dataclasses
import random

import numpy as np
import pytest
from absl import flags

from fcn_text import UsageError, geometry, manifest
from fcn_text.cli import train
from fcn_text.data import public, synthetic
from fcn_text.data.labels import Scene, Shape
from fcn_text.training import plan, sources, targets
from fcn_text.training.recipe import Recipe
from tests.machine import ROOT
from tests.training.test_run import labelled


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("public")
    for number, name in enumerate([*public.SETS, "unlabelled"]):
        (root / name).mkdir()
        labelled(root / name / "train", 2, number)
    return root


def planned(root, resumed=None, **told):
    recipe = Recipe("out", (str(root / "sroie/train"),), **{"level": "line"} | told)
    return plan.make(recipe, sources.gather(recipe), resumed)


@pytest.mark.parametrize("file", sorted((ROOT / "training").glob("*.flags")), ids=lambda path: path.stem)
def test_each_flag_file_makes_a_plan_and_only_the_published_ones_have_plain_targets(file, root, models):
    values = flags.FlagValues()
    train.define(values)
    values(["train", f"--flagfile={file}", f"--public_root={root}"])
    recipe = train.recipe(values, [])
    stand_in = "fast" if recipe.network in ("fast", "large", "upright") else str(models["supervised"])
    recipe = dataclasses.replace(
        recipe,
        init=stand_in if recipe.init.startswith("runs/") else recipe.init,
        teacher=recipe.teacher and stand_in,
        unlabelled=recipe.unlabelled and (str(root / "unlabelled"),),
    )
    made = plan.make(recipe, sources.gather(recipe))
    published = "published schedule" in file.read_text()
    assert ({loss for loss, _ in made.task.losses.values()} == {"summed_cross_entropy"}) == published
    assert (recipe.targets == "plain") == published
    assert (made.task.targets is targets.plain_block) == (published and made.key == "text-block")
    assert not made.rehearsal


def test_a_kind_of_synthetic_scene_can_be_given_another_share():
    kinds = sources.gather(Recipe("out", synthetic=1, kind=("seals:1000000",))).kinds
    assert kinds == synthetic.KINDS | {"seals": 1e6}
    assert {synthetic.choose_kind(random.Random(seed), kinds) for seed in range(20)} == {"seals"}
    with pytest.raises(UsageError, match="did you mean seals"):
        sources.gather(Recipe("out", synthetic=1, kind=("seal:2",)))


def test_the_optimiser_does_not_choose_the_loss(root):
    assert planned(root, optimiser="sgd").task.losses == planned(root).task.losses


def test_fine_tuning_keeps_the_level_that_was_not_labelled(root):
    assert planned(root, level="word").model.levels == ["word", "line"]
    assert planned(root, level="word", rehearsal=0).model.levels == ["word"]


def test_the_large_network_is_stored_as_fast_and_starts_only_from_its_like(root):
    assert {key: one.architecture for key, one in planned(root, network="large").model.networks.items()} == {
        "fast": "large",
        "upright": "upright",
    }
    with pytest.raises(UsageError, match="is a slim network"):
        planned(root, network="large", init="fast")
    with pytest.raises(UsageError, match="nothing that a centroid network"):
        planned(root, network="centroid", init="fast")


def test_a_run_that_began_from_an_earlier_shipped_model_keeps_its_architecture(root):
    made = planned(root, "fast", rehearsal=0)
    assert (made.network.architecture, made.pretrained, made.start) == ("fast", True, None)


@pytest.mark.parametrize(("shrink", "rows"), [(0.3, 8), (0.1, 16)])
def test_kernels_shrink_as_the_models_own_do(root, tmp_path, shrink, rows):
    shipped = manifest.load("fast")
    dataclasses.replace(shipped, parameters=shipped.parameters | {"shrink": shrink}, folder=tmp_path).save()
    scene = Scene(np.zeros((128, 256, 3), np.uint8), {"line": [Shape(geometry.box_quad(40, 40, 200, 80))]})
    for told in ({"init": str(tmp_path)}, {"init": "random", "teacher": str(tmp_path)}):
        assert planned(root, **told).task.targets(scene)["line"][:, 60, 0].sum() == pytest.approx(rows, abs=0.6)


def test_pictures_with_labels_are_not_given_to_the_teacher(root):
    recipe = Recipe("out", (str(root / "sroie/train"),), "line", unlabelled=(str(root),))
    ((folder, share),) = sources.gather(recipe).unlabelled
    assert len(folder.pictures) == 2 * len(public.SETS)
    assert share == pytest.approx(0.1)
