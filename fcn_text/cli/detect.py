"""Finds the text in pictures and PDFs, and prints a JSON line for each page.

usage:   fcn-text detect FILE|FOLDER... [flags]
example: fcn-text detect photos --draw=drawn --crops=crops > boxes.jsonl
"""

import sys
from pathlib import Path

from absl import flags
from tqdm import tqdm

from fcn_text import ImageError
from fcn_text.cli import model_flags, outputs, places, process
from fcn_text.cli.pictures import Pictures
from fcn_text.client import crops, redaction
from fcn_text.errors import UsageError

_PICTURES = {
    "draw": "a folder for copies with the boxes outlined",
    "crops": "a folder for each box's upright crop, numbered in reading order",
    "redact": "a folder for copies with all that may be text hidden, and no metadata",
    "explain": "a folder for pictures of each stage",
}


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_enum("format", "jsonl", outputs.FORMATS, "how boxes are written; text implies --read", values)
    flags.DEFINE_string(
        "output", None, "a file for jsonl, text or coco, in place of stdout; a folder for icdar or labelme", values
    )
    flags.DEFINE_bool("overwrite", False, "replace label files that exist, and pictures that are not ours", values)
    flags.DEFINE_bool("words", False, "also give each line's words", values)
    flags.DEFINE_bool("read", False, "also give each box's text; needs the ocr extra", values)
    flags.DEFINE_float("dpi", None, "for PDF pages; by default 200, or less past A1", flag_values=values)
    for name, text in _PICTURES.items():
        flags.DEFINE_string(name, None, text, values)
    flags.DEFINE_float("margin", crops.DEFAULT_MARGIN, "around each crop, in text heights", flag_values=values)
    flags.DEFINE_string("fill", "black", "what --redact hides with: blur, pixelate or a colour", values)
    flags.DEFINE_string("match", None, "--redact only lines in which this regular expression is found", values)
    model_flags.define(values)


def _check(values: flags.FlagValues) -> None:
    crops.check_margin(values.margin)
    for name in ("fill", "match"):
        if values[name].present and not values.redact:
            raise UsageError(f"--{name} says how to redact, so it needs --redact=FOLDER")
    if values.match is not None and not (values.read or values.format == "text"):
        raise UsageError("--match needs the text, so add --read")
    if values.words and values.format != "jsonl":
        raise UsageError(f"--format={values.format} has no place for --words; for words alone, use --level=word")


def run(values: flags.FlagValues, arguments: list[str]) -> int:
    if not arguments:
        raise UsageError("detect needs a picture or a folder; see fcn-text detect --help")
    _check(values)
    fill = redaction.parse_fill(values.fill)
    match = None if values.match is None else redaction.pattern(values.match)
    inputs, skipped = places.expand(arguments)
    where = places.Places(arguments, inputs, values.overwrite)
    boxes = outputs.Boxes(values.format, values.output, where)
    read = values.read or values.format == "text"
    detector = model_flags.detector(values, words=values.words, read=read, dpi=values.dpi)
    folders = {name: Path(getattr(values, name)) for name in _PICTURES if values[name].value}
    pictures = Pictures(folders, where, values.margin, fill, match)
    inputs, failures = boxes.unlabelled(inputs), 0
    # A bar would tangle with results that go to the same terminal.
    hidden = (sys.stdout.isatty() and not values.output) or None
    with boxes.writing(), pictures.writing(), tqdm(total=len(inputs), unit="page", disable=hidden, delay=1) as bar:

        def complain(message: object) -> None:
            nonlocal failures
            failures += 1
            bar.clear()
            process.say(message)

        def failed(error: ImageError) -> None:
            boxes.fail(error)
            complain(error)
            bar.update()

        for found in detector.detect_many(inputs, on_error=failed):
            boxes.add(found)
            for kind in folders:
                try:
                    pictures.add(kind, found, detector)
                except FileExistsError as error:
                    complain(f"{error.filename}: {error.strerror}")
                except ImageError as error:  # A JPEG that was searched at a small size may be too large to copy.
                    complain(error)
            bar.total += (found.picture.pages - 1) * (found.page == 0)
            bar.update()
    if skipped:
        process.say(places.counted(skipped))
    if boxes.left_alone:
        process.say(f"left alone {boxes.left_alone} with labels already; --overwrite would replace them")
    return int(failures > 0)
