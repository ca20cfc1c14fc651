"""The entry point: a model, a backend to run it, and what to ask of it."""

import numbers
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from PIL import Image

from fcn_text import images, machine, manifest
from fcn_text.client import drawing, pipelines, stream
from fcn_text.client.backends import Backend
from fcn_text.client.detections import Detections
from fcn_text.client.pipelines.base import Candidates, Request, Run
from fcn_text.client.server import Server
from fcn_text.errors import ModelError, UsageError
from fcn_text.geometry import Array
from fcn_text.images import Picture, Source
from fcn_text.manifest import LEVELS, Manifest

SIZES = range(32, 16_385)


def _local_backend(model: Manifest, threads: int) -> Backend:
    if all("litert" in network.files for network in model.networks.values()):
        from fcn_text.client.backends.litert import LiteRT

        return LiteRT(model, threads)
    machine.import_tensorflow(f"the {model.pipeline} model")
    from fcn_text.client.backends.tensorflow import TensorFlow

    return TensorFlow(model, threads)


@dataclass(frozen=True)
class Settings:
    """What a user asks of any model. None leaves a choice to the model."""

    level: str | None = None
    size: int | str = "auto"
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.level not in (None, *LEVELS):
            raise UsageError(f"level is line or word, not {self.level!r}")
        if self.size != "auto" and not (isinstance(self.size, numbers.Integral) and self.size in SIZES):
            raise UsageError(f"size is auto or a number of pixels from {SIZES[0]} to {SIZES[-1]}, not {self.size!r}")
        if self.threshold is not None and not (isinstance(self.threshold, numbers.Real) and 0 <= self.threshold <= 1):
            raise UsageError(f"threshold is a score from 0 to 1, not {self.threshold!r}")

    def level_for(self, model: Manifest) -> str:
        if self.level and self.level not in model.levels:
            raise ModelError(f"this model was trained to find {model.levels[0]}s, not {self.level}s")
        return self.level or model.levels[0]

    def search(
        self, picture: Picture, model: Manifest, run: Run, stages: dict[str, Array] | None = None
    ) -> tuple[Candidates, float]:
        """A model's candidates in a picture, and the threshold to cut them at."""
        pipeline, parameters = pipelines.configure(model)
        request = Request(
            self.level_for(model), tuple(model.networks), None if self.size == "auto" else int(self.size), stages
        )
        threshold = parameters.threshold[request.level] if self.threshold is None else self.threshold
        return pipeline.detect(picture, run, parameters, request), threshold


def detect_with(run: Run, model: str | os.PathLike[str] | Manifest, image: Source, **settings: Any) -> Detections:
    """Finds text with networks that you run yourself, such as a loaded SavedModel's.

    `run(network's name, (B, H, W, 3) uint8)` returns (B, h, w, C) maps by name.
    `settings` are `Detector`'s level, size and threshold.
    """
    picture = images.read(image)
    loaded = model if isinstance(model, Manifest) else manifest.load(model)
    return Detections(picture, *Settings(**settings).search(picture, loaded, run))


class Detector:
    """Finds text in pictures. Threads may share one.

    Args:
        model: "fast", "zhang", "supervised" or a model folder. With a server: NAME, NAME@VERSION or NAME@LABEL.
        level: "line" or "word". By default, the model's own.
        size: the longer side that the network sees, or "auto" to look as closely as the text needs.
        threshold: the least score of a box. By default, the model's own.
        threads: by default, every core that the process may use.
        server: "HOST:PORT" of TF Serving's gRPC port, or a `Server`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "fast",
        *,
        level: str | None = None,
        size: int | Literal["auto"] = "auto",
        threshold: float | None = None,
        threads: int | None = None,
        server: str | Server | None = None,
    ) -> None:
        self._settings = Settings(level, size, threshold)
        if threads is not None and not (isinstance(threads, int) and threads > 0):
            raise UsageError(f"threads is a whole number above 0, not {threads!r}")
        if server is None:
            loaded = manifest.load(model)
            pipelines.configure(loaded)
            self._settings.level_for(loaded)
            self._backend = _local_backend(loaded, min(threads or machine.cores(), machine.cores()))
        else:
            from fcn_text.client.backends.serving import Serving

            self._backend = Serving(str(model), Server(server) if isinstance(server, str) else server)

    def _detect(self, picture: Picture, alone: bool = True, stages: dict[str, Array] | None = None) -> Detections:
        found, version = self._backend.lend(
            lambda model, run: self._settings.search(picture, model, run, stages), alone
        )
        return Detections(picture, *found, version)

    def detect(self, image: Source) -> Detections:
        """The text in a path, bytes, a binary file, a PIL image or an RGB array. Raises `ImageError` on a bad one."""
        return self._detect(images.read(image))

    def detect_many(self, sources: Iterable[Source], on_error: stream.OnError = "raise") -> Iterator[Detections]:
        """A result for each page of each source: lazily, in order, and several at a time.

        An unreadable picture raises `ImageError` in its turn, unless `on_error` is "skip" or a function to call.
        """
        if not (callable(on_error) or on_error in ("raise", "skip")):
            raise UsageError(f'on_error is "raise", "skip" or a function, not {on_error!r}')
        single = isinstance(sources, str | bytes | os.PathLike | Image.Image) or hasattr(sources, "read")
        if single or (isinstance(sources, np.ndarray) and sources.ndim < 4 and sources.shape[-1] in (1, 3, 4)):
            sources = [sources]  # type: ignore[list-item]
        return stream.results(sources, self._detect, self._backend.workers, on_error)

    def explain(self, image: Source | Picture) -> dict[str, Array]:
        """An RGB picture of each stage on the way to the boxes, in order, by name."""
        picture = image if isinstance(image, Picture) else images.read(image)
        stages: dict[str, Array] = {}
        found = self._detect(picture, stages=stages)
        pixels = picture.pixels()
        drawn = {
            name: drawing.heat(pixels, one) if one.ndim == 2 else drawing.outline(pixels.copy(), one)
            for name, one in stages.items()
        }
        return {**drawn, "result": found.draw()}
