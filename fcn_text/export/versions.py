"""Numbered version folders, as TF Serving watches them."""

import dataclasses
import shutil
from collections.abc import Callable
from pathlib import Path

from fcn_text import files
from fcn_text.errors import ModelError
from fcn_text.manifest import Manifest


def publish(base: Path, write: Callable[[Path], None]) -> Path:
    """Has `write` fill a folder, and only then gives it the next number under `base`. No version is overwritten."""
    with files.scratch(base / "version") as folder:
        write(folder)
        while True:
            version = base / str(1 + max((int(one.name) for one in base.iterdir() if one.name.isdecimal()), default=0))
            try:
                return folder.rename(version)
            except OSError:  # Another export may have taken that number.
                if not version.exists():
                    raise


def with_files(model: Manifest, folder: Path, **suffixes: str) -> Manifest:
    """A model as it is described in `folder`, where each network has a file of each kind, named NAME.SUFFIX."""
    networks = {
        name: dataclasses.replace(one, files={kind: f"{name}.{suffix}" for kind, suffix in suffixes.items()})
        for name, one in model.networks.items()
    }
    return dataclasses.replace(model, networks=networks, folder=folder)


def write_litert(model: Manifest, folder: Path) -> None:
    """A model folder that holds the int8 networks alone."""
    if not all("litert" in network.files for network in model.networks.values()):
        raise ModelError("this model has no LiteRT form; export it with --format=savedmodel or --format=onnx")
    described = with_files(model, folder, litert="tflite")
    described.save()
    for name, network in described.networks.items():
        shutil.copyfile(model.file(name, "litert"), folder / network.files["litert"])
