import keras
import numpy as np
import pytest
import tensorflow as tf

from fcn_text import UsageError, networks
from fcn_text.networks.layers import Norm


@pytest.mark.parametrize("name", ["slim", "large", "fast"])
def test_padding_in_a_batch_changes_no_map(name):
    keras.utils.set_random_seed(0)
    alone, padded = (networks.build(name, {"width": 0.06}, padded=own) for own in (False, True))
    for path, variable in networks.variables(alone).items():
        networks.variables(padded)[path].assign(variable.numpy())
    canvas = np.random.default_rng(0).uniform(0, 255, (1, 96, 96, 3)).astype(np.float32)
    expected, got = alone(canvas[:, :32, :64]), padded([canvas, np.int32([[32, 64]])])
    shapes = {"line": (16, 32, 1), "word": (16, 32, 1), "block": (8, 16, 1), "height": (8, 16, 2), "up": (8, 16, 2)}
    for output, (height, width, channels) in shapes.items():
        assert expected[output].shape == (1, height, width, channels)
        np.testing.assert_allclose(got[output][:, :height, :width], expected[output], atol=1e-4)


@pytest.mark.parametrize("trainable", [True, False])
def test_the_fused_norm_trains_as_keras_own_does(trainable):
    rng = np.random.default_rng(0)
    batch, pull = (tf.constant(rng.normal(2, 3, (4, 32, 32, 3)), tf.float32) for _ in range(2))
    weights, outcomes = list(rng.uniform(0.5, 2, (4, 3))), []
    for kind in (Norm, keras.layers.BatchNormalization):
        layer = kind(momentum=0.9, epsilon=0.1)
        layer.build(batch.shape)
        layer.set_weights(weights)
        layer.trainable = trainable
        with tf.GradientTape() as tape:
            tape.watch(batch)
            output = layer(batch, training=True)
            loss = tf.reduce_mean(output * pull) * 100
        outcomes.append([output, *tape.gradient(loss, [batch, *layer.trainable_weights]), *layer.get_weights()])
    for fused, plain in zip(*outcomes, strict=True):
        np.testing.assert_allclose(fused, plain, rtol=1e-3, atol=1e-4)


def test_a_mistyped_network_is_named():
    with pytest.raises(UsageError, match="did you mean large"):
        networks.choose("lage", None)


def test_compact_weights_take_half_the_room_and_keep_each_channels_precision(tmp_path):
    model, loaded = (networks.build("centroid", {}) for _ in range(2))
    kernel = model.get_layer("conv3_1").kernel
    kernel.assign(kernel * np.geomspace(1e-3, 1, 256, dtype=np.float32))
    networks.save_weights(model, tmp_path / "usual")
    networks.save_weights(model, tmp_path / "compact", compact=True)
    assert (tmp_path / "compact").stat().st_size < 0.53 * (tmp_path / "usual").stat().st_size
    networks.load_weights(loaded, tmp_path / "compact")
    error = abs(loaded.get_layer("conv3_1").kernel.numpy() - kernel.numpy()).max((0, 1, 2))
    assert (error < abs(kernel.numpy()).max((0, 1, 2)) / 250).all()
