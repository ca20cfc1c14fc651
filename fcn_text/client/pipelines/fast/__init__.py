"""The `fast` pipeline: a list of passes, each at the scale that some of the text needs, and one suppression."""

import numpy as np

from fcn_text.client.pipelines import upright
from fcn_text.client.pipelines.base import Candidates, Request, Run
from fcn_text.client.pipelines.fast import passes, suppression
from fcn_text.client.pipelines.fast.covers import covers
from fcn_text.client.pipelines.fast.orientation import oriented
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.geometry import Array
from fcn_text.images import Picture


def detect(picture: Picture, run: Run, parameters: Parameters, request: Request) -> Candidates:
    done = passes.search(picture, run, parameters, request)
    request.show("block", done[0].block)
    request.show("first pass", done[0].boxes[request.level].quads)

    def judge(outlines: list[Array]) -> Array:
        if "upright" not in request.networks:
            return np.zeros((len(outlines), 2))
        pixels = picture.pixels(max(one.scale for one in done))
        return upright.ups(pixels, [one * (pixels.shape[1] / picture.width) for one in outlines], run)

    found = {level: oriented(suppression.merged(done, level, parameters), judge) for level in request.levels}
    lines, words = found[request.level], found["word"] if request.words else None
    return Candidates(lines.quads, lines.scores, lines.direction, covers(done, parameters), lines.outlines, words)
