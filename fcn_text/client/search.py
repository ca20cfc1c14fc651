"""What a user asks of a model, and its pipeline's answer for a whole picture or a part of one."""

import dataclasses
import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fcn_text import geometry
from fcn_text.client import pipelines
from fcn_text.client.pipelines.base import Candidates, Request, Run
from fcn_text.errors import ModelError, UsageError
from fcn_text.geometry import Array
from fcn_text.images import Picture
from fcn_text.manifest import LEVELS, Manifest

Level = Literal["line", "word"]
Region = Sequence[float] | Array  # Left, top, right and bottom.

SIZES = range(32, 16_385)
_SAME_TEXT = 0.5  # The share of the smaller box that two have in common.


def _taken(candidates: Candidates, kept: Array) -> Candidates:
    """Those that an (N,) mask keeps."""
    places = np.cumsum(kept) - 1
    outlines = {int(places[index]): one for index, one in candidates.outlines.items() if kept[index]}
    return dataclasses.replace(
        candidates, quads=candidates.quads[kept], scores=candidates.scores[kept], outlines=outlines
    )


def joined(first: Candidates, second: Candidates) -> Candidates:
    """Both one's boxes and the other's, in the direction of the surer."""
    return Candidates(
        np.concatenate([first.quads, second.quads]),
        np.concatenate([first.scores, second.scores]),
        max(first, second, key=lambda one: (one.scores**4).sum()).direction,
        first.covers + second.covers,
        first.outlines | {len(first.scores) + index: one for index, one in second.outlines.items()},
    )


def _merged(first: Candidates, second: Candidates, sure: float) -> Candidates:
    """One picture's boxes on two backgrounds. Of two that overlap, a sure one stands, and then the larger."""
    both, split = joined(first, second), len(first.scores)
    areas = geometry.sizes(both.quads).prod(-1)
    ranks = np.lexsort((areas * both.scores, both.scores >= sure)).argsort()
    i, j, shared = geometry.intersections(first.quads, second.quads)
    pairs = np.stack([i, j + split], axis=1)
    pairs = pairs[shared > _SAME_TEXT * areas[pairs].min(1)]
    kept = np.ones(len(areas), bool)
    kept[np.where(ranks[pairs[:, 0]] < ranks[pairs[:, 1]], *pairs.T)] = False
    words = first.words and second.words and _merged(first.words, second.words, 0)
    return dataclasses.replace(_taken(both, kept), words=words)


def _moved(candidates: Candidates, origin: Array) -> Candidates:
    return dataclasses.replace(
        candidates,
        quads=candidates.quads + origin,
        covers=[dataclasses.replace(one, window=np.add(one.window, np.tile(origin, 2))) for one in candidates.covers],
        outlines={index: one + origin for index, one in candidates.outlines.items()},
        words=candidates.words and _moved(candidates.words, origin),
    )


def _window(region: Region, picture: Picture) -> tuple[int, int, int, int]:
    """The part of a region that lies in the picture, in whole, square pixels."""
    try:
        left, top, right, bottom = (float(one) for one in region)
        if isinstance(region, str | bytes) or not math.isfinite(left + top + right + bottom):
            raise ValueError
    except TypeError, ValueError:
        raise UsageError(f"region is (left, top, right, bottom) in pixels, not {region!r}") from None
    size = np.array(picture.square_size)
    low, high = (np.array([[left, top], [right, bottom]]) * size / (picture.width, picture.height)).clip(0, size)
    if not (low < high).all():
        shown = f"{picture.width}x{picture.height}"
        raise UsageError(f"region {region!r}, as (left, top, right, bottom), holds none of a {shown} picture")
    return math.floor(low[0]), math.floor(low[1]), math.ceil(high[0]), math.ceil(high[1])


@dataclass(frozen=True)
class Settings:
    """What a user asks of any model. None leaves a choice to the model."""

    level: str | None = None
    size: int | str = "auto"
    threshold: float | None = None
    words: bool = False

    def __post_init__(self) -> None:
        if self.level not in (None, *LEVELS):
            raise UsageError(f"level is line or word, not {self.level!r}")
        if self.size != "auto" and not (isinstance(self.size, numbers.Integral) and self.size in SIZES):
            raise UsageError(f"size is auto or a number of pixels from {SIZES[0]} to {SIZES[-1]}, not {self.size!r}")
        if self.threshold is not None and not (isinstance(self.threshold, numbers.Real) and 0 <= self.threshold <= 1):
            raise UsageError(f"threshold is a score from 0 to 1, not {self.threshold!r}")
        if self.words and self.level == "word":
            raise UsageError("words are those within each line, so they do not go with the level word")

    def level_for(self, model: Manifest) -> str:
        for level in LEVELS if self.words else [self.level]:
            if level and level not in model.levels:
                raise ModelError(f"this model was trained to find {model.levels[0]}s, not {level}s")
        return "line" if self.words else self.level or model.levels[0]

    def search(
        self,
        picture: Picture,
        model: Manifest,
        run: Run,
        stages: dict[str, Array] | None = None,
        region: Region | None = None,
    ) -> tuple[Candidates, float]:
        """A model's candidates, in square pixels, and the threshold to cut them at. Their words are cut already."""
        pipeline, parameters = pipelines.configure(model)
        size = None if self.size == "auto" else int(self.size)
        request = Request(self.level_for(model), size, stages, self.words, model.networks)
        usual = parameters.threshold[request.level]

        def searched(view: Picture) -> Candidates:
            if region is not None:
                left, top, right, bottom = _window(region, picture)
                view = Picture.of(np.ascontiguousarray(view.pixels()[top:bottom, left:right]))
            found = pipeline.detect(view, run, parameters, request)
            if self.words:  # The papers' pipelines give one level a run.
                words = found.words or pipeline.detect(view, run, parameters, Request(level="word", size=size))
                found = dataclasses.replace(found, words=_taken(words, words.scores >= parameters.threshold["word"]))
            return found if region is None else _moved(found, np.array([left, top], np.float32))

        found, *others = map(searched, picture.views())
        for other in others:
            found = _merged(found, other, usual)
        return found, usual if self.threshold is None else self.threshold
