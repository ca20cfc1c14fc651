"""What an export must compute: the float32 Keras network's maps of a sample."""

import numpy as np

from fcn_text import networks
from fcn_text.errors import ModelError
from fcn_text.geometry import Array
from fcn_text.manifest import Manifest

TOLERANCE = 2e-3  # Runtimes sum in different orders.


def sample_maps(model: Manifest, name: str) -> tuple[Array, dict[str, Array]]:
    """A (2, 32, 96, 3) uint8 batch of noise, which fits every canvas, and a network's (2, h, w, C) maps of it."""
    sample = np.random.default_rng(0).integers(0, 256, (2, 32, 96, 3), np.uint8)
    maps = networks.predictor(networks.load(model, name), model.networks[name].outputs)(sample)
    return sample, {key: np.asarray(one) for key, one in maps.items()}


def check(name: str, got: dict[str, Array], expected: dict[str, Array], tolerance: float = TOLERANCE) -> None:
    for key, value in expected.items():
        if got[key].shape != value.shape or not np.allclose(got[key], value, atol=tolerance):
            raise ModelError(f"the export's {name} gives another {key} than the model does; nothing was published")
