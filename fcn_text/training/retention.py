"""How much of its starting model's behaviour a trained model has left, measured with no labels."""

import random

from fcn_text.client.detector import detect_with
from fcn_text.client.pipelines.base import Run
from fcn_text.data import synthetic
from fcn_text.data.labels import shapes_of
from fcn_text.evaluation import protocols, scores
from fcn_text.manifest import Manifest

_SCENES = 24


def kept(start: Manifest, before: Run, model: Manifest, after: Run, fonts: synthetic.Fonts) -> dict[str, float]:
    """For each of the start's levels, F of the model's boxes against the start's, on scenes that no run trains on."""
    rng = random.Random("retention")
    pictures = [synthetic.render(rng, fonts, synthetic.choose_kind(rng)).pixels for _ in range(_SCENES)]
    agreement = dict.fromkeys(start.levels, 0.0)
    for level in set(start.levels) & set(model.levels):
        old = (shapes_of(detect_with(before, start, picture, level=level)) for picture in pictures)
        new = (shapes_of(detect_with(after, model, picture, level=level)) for picture in pictures)
        # Each scene counts alike: one dense page has more boxes than all the signs together.
        pairs = [(theirs, ours) for theirs, ours in zip(old, new, strict=True) if theirs or ours]
        each = [scores.total([protocols.match(theirs, ours, "iou")]).f for theirs, ours in pairs]
        agreement[level] = sum(each) / len(each) if each else 1.0
    return agreement
