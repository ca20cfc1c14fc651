"""The entry point: a model, a backend to run it, and what to ask of it."""

import functools
import os
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
from PIL import Image

from fcn_text import images, machine, manifest
from fcn_text.client import copies, drawing, pipelines, recognition, redaction, stream
from fcn_text.client.backends import Backend
from fcn_text.client.detections import Detections
from fcn_text.client.pipelines.base import Run
from fcn_text.client.search import Level, Region, Settings
from fcn_text.client.server import Server
from fcn_text.errors import UsageError
from fcn_text.geometry import Array
from fcn_text.images import MAX_PIXELS, Limits, Picture, Source
from fcn_text.manifest import Manifest


def _local_backend(model: Manifest, threads: int) -> Backend:
    if all("litert" in network.files for network in model.networks.values()):
        from fcn_text.client.backends.litert import LiteRT

        return LiteRT(model, threads)
    machine.import_tensorflow(f"the {model.pipeline} model")
    from fcn_text.client.backends.tensorflow import TensorFlow

    return TensorFlow(model, threads)


def detect_with(run: Run, model: str | os.PathLike[str] | Manifest, image: Source, **settings: Any) -> Detections:
    """Finds text with networks that you run yourself, such as a loaded SavedModel's.

    `run(network's name, (B, H, W, 3) uint8)` returns (B, h, w, C) maps by name.
    `settings` are `Detector`'s level, size, threshold and words.
    """
    picture = images.read(image)
    loaded = model if isinstance(model, Manifest) else manifest.load(model)
    return Detections(picture, *Settings(**settings).search(picture, loaded, run))


class Detector:
    """Finds text in pictures. Threads may share one, and it pickles as its arguments.

    Args:
        model: "fast", "large", "zhang", "supervised" or a model folder. With a server: NAME[@VERSION|@LABEL].
        level: "line" or "word". By default, the model's own.
        size: the longer side that the network sees, or "auto" for the scales that the text needs.
        threshold: the least score of a box. By default, the model's own.
        threads: by default, every core that the process may use.
        server: "HOST:PORT" of TF Serving's gRPC port, or a `Server`.
        words: also give each line's words.
        read: also give each box's text. It needs the `ocr` extra.
        dpi: for PDF pages. By default 200, or less for a page larger than A1.
        max_pixels: a larger picture is refused from its header, and a PDF page is rendered to fit.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "fast",
        *,
        level: Level | None = None,
        size: int | Literal["auto"] = "auto",
        threshold: float | None = None,
        threads: int | None = None,
        server: str | Server | None = None,
        words: bool = False,
        read: bool = False,
        dpi: float | None = None,
        max_pixels: int = MAX_PIXELS,
    ) -> None:
        if threads is not None and not (isinstance(threads, int) and threads > 0):
            raise UsageError(f"threads is a whole number above 0, not {threads!r}")
        self._threads = min(threads or machine.cores(), machine.cores())
        self._model = None if server is not None else manifest.load(model)
        self._configure(
            level=level, size=size, threshold=threshold, words=words, read=read, dpi=dpi, max_pixels=max_pixels
        )
        if self._model:
            pipelines.configure(self._model)
            self._backend = _local_backend(self._model, self._threads)
            model = model if model in manifest.PRESETS else os.path.abspath(model)
        elif server is not None:
            from fcn_text.client.backends.serving import Serving

            self._backend = Serving(str(model), Server(server) if isinstance(server, str) else server)
        self._arguments: dict[str, Any] = {"model": model, "threads": threads, "server": server}

    def _configure(self, **options: Any) -> None:
        self._options = dict(options)
        self.limits = Limits(options.pop("max_pixels"), options.pop("dpi"))
        self._read = options.pop("read")
        self._settings = Settings(**options)
        if self._model:
            self._settings.level_for(self._model)
        if self._read:
            recognition.require()

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self._arguments, **self._options), ()

    def replace(self, **options: Any) -> Detector:
        """A detector that shares this one's model, with another level, size, threshold, words, read, dpi or limit."""
        if unknown := options.keys() - self._options.keys():
            raise UsageError(f"replace takes {', '.join(self._options)}, not {min(unknown)}")
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other._configure(**self._options | options)
        return other

    @property
    def workers(self) -> int:
        """How many pictures it is worth working on at once."""
        return self._backend.workers

    def detect_page(
        self,
        picture: Picture,
        alone: bool = True,
        *,
        region: Region | None = None,
        stages: dict[str, Array] | None = None,
    ) -> Detections:
        """One of `images.pages(source, detector.limits)`. Unless it is `alone`, it takes a share of the cores."""
        (candidates, threshold), version = self._backend.acquire(
            lambda model, run: self._settings.search(picture, model, run, stages, region), alone
        )
        readers = max(self._threads // (1 if alone else self.workers), 1) if self._read else 0
        found = Detections(picture, candidates, threshold, version, readers)
        found.read_now()
        return found

    def detect(self, image: Source, region: Region | None = None) -> Detections:
        """The text in a path, bytes, a binary file, a PIL image or an RGB array. Raises `ImageError` on a bad one.

        With a `region`, (left, top, right, bottom), only that is searched. Boxes are in the whole picture's pixels.
        """
        return self.detect_page(images.read(image, self.limits), region=region)

    def detect_many(self, sources: Iterable[Source], on_error: stream.OnError = "raise") -> Iterator[Detections]:
        """A result for each page of each source: lazily, in order, and several at a time.

        An unreadable picture raises `ImageError` in its turn, unless `on_error` is "skip" or a function to call.
        """
        if not (callable(on_error) or on_error in ("raise", "skip")):
            raise UsageError(f'on_error is "raise", "skip" or a function, not {on_error!r}')
        single = isinstance(sources, str | bytes | os.PathLike | Image.Image) or hasattr(sources, "read")
        if single or (isinstance(sources, np.ndarray) and sources.ndim < 4 and sources.shape[-1] in (1, 3, 4)):
            sources = [sources]  # type: ignore[list-item]
        return stream.results(sources, self.detect_page, self.workers, on_error, self.limits)

    def redact(
        self, source: Source, fill: redaction.Fill = "black", match: str | redaction.Pattern | None = None
    ) -> copies.Redacted:
        """A file's redacted copy, with all of its pages. `fill` and `match` are those of `Detections.redact`."""
        return copies.redacted_file(self.detect_many([source]), fill, match)

    def explain(self, image: Source | Picture) -> dict[str, Array]:
        """An RGB picture of each stage on the way to the boxes, in order, by name."""
        picture = image if isinstance(image, Picture) else images.read(image, self.limits)
        stages: dict[str, Array] = {}
        found = self.replace(read=False).detect_page(picture, stages=stages)
        pixels = picture.views()[-1].pixels()
        drawn = {
            name: drawing.heat(pixels, one) if one.ndim == 2 else drawing.outline(pixels.copy(), one)
            for name, one in stages.items()
        }
        return {**drawn, "result": found.draw()}
