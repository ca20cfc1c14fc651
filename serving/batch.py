"""A batch job on Ray Data, from a folder or bucket of files to Parquet: python serving/batch.py PICTURES OUTPUT

Each page is a row, and so is each file or page that cannot be read. With RAY_ADDRESS set, as `ray job submit` sets it,
the job runs on that cluster. Otherwise it starts Ray on this machine.
"""

import contextlib
import os
import secrets
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from absl import app, flags

import fcn_text
from fcn_text import images

MODEL = flags.DEFINE_string("model", "fast", "a preset, or a model folder that every node has")
ACTORS = flags.DEFINE_integer("actors", None, "how many detectors, of one core each; by default, one a core", 1)

_POINTS = pa.list_(pa.list_(pa.float64()))
_BOX = pa.struct({"quad": _POINTS, "score": pa.float64(), "angle": pa.float64(), "polygon": _POINTS})
# Stated, as a block of blank pages or of bad files would otherwise get other types than the rest.
SCHEMA = pa.schema(
    {
        "image": pa.string(),
        "page": pa.int32(),
        "width": pa.int32(),
        "height": pa.int32(),
        "dpi": pa.float64(),
        "boxes": pa.list_(_BOX),
        "error": pa.string(),
    }
)


class Detect:
    """An actor. The detector pickles as its arguments, so each actor loads the model once."""

    def __init__(self, detector: fcn_text.Detector) -> None:
        self._detector = detector

    def __call__(self, files: pa.Table) -> pa.Table:
        paths, rows = files["path"].to_pylist(), list[dict[str, Any]]()

        def failed(error: fcn_text.ImageError) -> None:
            rows.append({"image": paths[error.index], "error": error.cause})

        for found in self._detector.detect_many((content.as_py() for content in files["bytes"]), on_error=failed):
            rows.append(found.to_dict() | {"image": paths[found.index]})
        return pa.Table.from_pylist(rows, SCHEMA)


@contextlib.contextmanager
def _ray() -> Iterator[Any]:
    """Ray, connected. One that starts here listens on loopback alone, and calls no other host."""
    with tempfile.TemporaryDirectory() as folder:
        home, options = str(Path.home()), dict[str, Any]()
        if "RAY_ADDRESS" not in os.environ:
            # Even with statistics off, Ray asks the clouds' metadata servers where it is, unless it has this file.
            Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
            os.environ.update(HOME=folder, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
            os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex())
            options = {"address": "local", "include_dashboard": False, "runtime_env": {"env_vars": {"HOME": home}}}
        import ray  # It reads the environment as it is imported.

        with ray.init(**options):
            os.environ["HOME"] = home  # Where a bucket's keys may be.
            yield ray


def main(arguments: list[str]) -> None:
    if len(arguments) != 3:
        raise app.UsageError("name a folder of pictures, and a new folder for the results")
    source, output = (one if "://" in one else os.path.abspath(one) for one in arguments[1:])
    detector = fcn_text.Detector(MODEL.value, threads=1)
    with _ray() as ray:
        suffixes = [suffix[1:] for suffix in images.SUFFIXES | images.DOCUMENT_SUFFIXES]
        # Reading and writing mostly wait, so they reserve no core.
        files = ray.data.read_binary_files(source, include_paths=True, file_extensions=suffixes, num_cpus=0)
        actors = ray.data.ActorPoolStrategy(size=ACTORS.value or int(ray.cluster_resources()["CPU"]))
        rows = files.map_batches(
            Detect, fn_constructor_args=[detector], batch_size=16, batch_format="pyarrow", compute=actors, num_cpus=1
        )
        rows.write_parquet(
            output, mode=ray.data.SaveMode.ERROR, min_rows_per_file=100_000, ray_remote_args={"num_cpus": 0}
        )


if __name__ == "__main__":
    try:
        app.run(main)
    except fcn_text.Error as error:
        raise SystemExit(str(error)) from None
