"""A model folder's `model.json`: what the weights beside it are, and how their maps become boxes."""

import dataclasses
import difflib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fcn_text import files
from fcn_text.errors import ModelError

FORMAT = 2
FILE = "model.json"
LEVELS = ("line", "word")
PRESETS = ("fast", "large", "zhang", "supervised")
SHIPPED = Path(__file__).parent / "weights"


@dataclass(frozen=True)
class Network:
    architecture: str
    outputs: list[str]
    stride: int  # An input's sides are multiples of this.
    files: dict[str, str]  # "weights" (safetensors) and perhaps "litert", relative to the folder.
    options: dict[str, float] = field(default_factory=dict)  # The architecture's arguments.


@dataclass(frozen=True)
class Manifest:
    pipeline: str
    parameters: dict[str, Any]
    levels: list[str]  # The first is the default.
    data: list[str]
    networks: dict[str, Network]
    folder: Path = Path()

    def file(self, network: str, kind: str) -> Path:
        name = self.networks[network].files.get(kind)
        if not name or not (self.folder / name).is_file():
            raise ModelError(f"{self.folder}: the {kind} file of {network}, {name}, is missing")
        return self.folder / name

    def dumps(self) -> str:
        fields = {"format": FORMAT, **dataclasses.asdict(self)}
        del fields["folder"]
        return json.dumps(fields, indent=2) + "\n"

    def save(self) -> None:
        files.write(self.folder / FILE, self.dumps())


def _migrate_format_1(fields: dict[str, Any]) -> None:
    """Format 1's `fast` had a search with more parameters, and its `zhang` a fitted score in place of eq. 6's mean."""
    if fields["pipeline"] == "zhang":
        for name in ("least_salience", "evidence", "chance_power"):
            fields["parameters"].pop(name, None)
        fields["parameters"]["threshold"] = dict.fromkeys(LEVELS, fields["parameters"].pop("least_mean", 0.6))
        # Its centroid network saw no false candidates, whose many faint peaks must now count against their mean.
        fields["parameters"]["centroid_threshold"] = 0.02
    if fields["pipeline"] == "fast":
        for name in (
            "tall_kernel_threshold height_trust bend plain_power large_area small_cells still_small trusted_height "
            "trusted_score back_zoom tilt level_zoom"
        ).split():
            fields["parameters"].pop(name, None)


def loads(content: str | bytes, origin: str, folder: Path = Path()) -> Manifest:
    try:
        fields = json.loads(content)
        if (version := fields.pop("format")) not in range(1, FORMAT + 1):
            raise ValueError(f"its format is {version}, and this release reads 1 to {FORMAT}; upgrade fcn-text")
        if version == 1:
            _migrate_format_1(fields)
        networks = {name: Network(**network) for name, network in fields.pop("networks").items()}
        manifest = Manifest(**fields, networks=networks, folder=folder)
        if not manifest.levels or not set(manifest.levels) <= set(LEVELS):
            raise ValueError(f"its levels, {manifest.levels}, are not among {LEVELS}")
        if not networks or not all(isinstance(one.stride, int) and 0 < one.stride <= 256 for one in networks.values()):
            raise ValueError("it needs networks, each with a stride from 1 to 256")
        if not all(isinstance(name, str) for one in networks.values() for name in one.files.values()):
            raise ValueError("a file's name is not text")
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ModelError(f"{origin}: not a usable {FILE}: {cause}") from None
    return manifest


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about a mistyped word."""
    return "".join(f"; did you mean {close}?" for close in difflib.get_close_matches(word, list(known), 1))


def load(model: str | os.PathLike[str]) -> Manifest:
    """A preset by its name, or a model folder by its path."""
    folder = SHIPPED / model if model in PRESETS else Path(model)
    if (folder / FILE).is_file():
        return loads((folder / FILE).read_bytes(), str(folder), folder)
    if folder.is_dir():
        raise ModelError(f"{folder}: holds no {FILE}, so it is not a finished model folder")
    raise ModelError(
        f"{model} is neither a model folder nor one of {', '.join(PRESETS)}{suggestion(str(model), PRESETS)}"
    )
