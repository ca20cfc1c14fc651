"""Beyond the paper: the salient maps add candidates, and veto those that they do not bear out."""

import numpy as np

from fcn_text import resample
from fcn_text.client.pipelines import blocks
from fcn_text.client.pipelines.zhang.parameters import Parameters
from fcn_text.geometry import Array

_SAMPLES = 32, 8  # Along and across a candidate.


def revised(quads: Array, maps: list[Array], size: tuple[int, ...], parameters: Parameters) -> Array:
    """(N, 4, 2) candidates in a picture of that size, and the blocks' cores, less those with a low mean on every map.

    Blurred or tiny text has no MSERs, but it has a core. Bricks and windows have MSERs, and lie in faint blocks.
    """
    scaled = [(salient, np.divide(salient.shape[::-1], size)) for salient in maps]
    cores = [
        blocks.rectangles(salient, parameters.core_threshold, parameters.least_block / 2)[0] / scale
        for salient, scale in scaled
    ]
    quads = np.concatenate([quads, *cores])
    means = [
        max(resample.straighten(salient, quad * scale, *_SAMPLES).mean() for salient, scale in scaled) for quad in quads
    ]
    return np.asarray(quads[np.greater_equal(means, parameters.least_salience)])
