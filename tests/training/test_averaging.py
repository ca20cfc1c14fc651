import keras
import pytest

from fcn_text.training.averaging import average


def network(weight):
    dense = keras.layers.Dense(1, use_bias=False, kernel_initializer=keras.initializers.Constant(weight), name="dense")
    return keras.Sequential([keras.Input((1,)), dense])


@pytest.mark.parametrize(("needed", "share"), [(2.1, 0.4), (2.55, 0.55), (2.7, 0.7), (3, 1)])
def test_the_weights_go_back_as_far_as_the_gain_allows(needed, share):
    trained = network(3)

    def score():
        return min((trained.get_weights()[0].item() - 2) / (needed - 2), 1)

    assert average(trained, network(2), score) == share
    assert trained.get_weights()[0].item() == pytest.approx(2 + share)
