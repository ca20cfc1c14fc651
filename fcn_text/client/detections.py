"""The text found in one picture."""

import functools
import pickle
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, SupportsIndex, overload

import numpy as np

from fcn_text import geometry, images, resample
from fcn_text.client import crops, drawing, recognition, redaction, search, words
from fcn_text.client.order import reading_order
from fcn_text.client.pipelines.base import Candidates
from fcn_text.errors import UsageError
from fcn_text.geometry import Array
from fcn_text.images import Picture, Source

_NOTEBOOK_SIDE = 1200


@dataclass(frozen=True, eq=False)
class Box:
    """One line or word. `text` and `text_score` are None without `read`, and `words` is without `words`."""

    quad: Array
    polygon: Array = field(repr=False)
    score: float
    angle: float
    text: str | None = None
    text_score: float | None = None
    words: Detections | None = None


def _outlines(candidates: Candidates, chosen: Array) -> list[Array | None]:
    return [candidates.outlines.get(index) for index in chosen.tolist()]


def _polygons(candidates: Candidates, chosen: Array) -> list[Array]:
    return [candidates.outlines.get(index, candidates.quads[index]) for index in chosen.tolist()]


def _rounded(values: Array, digits: int = 1) -> Any:
    return (values.astype(float).round(digits) + 0.0).tolist()


class Detections:
    """Boxes in reading order, in the pixels of the picture as it is displayed.

    Iterating gives each `Box`, as a number does one. A slice, a mask or a list of numbers gives those boxes alone.

    Attributes:
        quads: (N, 4, 2) float32 corners, clockwise from the text's top-left, inside the picture.
        scores: (N,) float32, from 0 to 1.
        angles: (N,) float32 reading directions, in degrees clockwise, from -180 to 180.
        source, page: the picture's path, if it has one, and its page, from 0.
        index: its source's place among those given to `detect_many`.
        width, height: the picture's size.
        threshold: the least score that a box needed.
        version: the served model's version, or None without a server.
    """

    def __init__(
        self, picture: Picture, candidates: Candidates, threshold: float, version: int | None = None, readers: int = 0
    ) -> None:
        """`candidates` are in square pixels. `readers` is the threads to read text with, or 0 to read none."""
        self.source, self.page, self.version, self.threshold = picture.source, picture.page, version, threshold
        self.picture, self.width, self.height, self.index = picture, picture.width, picture.height, 0
        self._candidates, self._readers = candidates, readers
        self._stretch = np.divide(picture.square_size, (self.width, self.height))
        self._readings: dict[bytes, recognition.Reading] = {}  # By quad. Subsets share it.
        self._subset = False
        self._choose(self._passing(threshold))

    def _inside(self, points: Array) -> Array:
        return np.asarray((points / self._stretch).clip(0, (self.width, self.height)).astype(np.float32))

    def _passing(self, threshold: float) -> Array:
        """The indices of the candidates that show in the picture and score enough, in reading order."""
        quads, inside = self._candidates.quads, self._inside(self._candidates.quads)
        edges = np.linalg.norm(inside - inside[:, [1, 2, 3, 0]], axis=-1)
        chosen = np.flatnonzero((self._candidates.scores.astype(np.float32) >= threshold) & (edges >= 1).all(1))
        return chosen[reading_order(quads[chosen], self._candidates.direction)]

    def _choose(self, chosen: Array) -> None:
        # Cutting a box at the border skews it, so angles and crops come from the whole one.
        self._chosen, self._whole = chosen, self._candidates.quads[chosen]
        self.quads: Array = self._inside(self._whole)
        self.scores: Array = self._candidates.scores[chosen].astype(np.float32)
        self.angles: Array = np.degrees(geometry.angles(self._whole)).astype(np.float32)

    def _state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("polygons", "words", "_read")}

    def _with(self, chosen: Array | None = None, **changes: Any) -> Detections:
        other = object.__new__(type(self))
        vars(other).update(self._state(), **changes)
        if chosen is not None:
            other._choose(chosen)
        return other

    def __getstate__(self) -> dict[str, Any]:
        return self._state() | {"_candidates": zlib.compress(pickle.dumps(self._candidates), 1)}  # Masks, mostly.

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _candidates=pickle.loads(zlib.decompress(state["_candidates"])))

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[Box]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Box: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | Array) -> Detections: ...
    def __getitem__(self, key: SupportsIndex | slice | Sequence[int] | Array) -> Box | Detections:
        if isinstance(key, int | np.integer):
            text, text_score = self._read[key] if self._readers else (None, None)
            score, angle, own = float(self.scores[key]), float(self.angles[key]), self.words and self.words[key]
            return Box(self.quads[key], self.polygons[key], score, angle, text, text_score, own)  # type: ignore[arg-type]
        chosen = self._chosen[list(key) if isinstance(key, tuple) else key]
        if chosen.ndim != 1:
            raise IndexError("boxes are chosen by a number, a slice, a mask or a list of numbers")
        subset = self._with(chosen, _subset=True)
        if self.words is not None:  # Without its own line, a word would go to a neighbour.
            by_line = dict(zip(self._chosen.tolist(), self.words, strict=True))
            subset._given_words = [by_line[index] for index in chosen.tolist()]
        return subset

    def __repr__(self) -> str:
        return f"<Detections: {len(self)} in {self.source or 'a picture'}, {self.width}x{self.height}>"

    def _repr_png_(self) -> bytes:
        scale = min(_NOTEBOOK_SIDE / max(self.width, self.height), 1)
        size = (max(round(side * scale), 1) for side in (self.width, self.height))
        pixels = resample.resize(self.picture.pixels(scale), *size).copy()
        return images.encode(drawing.outline(pixels, [polygon * scale for polygon in self.polygons]), ".png")

    @functools.cached_property
    def polygons(self) -> list[Array]:
        """A (K, 2) float32 outline for each box, clockwise from the text's top-left. Straight text's is its quad."""
        outlines = _outlines(self._candidates, self._chosen)
        return [quad if one is None else self._inside(one) for quad, one in zip(self.quads, outlines, strict=True)]

    _given_words: list[Detections] | None = None

    @functools.cached_property
    def words(self) -> list[Detections] | None:
        """With `words`, those of each line, in reading order. A line in which none was found is its own word."""
        if self._given_words is not None or (found := self._candidates.words) is None:
            return self._given_words
        count = len(found.scores)
        members = words.within(_polygons(self._candidates, self._chosen), _polygons(found, np.arange(count)))
        both = search.joined(found, replace(self._candidates, covers=[]))
        return [
            self._with(own if len(own) else np.array([count + line]), _candidates=both, _subset=True)
            for line, own in zip(self._chosen.tolist(), members, strict=True)
        ]

    @functools.cached_property
    def _read(self) -> list[recognition.Reading]:
        keys = [quad.astype(np.float32).tobytes() for quad in self._whole]
        if unread := [place for place, key in enumerate(keys) if key not in self._readings]:
            readings = recognition.read(self._with(self._chosen[unread]).crops(), self._readers)
            self._readings.update(zip((keys[place] for place in unread), readings, strict=True))
        return [self._readings[key] for key in keys]

    def read_now(self) -> None:
        """With `read`, reads every box and word at once, in this thread, and not when its text is first asked for."""
        if self._readers:
            for found in [self, *(self.words or [])]:
                _ = found._read

    @property
    def texts(self) -> list[str] | None:
        """With `read`, each box's text."""
        return [text for text, _ in self._read] if self._readers else None

    @property
    def text_scores(self) -> Array | None:
        """With `read`, (N,) float32, from 0 to 1."""
        return np.array([score for _, score in self._read], np.float32) if self._readers else None

    def _texts(self, purpose: str) -> list[str]:
        if (texts := self.texts) is None:
            raise UsageError(f"{purpose} needs the text, which a Detector with read=True gives")
        return texts

    @property
    def text(self) -> str:
        """With `read`, the page's text: a line for each row, whose boxes a space parts."""
        texts = self._texts("text")
        kept = np.flatnonzero([bool(text) for text in texts])
        quads = self._whole[kept]
        x, y = (np.diff(quads.mean(1), axis=0) @ geometry.frame(self._candidates.direction).T).T
        heights = geometry.sizes(quads).min(-1)
        gaps = np.where((x > 0) & (abs(y) < 0.3 * (heights[1:] + heights[:-1])), " ", "\n").tolist()
        return "".join(texts[index] + gap for index, gap in zip(kept.tolist(), [*gaps, ""], strict=False))

    def at(self, threshold: float) -> Detections:
        """The same picture's boxes at another threshold, without running the network again. A subset gains none."""
        found = self[self.scores >= threshold] if self._subset else self._with(self._passing(threshold))
        found.threshold = threshold
        return found

    def on(self, image: Source) -> Detections:
        """The same boxes with their picture, which a pickle leaves behind unless it is a file on disk."""
        limits = images.Limits(dpi=self.picture.dpi[0] if self.picture.dpi and self.picture.format == "PDF" else None)
        picture = next((one for one in images.pages(image, limits) if one.pages == 1 or one.page == self.page), None)
        if picture is None or (picture.width, picture.height) != (self.width, self.height):
            raise UsageError(f"these boxes are for page {self.page} of a {self.width}x{self.height} picture")
        picture.dpi = self.picture.dpi
        given = self._given_words and [one._with(picture=picture) for one in self._given_words]
        return self._with(picture=picture, _given_words=given)

    def matching(self, match: str | redaction.Pattern) -> Detections:
        """With `read`, the boxes in whose text a regular expression finds something."""
        pattern = redaction.pattern(match)
        return self[[place for place, text in enumerate(self._texts("match")) if pattern.search(text)]]

    def _boxes(self) -> list[dict[str, Any]]:
        quads = _rounded(self.quads)
        polygons = (quad if len(one) == 4 else _rounded(one) for quad, one in zip(quads, self.polygons, strict=True))
        columns = {
            "quad": quads,
            "score": _rounded(self.scores, 4),
            "angle": _rounded(self.angles),
            "polygon": [[list(point) for point in polygon] for polygon in polygons],
        }
        if (text_scores := self.text_scores) is not None:
            columns |= {"text": self.texts, "text_score": _rounded(text_scores, 4)}
        if self.words is not None:
            columns["words"] = [own._boxes() for own in self.words]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def to_dict(self) -> dict[str, Any]:
        """What `fcn-text detect` prints as a JSON line."""
        page = {"image": self.source, "page": self.page, "width": self.width, "height": self.height}
        rendered = {"dpi": self.picture.dpi[0]} if self.picture.format == "PDF" and self.picture.dpi else {}
        return page | rendered | ({} if self.version is None else {"version": self.version}) | {"boxes": self._boxes()}

    def crops(self, margin: float = crops.DEFAULT_MARGIN) -> list[Array]:
        """A horizontal, upright, unbent RGB array for each box, with `margin` text heights around it."""
        views = [view.pixels() for view in self.picture.views()] if len(self) else []
        return crops.cut(views, self._whole, _outlines(self._candidates, self._chosen), margin)

    def draw(self) -> Array:
        """An RGB copy of the picture with each box and word outlined, and a dot at its text's top-left."""
        pixels = self.picture.pixels().copy()
        drawing.outline(pixels, [polygon for own in self.words or [] for polygon in own.polygons], drawing.BLUE)
        return drawing.outline(pixels, self.polygons)

    def mask(self) -> Array:
        """(H, W) bool: all that may be text, with what is too small or too doubtful to box. A subset's is its boxes."""
        found = self._candidates
        chosen, covers = (self._chosen, []) if self._subset else (np.arange(len(found.scores)), found.covers)
        size = self.height, self.width
        return redaction.mask(size, self._stretch, found.quads[chosen], _outlines(found, chosen), covers)

    def redact(self, fill: redaction.Fill = "black", match: str | redaction.Pattern | None = None) -> Array:
        """An RGB copy of the picture with `mask()` filled: "blur", "pixelate" or a colour.

        With `match`, a regular expression, only the boxes in whose text it finds something are, at any score.
        """
        fill, hidden = redaction.parse_fill(fill), self if match is None else self.at(0).matching(match)
        return redaction.filled(self.picture.pixels(), hidden.mask(), fill)
