"""Scores a model, or any detector's boxes, against a labelled folder.

usage:   fcn-text evaluate FOLDER [flags]
example: fcn-text evaluate icdar2015/test --level=word --report=report
"""

import dataclasses
import json
from pathlib import Path

from absl import flags
from tqdm import tqdm

from fcn_text import files
from fcn_text.cli import model_flags
from fcn_text.cli.process import say
from fcn_text.data import formats
from fcn_text.data.labels import shapes_of
from fcn_text.errors import LabelError, UsageError
from fcn_text.evaluation import protocols, report, scores

_REPORT = "index.html"


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_enum("protocol", "iou", list(protocols.PROTOCOLS), "how boxes are matched to labels", values)
    flags.DEFINE_string("predictions", None, "a file or folder of boxes to score, in place of running a model", values)
    flags.DEFINE_bool("json", False, "print the figures as JSON", values)
    flags.DEFINE_string(
        "report", None, "a folder for index.html, which shows the curves and the worst pictures", values
    )
    model_flags.define(values)


def run(values: flags.FlagValues, arguments: list[str]) -> int:
    if len(arguments) != 1:
        raise UsageError("evaluate needs one labelled folder; see fcn-text evaluate --help")
    if values.report and report.replaces_other_file(Path(values.report, _REPORT)):
        raise UsageError(f"{Path(values.report, _REPORT)} is not an earlier report; give --report another folder")
    folder = formats.read_folder(Path(arguments[0])).at(values.level)
    labels = {picture.path: picture.shapes for picture in folder.pictures}
    if values.predictions:
        unused = [name for name in ("model", "level", "size", "server") if values[name].present]
        if unused := [name for name in unused if name != "level" or not folder.has_both_levels]:
            raise UsageError(f"--predictions are scored as they are, so --{unused[0]} has no effect")
        everything = formats.read_predictions(Path(values.predictions), folder.path, values.level or "line")
        # Detectors often write nothing for a picture in which they found nothing.
        if missing := [path for path in labels if path not in everything]:
            say(f"{len(missing)} of {len(labels)} pictures have no predictions, and count as empty")
        if values.threshold and {one.score for own in everything.values() for one in own} == {1}:
            say("the predictions have no scores below 1, so --threshold drops none")
        everything |= {path: [] for path in missing}
        chosen = {
            path: [one for one in own if one.score >= (values.threshold or 0)] for path, own in everything.items()
        }
    else:
        chosen, everything = {}, {}
        for found in tqdm(
            model_flags.detector(values).detect_many(labels), total=len(labels), unit="picture", disable=None
        ):
            if found.page:
                raise LabelError(f"{found.source}: has several pages, and its labels do not say which they are for")
            chosen[Path(str(found.source))] = shapes_of(found)
            everything[Path(str(found.source))] = shapes_of(found.at(0)) if values.report else []
    matches = {path: protocols.match(own, chosen[path], values.protocol) for path, own in labels.items()}
    score = scores.total(list(matches.values()))
    if values.report:
        uncut = [protocols.match(own, everything[path], values.protocol) for path, own in labels.items()]
        page = report.page(f"{values.predictions or values.model} on {folder.path} ({values.protocol})", matches, uncut)
        files.write(Path(values.report, _REPORT), page.encode(errors="replace"))
    if values.json:
        print(json.dumps({**dataclasses.asdict(score), "protocol": values.protocol}))
    else:
        print(
            f"precision {score.precision:.3f}  recall {score.recall:.3f}  F {score.f:.3f}  "
            f"({values.protocol}; {score.detections} boxes for {score.labels} labels in {score.images} pictures)"
        )
    return 0
