"""fcn-text beside PP-OCRv6 on MSRA-TD500 test, in one run: F, and time from decoded array to boxes."""

import statistics
from typing import Any

import cv2
from absl import app, flags

from benchmarks import measure, ppocr
from fcn_text import Detector
from fcn_text.data.labels import Shape, shapes_of

PLOT = flags.DEFINE_string(
    "plot", None, "also try other sizes and other kinds of picture, and draw F against time here"
)
ROUNDS = flags.DEFINE_integer("rounds", 3, "how many times the two take turns; the median time is given")


def ours(examples: measure.Examples, size: Any) -> tuple[float, float]:
    found, milliseconds = measure.timed(
        Detector(measure.MODEL.value, size=size).detect, [pixels for pixels, _ in examples]
    )
    return measure.score(examples, map(shapes_of, found)).f, milliseconds


def theirs(examples: measure.Examples, side: int) -> tuple[float, float]:
    detect = ppocr.detector()
    swapped = [cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) for pixels, _ in examples]
    found, milliseconds = measure.timed(lambda pixels: detect(pixels, side), swapped)
    return measure.score(examples, ([Shape(quad) for quad in quads] for quads, _ in found)).f, milliseconds


def _plot(photos: measure.Examples, default: tuple[float, float]) -> None:
    import matplotlib.pyplot as plt

    axes = plt.subplots(figsize=(6.4, 4), layout="constrained")[1]
    for name, run in (("fcn-text", ours), ("PP-OCRv6 small, OpenVINO", theirs)):
        points = {side: run(photos, side)[::-1] for side in (384, 512, 640, 800, 960, 1280)}
        axes.plot(*zip(*points.values(), strict=True), "o-", label=name)
        for side, point in points.items():
            axes.annotate(str(side), point, xytext=(4, -11), textcoords="offset points", fontsize=8)
    axes.plot(*default[::-1], "*", color="C0", markersize=14, label="fcn-text, default")
    axes.set(xlabel="milliseconds a picture", ylabel="F (iou)", title="MSRA-TD500 test, by longer side", xlim=0)
    axes.legend(loc="lower right")
    axes.grid(alpha=0.3)
    plt.savefig(str(PLOT.value), dpi=100)


def main(_: list[str]) -> None:
    photos = measure.decoded("msra-td500")
    turns = [(ours(photos, "auto"), theirs(photos, ppocr.BEST_SIDE)) for _ in range(ROUNDS.value)]
    own, peer = ((side[0][0], statistics.median(time for _, time in side)) for side in zip(*turns, strict=True))
    measure.header("MSRA-TD500 test", "F (iou)", "ms a picture", "speed")
    measure.row("fcn-text, default", own[0], f"{own[1]:.1f}", f"{peer[1] / own[1]:.2f}x")
    measure.row(f"PP-OCRv6 small, OpenVINO, {ppocr.BEST_SIDE}", peer[0], f"{peer[1]:.1f}", "1x")
    if not PLOT.value:
        return
    _plot(photos, own)
    del photos
    measure.header("lines in", "fcn-text F", "ms", "PP-OCRv6 F", "ms", "at its best longer side")
    for name in ("sroie", *measure.RENDERED_SIZES):
        examples = measure.decoded(name) if name == "sroie" else measure.rendered(name)
        own = ours(examples, "auto")
        peer, side = max((theirs(examples, side), side) for side in (960, 1280, 1920))
        measure.row(name, own[0], f"{own[1]:.0f}", peer[0], f"{peer[1]:.0f}", side)


if __name__ == "__main__":
    app.run(main)
