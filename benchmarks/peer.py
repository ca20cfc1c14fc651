"""fcn-text beside PP-OCRv6, in one run: F, and time from decoded array to boxes."""

import functools

import cv2
from absl import app, flags

from benchmarks import measure, ppocr
from fcn_text import Detector
from fcn_text.data.labels import Shape, shapes_of

SETS = flags.DEFINE_list("sets", ["msra-td500"], "public sets of lines")
SIDES = flags.DEFINE_list("sides", [str(ppocr.BEST_SIDE)], "the longer sides to try the peer at")
ROUNDS = flags.DEFINE_integer("rounds", 3, "how many times the two take turns")


def ours(examples: measure.Examples) -> tuple[float, float]:
    found, milliseconds = measure.timed(Detector(measure.MODEL.value).detect, [pixels for pixels, _ in examples])
    return measure.score(examples, map(shapes_of, found)).f, milliseconds


def theirs(examples: measure.Examples, side: int) -> tuple[float, float]:
    swapped = [cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) for pixels, _ in examples]
    found, milliseconds = measure.timed(functools.partial(ppocr.detector(), side=side), swapped)
    return measure.score(examples, ([Shape(quad) for quad in quads] for quads in found)).f, milliseconds


def main(_: list[str]) -> None:
    measure.header("test set", "fcn-text F", "ms", "PP-OCRv6 at longer side", "F", "ms", "our speed")
    for name in SETS.value:
        examples = measure.decoded(name)
        for _round in range(ROUNDS.value):
            f, time = ours(examples)
            for side in SIDES.value:
                peer_f, peer_time = theirs(examples, int(side))
                measure.row(name, f, f"{time:.1f}", side, peer_f, f"{peer_time:.1f}", f"{peer_time / time:.2f}x")


if __name__ == "__main__":
    app.run(main)
