"""Renders pictures of made-up text, each with an ICDAR label file, for `train` or `evaluate`.

usage:   fcn-text synth --output=FOLDER --count=N [flags]
example: fcn-text synth --output=rendered --count=20 --kind=page --kind=screen
"""

import random
from pathlib import Path

from absl import flags
from tqdm import trange

from fcn_text import files, images
from fcn_text.data import formats, records, synthetic
from fcn_text.data.formats import writers
from fcn_text.data.synthetic import augment
from fcn_text.errors import UsageError


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("output", None, "a new or empty folder", values)
    flags.DEFINE_integer("count", 100, "how many pictures", 1, flag_values=values)
    flags.DEFINE_enum("level", "line", ("line", "word", "character"), "what one box holds", values)
    flags.DEFINE_multi_enum("kind", [], list(synthetic.KINDS), "by default, training's mix of all", values)
    flags.DEFINE_integer("width", 960, "of each picture", 256, 8192, values)
    flags.DEFINE_integer("height", 720, "of each picture", 256, 8192, values)
    flags.DEFINE_multi_string("fonts", [], "a folder of fonts; by default, the system's", values)
    flags.DEFINE_bool("held_out", False, "use the system's fonts that training never sees", values)
    flags.DEFINE_string("backgrounds", None, "a labelled folder of photos; their own text becomes don't-care", values)
    flags.DEFINE_float("damage", 0.25, "the probability of each of shadow, blur, noise and JPEG blocks", 0, 1, values)
    flags.DEFINE_integer("seed", 0, "the same seed and fonts give the same pictures", flag_values=values)


def run(values: flags.FlagValues, arguments: list[str]) -> int:
    if arguments or not values.output:
        raise UsageError("synth needs --output=FOLDER, and takes only flags; see fcn-text synth --help")
    output = Path(values.output)
    if output.exists() and any(output.iterdir()):
        raise UsageError(f"{output} is not empty; choose a new --output")
    photos = formats.read_folder(Path(values.backgrounds)).pictures if values.backgrounds else []
    fonts, rng = synthetic.Fonts(values.fonts, values.held_out), random.Random(values.seed)
    for number in trange(values.count, unit="picture", disable=None):
        kind = rng.choice(values.kind) if values.kind else synthetic.choose_kind(rng)
        photo = (
            records.decode(records.encode(rng.choice(photos), "line"))
            if photos and kind in synthetic.ON_PHOTOS
            else None
        )
        scene = synthetic.render(rng, fonts, kind, photo, (values.width, values.height))
        name = f"{number:06}-{kind}"
        files.write(output / f"gt_{name}.txt", writers.icdar(scene.shapes[values.level]))
        files.write(output / f"{name}.png", images.encode(augment.degrade(rng, scene.pixels, values.damage), ".png"))
    return 0
