"""The step back, for text so large that the network sees only pieces of it."""

import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines.fast.kernels import Boxes
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.client.pipelines.fast.view import View, Viewer

_LEAST_CELLS = 100


def refine(viewer: Viewer, first: View, boxes: Boxes, parameters: Parameters) -> Boxes:
    """The boxes so far, with the pieces of any very large text replaced by a box from farther away."""
    if np.count_nonzero((first.block > 0.3) & (first.log_heights > np.log(parameters.large_height))) < _LEAST_CELLS:
        return boxes
    far = viewer.see(viewer.whole, first.scale * parameters.back_zoom).boxes
    far = far[(far.heights * first.scale > parameters.large_height) & (far.scores >= parameters.trusted_score)]
    piece = boxes.heights * first.scale > parameters.large_height / 2
    # From afar, a block of ordinary lines can pass for one large line.
    ordinary = boxes[~piece & (boxes.scores >= parameters.trusted_score)]
    far = far[geometry.covered(far.quads, ordinary.quads) < 0.3]
    return Boxes.joined([boxes[~piece | (geometry.covered(boxes.quads, far.quads) <= 0.3)], far])
