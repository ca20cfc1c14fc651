import keras
import numpy as np
import pytest

from fcn_text import geometry, networks
from fcn_text.data.labels import Scene, Shape
from fcn_text.training import fit, plan, targets
from fcn_text.training.recipe import Recipe
from fcn_text.training.sources import Sources

NARROW = {"width": 0.06}
IMAGE = np.random.default_rng(0).integers(0, 256, (1, 64, 64, 3), np.uint8)


def compiled(taught_by=None, precision="float32", **told):
    recipe = Recipe("out", synthetic=1, deep_supervision=False, **told)
    made = plan.make(recipe, Sources([], [], [], [], ["line"], {}))
    keras.utils.set_random_seed(0)
    return fit.compiled(networks.build(made.network.architecture, NARROW, precision), made, taught_by, precision)


def pull_on_a_teachers_text(**told):
    """How the loss would raise each `line` and `word` logit of an undecided student, whose teacher sees all as text."""
    teacher = networks.build("slim", NARROW)
    for name in ("line", "word", "block"):
        bias = teacher.get_layer(f"{name}_head").bias
        bias.assign(bias + 30)
    student = compiled(teacher, **told)
    labels = targets.fast(Scene(IMAGE[0], {"line": [Shape(geometry.box_quad(8, 8, 56, 28))]}))
    labels = {name: one[None] for name, one in labels.items()}
    maps = {name: np.zeros_like(one) for name, one in student(IMAGE).items()}

    def loss(level, row, logit):
        moved = {name: one.copy() for name, one in maps.items()}
        for name in (level, f"taught_{level}"):
            moved[name][0, row, 12:20] = logit
        return float(student.compute_loss(IMAGE, labels, moved))

    return lambda level, row: loss(level, row, -0.1) - loss(level, row, 0.1)


def test_in_rehearsal_the_labels_win_and_the_start_teaches_only_what_they_leave_open():
    pull, unaided = pull_on_a_teachers_text(init="fast"), 26
    assert pull("word", 9) > 0  # Within the line, whose words are not labelled.
    assert pull("line", unaided) < 0
    assert pull("word", unaided) < 0
    # A teacher that is distilled has its say on the background too.
    assert pull_on_a_teachers_text(teacher="fast")("word", unaided) > 0.6 * pull("word", unaided) + 1e-4


def step(model):
    target = np.ones((1, 64, 64, 2), np.float16)
    model.train_on_batch(IMAGE, {"centroid": target})


def test_float16_scales_its_loss_and_the_scale_is_in_the_checkpoint(tmp_path):
    told = {"network": "centroid", "init": "random"}
    first, second = (compiled(precision="mixed_float16", **told) for _ in range(2))
    first.optimizer.dynamic_scale.assign(2.0**40)  # So that the gradients overflow, and the scale must fall.
    step(first)
    fit.save_checkpoint(first, tmp_path / "half")
    fit.load_checkpoint(second, tmp_path / "half")
    assert float(second.optimizer.scale_loss(1.0)) == 2.0**39
    # A run may move between devices.
    fit.load_checkpoint(full := compiled(**told), tmp_path / "half")
    fit.save_checkpoint(full, tmp_path / "full")
    fit.load_checkpoint(second, tmp_path / "full")


def test_the_trunk_may_learn_more_slowly_than_the_rest():
    model = compiled(network="centroid", init="random", trunk_rate=0.25, learning_rate=0.01, steps=1, weight_decay=0)
    model.get_layer("side1_head").kernel.assign(np.ones((1, 1, 4, 1)))
    biases = [model.get_layer(name).bias for name in ("conv1_1", "centroid_head")]
    step(model)
    # Adam's first step is as long as its rate.
    assert [abs(bias.numpy()).max() for bias in biases] == pytest.approx([0.0025, 0.01], rel=0.01)
    assert fit.steps_done(model) == 1
