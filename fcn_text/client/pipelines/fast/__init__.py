"""The `fast` pipeline: a list of passes, each at the scale that some of the text needs, and one suppression."""

from fcn_text.client.pipelines.base import Candidates, Cover, Request, Run
from fcn_text.client.pipelines.fast import passes, suppression
from fcn_text.client.pipelines.fast.orientation import oriented
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.images import Picture


def detect(picture: Picture, run: Run, parameters: Parameters, request: Request) -> Candidates:
    done = passes.search(picture, run, parameters, request)
    request.show("block", done[0].block)
    request.show("first pass", done[0].boxes[request.level].quads)
    found = {level: oriented(suppression.merged(done, level, parameters)) for level in request.levels}
    lines = found[request.level]
    covers = [Cover(one.block > parameters.cover_threshold, one.span) for one in done]
    words = found["word"] if request.words else None
    return Candidates(lines.quads, lines.scores, lines.direction, covers, lines.outlines, words)
