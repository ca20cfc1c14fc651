import keras
import numpy as np
import pytest

from fcn_text import manifest, networks
from fcn_text.client.backends.litert import LiteRT
from fcn_text.export import litert
from tests import pictures


@pytest.mark.parametrize("name", ["slim", "large"])
def test_int8_gives_the_float_networks_maps_at_any_size(name, tmp_path):
    keras.utils.set_random_seed(0)
    model = networks.load(manifest.load("fast"), "fast") if name == "slim" else networks.build(name, {"width": 0.125})
    outputs = ["block", "line", "word"] + ["height", "up"] * (name == "slim")
    # No crop holds pure black or white, which must not narrow the input's range.
    crops = [np.asarray(pictures.page((256, 256), em, em)[0]) // 2 + 100 for em in (12, 20, 36)]
    (tmp_path / "fast.tflite").write_bytes(litert.convert(model, outputs, crops))
    network = manifest.Network(name, outputs, 32, {"litert": "fast.tflite"})
    backend = LiteRT(manifest.Manifest("fast", {}, ["line"], [], {"fast": network}, tmp_path), 1)
    image = np.asarray(pictures.sign()[0])[None] // 2 + 100
    got, _ = backend.acquire(lambda _, run: run("fast", image), alone=True)
    for output, expected in networks.predictor(model, outputs)(image).items():
        assert np.corrcoef(got[output].ravel(), np.ravel(expected))[0, 1] > 0.95, output
        assert np.mean(abs(got[output] - expected)) < 0.2 * np.std(expected), output
