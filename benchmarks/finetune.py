"""Teaches `fast` a rule that it does not know, that only red text counts, from forty LabelMe pictures."""

import json
import random
import sys
import tempfile
from pathlib import Path

from absl import app

from benchmarks import measure
from fcn_text import images
from fcn_text.data.formats import writers
from fcn_text.data.synthetic import clutter, scripts
from fcn_text.data.synthetic.fonts import Fonts
from fcn_text.data.synthetic.typeset import Style, typeset

_RED, _OTHERS = (200, 20, 20), ((10, 10, 10), (20, 40, 190), (10, 110, 40))


def _write(folder: Path, count: int, fonts: Fonts) -> Path:
    folder.mkdir()
    rng = random.Random(folder.name)
    for number in range(count):
        canvas, red = clutter.clouds(rng, 640, 480), []
        canvas.pixels[:] = canvas.pixels // 3 + 170
        for baseline in range(70, 470, 75):
            script, font = fonts.choose(rng, "latin")
            if line := typeset(scripts.phrase(rng, script, 3), Style(script, font, rng.uniform(22, 44)), 420):
                ink = _RED if rng.random() < 0.4 else rng.choice(_OTHERS)
                canvas.write(line, rng.uniform(5, 190), baseline, ink)
                red += canvas.shapes["line"][-1:] if ink == _RED else []
        (folder / f"{number}.png").write_bytes(images.encode(canvas.pixels, ".png"))
        (folder / f"{number}.json").write_text(writers.labelme(red, f"{number}.png", 640, 480))
    return folder


def main(_: object) -> None:
    command, fonts = (sys.executable, "-m", "fcn_text"), Fonts()
    with tempfile.TemporaryDirectory() as scratch:
        known, new = (_write(Path(scratch, name), 40, fonts) for name in ("known", "new"))
        flags = [
            f"--data={known}",
            "--level=line",
            f"--init={measure.MODEL.value}",
            "--steps=300",
            f"--output={scratch}/red",
        ]
        _, seconds, megabytes = measure.spawned([*command, "train", *flags])
        measure.header("F on new pictures before", "after", "seconds", "MB")
        printed = (
            measure.spawned([*command, "evaluate", new, f"--model={model}", "--json"])[0]
            for model in (measure.MODEL.value, f"{scratch}/red")
        )
        measure.row(*(json.loads(one)["f"] for one in printed), round(seconds), round(megabytes))


if __name__ == "__main__":
    app.run(main)
