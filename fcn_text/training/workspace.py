"""A run's own files, in `run/` under its output folder, and the guard against overwriting another run."""

import dataclasses
import json
import shutil
from pathlib import Path
from typing import Any

from fcn_text import files, manifest
from fcn_text.errors import UsageError
from fcn_text.training.recipe import ADJUSTABLE, Recipe


def _as_json(recipe: Recipe) -> dict[str, Any]:
    return dict(json.loads(json.dumps(dataclasses.asdict(recipe))))


def _before_flags(stored: dict[str, Any]) -> dict[str, Any]:
    """What a run that was recorded before there were these flags did in their place, whatever they say now."""
    loss = "summed" if stored.get("optimiser") == "sgd" else "balanced"
    did = {"rehearsal": 0.0, "loss": loss, "targets": "weighted"}
    return {name: value for name, value in did.items() if name not in stored}


class Workspace:
    def __init__(self, recipe: Recipe, labels: str) -> None:
        """`labels` is a fingerprint of the run's data. Raises if the output folder belongs to something else."""
        self.output = Path(recipe.output)
        self.folder = self.output / "run"
        self.checkpoint, self.best = self.folder / "checkpoint.safetensors", self.folder / "best.safetensors"
        self.averaged = self.folder / "averaged.safetensors"
        self.logs, self.cache = self.folder / "logs", self.folder / "cache"
        self.finished = (self.output / manifest.FILE).exists()
        self._file = self.folder / "run.json"
        self.resumed: str | None = None  # The checkpoint's architecture.
        self.settled: dict[str, Any] = {}  # Fields of the recipe that the checkpoint overrules.
        told = _as_json(recipe)
        self._state: dict[str, Any] = {"recipe": told, "labels": labels, "before": None, "best": None}
        if not self._file.exists():
            if self.output.exists() and any(one.name != "run" and one.name[0] != "." for one in self.output.iterdir()):
                raise UsageError(f"{self.output} already holds other files; choose a new --output")
            return
        stored = json.loads(self._file.read_bytes())
        if self.finished or self.checkpoint.exists():
            # A run that names no architecture is from when each network had only the one of its own name.
            self.resumed = stored.get("architecture", stored["recipe"]["network"])
            self.settled = _before_flags(stored["recipe"])
            self._state["recipe"] = told = {name: value for name, value in told.items() if name not in self.settled}
        free = set(ADJUSTABLE) - ({"steps"} if self.finished else set())
        # A field that a stored run does not have was at its default.
        was = _as_json(Recipe("", synthetic=1)) | stored["recipe"]
        changes = [f"--{name} was {was[name]}" for name in told if name not in free and was[name] != told[name]]
        if self.finished and stored["labels"] != labels:
            changes.append("its pictures or labels differed")
        if changes and self.resumed:
            hint = f", with --init={self.output} to go on from it" * self.finished
            raise UsageError(f"{self.output} holds another run ({changes[0]}); choose a new --output{hint}")
        if stored["labels"] == labels and not changes:
            self._state.update(before=stored["before"], best=stored["best"])

    def score(self, which: str) -> float | None:
        """The validation score "before" training, or the "best" since."""
        return self._state[which]

    def record(self, **facts: float | str) -> None:
        self._state.update(facts)
        files.write(self._file, json.dumps(self._state, indent=2))

    def tidy(self) -> None:
        """Leaves the recipe and the curves. The cache holds copies of the user's pictures."""
        for file in (self.checkpoint, self.best, self.averaged):
            file.unlink(missing_ok=True)
        shutil.rmtree(self.cache, ignore_errors=True)
