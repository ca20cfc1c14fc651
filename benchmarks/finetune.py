"""Fine-tunes a model with the documented command: what it learns, and what it keeps.

--task=dark or red teaches a rule that contradicts the model, on rendered pictures. The name of one of `kinds`, with
--fonts, teaches that kind. Any other --task is a folder of lines: some of its pictures are trained on, and others
scored. Flags after `--` go to `fcn-text train`.
"""

import random
import sys
import tempfile
from pathlib import Path
from typing import Any

from absl import app, flags

from benchmarks import kinds, measure
from fcn_text import Detector, images
from fcn_text.data import public
from fcn_text.data.formats import Labelled, read_folder, writers
from fcn_text.data.labels import Shape, shapes_of
from fcn_text.data.synthetic import clutter, scripts
from fcn_text.data.synthetic.fonts import Fonts
from fcn_text.data.synthetic.typeset import Style, typeset
from fcn_text.evaluation import protocols, scores

TASKS = flags.DEFINE_list("task", ["dark"], "each is dark, red, a kind such as label_gap, or a labelled folder")
SCORED = flags.DEFINE_string("scored", None, "the labelled folder to score on; by default, others of the task's own")
SPLIT = flags.DEFINE_enum("split", "test", ("test", "validation"), "where to measure what is kept; tune on validation")
MOST = flags.DEFINE_integer("most", None, "score at most this many pictures of each set")
OUTPUT = flags.DEFINE_string("output", None, "a folder to keep the pictures and the model in; a run there resumes")

_PICTURES = 48
# The ink that counts, the inks that do not, and the darkest that the background gets.
_RULES = {
    "red": ((200, 20, 20), ((10, 10, 10), (20, 40, 190), (10, 110, 40)), 170),
    "dark": ((15, 15, 15), ((250, 250, 250), (255, 240, 160), (200, 235, 255)), 85),
}
_KEPT = ("msra-td500", "sroie", "icdar2013")


def _label(path: Path, shapes: list[Shape]) -> None:
    picture = images.read(path)
    path.with_suffix(".json").write_text(writers.labelme(shapes, path.name, picture.width, picture.height))


def _render(folder: Path, rule: str) -> list[Labelled]:
    wanted, others, darkest = _RULES[rule]
    rng, fonts = random.Random(folder.name), Fonts()
    for number in range(_PICTURES):
        canvas, counted = clutter.clouds(rng, 640, 480), []
        canvas.pixels[:] = canvas.pixels // 3 + darkest
        for baseline in range(70, 470, 75):
            script, font = fonts.choose(rng, "latin")
            if line := typeset(scripts.phrase(rng, script, 3), Style(script, font, rng.uniform(22, 44)), 420):
                ink = wanted if rng.random() < 0.4 else rng.choice(others)
                canvas.write(line, rng.uniform(5, 190), baseline, ink)
                counted += canvas.shapes["line"][-1:] if ink == wanted else []
        (path := folder / f"{number}.png").write_bytes(images.encode(canvas.pixels, ".png"))
        _label(path, counted)
    return read_folder(folder).pictures


def _lay_out(task: str, known: Path, new: Path) -> list[Labelled]:
    """Fills `known` with the pictures to train on, and returns those to score."""
    if task in _RULES:
        _render(known, task)
        return _render(new, task)
    if kind := next((one for one in kinds.LATIN + kinds.CJK if one.__name__ == task), None):
        for number in range(2 * _PICTURES):
            sheet = kinds.drawn(kind, 1000 + number)
            sheet.image.save(path := (known, new)[number % 2] / f"{number}.png")
            _label(path, sheet.labels)
        return read_folder(new).pictures
    pictures = read_folder(Path(task)).pictures
    random.Random(0).shuffle(pictures)
    for picture in pictures[:_PICTURES]:
        _label(picture.path.copy_into(known), picture.shapes)
    return read_folder(Path(SCORED.value)).pictures if SCORED.value else pictures[_PICTURES:]


def _f(model: str, pictures: list[Labelled], level: Any) -> float:
    chosen = pictures[: MOST.value]
    found = Detector(model, level=level).detect_many(picture.path for picture in chosen)
    pairs = zip(chosen, found, strict=True)
    return scores.total([protocols.match(picture.shapes, shapes_of(own), "iou") for picture, own in pairs]).f


def _kept(model: str) -> list[float]:
    """F on each of `_KEPT`."""
    figures = []
    for name in _KEPT:
        root = measure.folder(name).parent.parent
        folder = public.read_public(name, root, "test") if SPLIT.value == "test" else public.parts(name, root)[1]
        figures.append(_f(model, folder.pictures, public.SETS[name].level))
    return figures


def main(arguments: list[str]) -> None:
    start = measure.MODEL.value
    measure.header("taught", "its F before", "after", *(f"{name} {public.SETS[name].level}s" for name in _KEPT), "s")
    measure.row("nothing", "", "", *_kept(start), "")
    for task in TASKS.value:
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(OUTPUT.value or scratch, Path(task).name)
            known, new, tuned = (root / name for name in ("known", "new", "tuned"))
            for folder in (known, new):
                folder.mkdir(parents=True, exist_ok=True)
            scored = _lay_out(task, known, new)
            train = [sys.executable, "-m", "fcn_text", "train", f"--data={known}", "--level=line", "--steps=300"]
            seconds = measure.spawned([*train, f"--init={start}", f"--output={tuned}", *arguments[1:]])[1]
            before, after = (_f(model, scored, "line") for model in (start, str(tuned)))
            measure.row(task, before, after, *_kept(str(tuned)), round(seconds))


if __name__ == "__main__":
    app.run(main)
