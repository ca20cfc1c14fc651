"""The flags that choose and tune a detector, which `detect` and `evaluate` share."""

import os
from pathlib import Path
from typing import Any

from absl import flags

from fcn_text import Detector, Server
from fcn_text.errors import UsageError
from fcn_text.images import MAX_PIXELS
from fcn_text.manifest import LEVELS


def define(values: flags.FlagValues, max_pixels: int = MAX_PIXELS) -> None:
    flags.DEFINE_string("model", "fast", "a preset or a model folder; with --server, NAME[@VERSION|@LABEL]", values)
    flags.DEFINE_enum("level", None, LEVELS, "what one box holds; by default, the model's own", values)
    flags.DEFINE_string(
        "size", "auto", "the longer side that the network sees; auto takes the scales that the text needs", values
    )
    flags.DEFINE_float("threshold", None, "the least score of a box; by default, the model's own", flag_values=values)
    flags.DEFINE_integer("threads", None, "by default, every core", flag_values=values)
    flags.DEFINE_integer("max_pixels", max_pixels, "a larger picture is refused, from its header", flag_values=values)
    flags.DEFINE_string("server", None, "HOST:PORT of TF Serving's gRPC port; several are parted by commas", values)
    flags.DEFINE_float("timeout", Server.timeout, "seconds for each call to the server", flag_values=values)
    flags.DEFINE_integer("retries", Server.retries, "further tries when the server is down or busy", flag_values=values)
    flags.DEFINE_bool("tls", False, "encrypt calls to the server", values)
    flags.DEFINE_string("ca", None, "a PEM file of the authority to trust; implies --tls", values)
    flags.DEFINE_multi_string("header", [], "NAME=VALUE for each call; NAME=$VARIABLE reads the environment", values)


def detector(values: flags.FlagValues, **options: Any) -> Detector:
    """`options` are those of `Detector` that have no flag here."""
    server = None
    if values.server is not None:
        if not all("=" in header for header in values.header):
            raise UsageError("--header is NAME=VALUE")
        headers = dict(os.path.expandvars(header).split("=", 1) for header in values.header)
        ca = Path(values.ca).read_bytes() if values.ca else None
        server = Server(values.server, values.timeout, values.retries, values.tls, ca, metadata=headers)
    size = int(values.size) if values.size.isdecimal() else values.size
    options |= {name: values[name].value for name in ("level", "threshold", "threads", "max_pixels")}
    return Detector(values.model, size=size, server=server, **options)
