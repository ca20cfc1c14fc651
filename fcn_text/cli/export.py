"""Writes a model as the next numbered version under a folder, whose name is the name that it is served by.

usage:   fcn-text export --model=MODEL --output=FOLDER [flags]
example: fcn-text export --model=fast --output=models/fast
"""

import functools
from pathlib import Path

from absl import flags

from fcn_text import machine, manifest
from fcn_text.client import pipelines
from fcn_text.errors import UsageError
from fcn_text.export import versions


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", "fast", "a preset or a model folder", values)
    flags.DEFINE_string("output", None, "the folder that holds the versions", values)
    flags.DEFINE_enum("format", "savedmodel", ("savedmodel", "litert"), "litert is an int8-only model folder", values)
    flags.DEFINE_bool("float16", False, "compute in float16, for a server with a GPU", values)


def run(values: flags.FlagValues, arguments: list[str]) -> int:
    if arguments or not values.output:
        raise UsageError("export needs --output=FOLDER, and takes only flags; see fcn-text export --help")
    model = manifest.load(values.model)
    pipelines.configure(model)
    if values.format == "litert":
        if values.float16:
            raise UsageError("--float16 is for SavedModels; the LiteRT form is int8")
        write = functools.partial(versions.write_litert, model)
    else:
        machine.import_tensorflow("exporting a SavedModel")
        from fcn_text.export import savedmodel

        write = functools.partial(savedmodel.write, model, float16=values.float16)
    print(versions.publish(Path(values.output), write))
    return 0
