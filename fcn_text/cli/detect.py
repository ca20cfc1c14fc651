"""Finds the text in pictures, and prints a JSON line for each.

usage:   fcn-text detect IMAGE|FOLDER... [flags]
example: fcn-text detect photos --draw=drawn --crops=crops > boxes.jsonl
"""

import sys
from pathlib import Path

from absl import flags
from tqdm import tqdm

from fcn_text import ImageError
from fcn_text.cli import model_flags, outputs, places
from fcn_text.client.detections import DEFAULT_MARGIN, check_margin
from fcn_text.errors import UsageError

_PICTURES = {
    "draw": "a folder for copies with the boxes outlined",
    "crops": "a folder for each box's upright crop, numbered in reading order",
    "redact": "a folder for copies with all that may be text blacked out, and no metadata",
    "explain": "a folder for pictures of each stage",
}


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_enum("format", "jsonl", outputs.FORMATS, "how boxes are written", values)
    flags.DEFINE_string(
        "output", None, "a file for jsonl or coco, in place of stdout; a folder for icdar or labelme", values
    )
    flags.DEFINE_bool("overwrite", False, "replace icdar, coco or labelme files that exist", values)
    for name, text in _PICTURES.items():
        flags.DEFINE_string(name, None, text, values)
    flags.DEFINE_float("margin", DEFAULT_MARGIN, "around each crop, in text heights", flag_values=values)
    model_flags.define(values)


def run(values: flags.FlagValues, arguments: list[str]) -> int:
    if not arguments:
        raise UsageError("detect needs a picture or a folder; see fcn-text detect --help")
    check_margin(values.margin)
    inputs = places.expand(arguments)
    where = places.Places(arguments, inputs)
    boxes = outputs.Boxes(values.format, values.output, where, values.overwrite)
    detector = model_flags.detector(values)
    pictures = outputs.Pictures(
        {name: Path(getattr(values, name)) for name in _PICTURES if values[name].value}, where, values.margin
    )
    failures = 0
    # A bar would tangle with results that go to the same terminal.
    hidden = len(inputs) < 2 or (sys.stdout.isatty() and not values.output) or None
    with boxes.writing(), tqdm(total=len(inputs), unit="picture", disable=hidden) as bar:

        def failed(error: ImageError) -> None:
            nonlocal failures
            failures += 1
            boxes.fail(error)
            bar.write(f"fcn-text: {error}", sys.stderr)
            bar.update()

        for found in detector.detect_many(inputs, on_error=failed):
            boxes.add(found)
            pictures.add(found, detector)
            bar.update(found.page == 0)
    return int(failures > 0)
