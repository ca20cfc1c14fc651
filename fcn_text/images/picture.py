"""One page, and what is known of the file that it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import cv2

from fcn_text.errors import ImageError
from fcn_text.geometry import Array
from fcn_text.images.colour import Layers

# Gives a page's pixels at no less than that scale.
Decoder = Callable[[float], Layers]

# Pixels whose sides differ by less than the first ratio pass for square. Fax modes reach 4.2; more is a bad tag.
_SQUARE, _MOST_STRETCH = 1.1, 4.5


@dataclass(eq=False)
class Picture:
    """One page, as it is displayed. A file is decoded only when it is asked for, and a JPEG only as finely."""

    width: int
    height: int
    decode: Decoder = field(repr=False)
    source: str | None = None
    page: int = 0
    pages: int = 1  # In its file.
    format: str | None = None  # Its file's: "PDF", or Pillow's name.
    dpi: tuple[float, float] | None = None  # Across and down.
    duration: float = 0  # An animation's frame's, in milliseconds.
    loop: int | None = None  # How often that animation repeats; 0 is for ever.
    reread: Decoder | None = field(default=None, repr=False)  # From the file on disk. It holds no pixels.
    decoded: Layers = field(default=(), repr=False)

    @classmethod
    def of(cls, pixels: Array | Layers, source: str | None = None, page: int = 0, **facts: Any) -> Picture:
        layers = pixels if isinstance(pixels, tuple) else (pixels,)
        return cls(layers[0].shape[1], layers[0].shape[0], lambda _: layers, source, page, **facts)

    def _layers(self, scale: float) -> Layers:
        scale, decoded = min(scale, 1.0), self.decoded
        if not decoded or decoded[0].shape[1] < self.width * scale or decoded[0].shape[0] < self.height * scale:
            self.decoded = decoded = self.decode(scale)
        return decoded

    def pixels(self, scale: float = 1.0) -> Array:
        """(H, W, 3) uint8 RGB, at full size or reduced to no less than `scale` of it. Not to be written to."""
        return self._layers(scale)[0]

    def forget(self) -> None:
        """Frees the decoded pixels, which the file can give again."""
        self.decoded = ()

    @property
    def square_size(self) -> tuple[int, int]:
        """The width and height once the pixels are stretched square, as a fax's need."""
        ratio = self.dpi[0] / self.dpi[1] if self.dpi else 1
        if not _SQUARE < max(ratio, 1 / ratio) < _MOST_STRETCH:
            return self.width, self.height
        return round(self.width * max(1 / ratio, 1)), round(self.height * max(ratio, 1))

    def views(self) -> list[Picture]:
        """What to search and to crop: the picture in square pixels, on each background that it needs."""
        square = self.square_size == (self.width, self.height)
        if square and self.format in ("JPEG", "MPO"):  # It is opaque, and best not decoded before the scale is known.
            return [self]
        layers = self._layers(1)
        return [Picture.of(one if square else cv2.resize(one, self.square_size)) for one in layers[1:] or layers]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"decode": self.reread or _left_behind, "decoded": ()}

    def __deepcopy__(self, memo: object) -> Picture:
        return self


def _left_behind(scale: float) -> Layers:
    raise ImageError(None, "a pickled result does not carry its picture; give it back with `found.on(image)`")
