"""What may be decoded, and the one error that stands for every failure to."""

import contextlib
import numbers
import threading
from collections.abc import Iterator
from dataclasses import dataclass

import pillow_heif
from PIL import Image, PngImagePlugin

from fcn_text.errors import ImageError, TooLargeError, UsageError

MAX_PIXELS = 250_000_000
MOST_DPI = 2400
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "HEIF", "AVIF", "PPM", "JPEG2000")

pillow_heif.register_heif_opener()


@dataclass(frozen=True)
class Limits:
    """How large a page may be, and how finely a PDF's is rendered. None leaves that to the page's size."""

    max_pixels: int = MAX_PIXELS
    dpi: float | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.max_pixels, numbers.Real) and 1 <= self.max_pixels <= MAX_PIXELS):
            raise UsageError(f"max_pixels is a number of pixels from 1 to {MAX_PIXELS}, not {self.max_pixels!r}")
        if self.dpi is not None and not (isinstance(self.dpi, numbers.Real) and 1 <= self.dpi <= MOST_DPI):
            raise UsageError(f"dpi is a number from 1 to {MOST_DPI}, not {self.dpi!r}")

    @property
    def exceeded(self) -> str:
        return f"more than the limit of {self.max_pixels / 1e6:g} megapixels"

    def check(self, width: int, height: int) -> None:
        if not width * height:
            raise ImageError(None, f"{width}x{height} pixels is empty")
        if width * height > self.max_pixels:
            raise TooLargeError(None, f"{width}x{height} pixels is {self.exceeded}")


class _RaisedLimits:
    """Pillow's limits are process-wide, and below a phone's photos and an editor's XMP: ours hold while we decode."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._hosts = Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._hosts = Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK
                Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK = MAX_PIXELS, PngImagePlugin.MAX_TEXT_MEMORY
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK = self._hosts


_raised_limits = _RaisedLimits()


def _cause(error: Exception, limits: Limits) -> str:
    match error:
        case ImageError():
            return error.cause
        case Image.UnidentifiedImageError():
            return f"not a picture in a known format ({', '.join(FORMATS)}, PDF)"
        case Image.DecompressionBombError() | Image.DecompressionBombWarning():
            return limits.exceeded
        case MemoryError():
            return "too large for the memory that is free"
    return getattr(error, "strerror", None) or f"damaged picture: {' '.join(str(error).split())}"


@contextlib.contextmanager
def decoding(source: str | None, limits: Limits, page: int | None = None) -> Iterator[None]:
    """Turns whatever goes wrong within into an `ImageError` that names the source, and the page if one is given."""
    try:
        with _raised_limits:
            yield
    except Exception as error:  # Decoders report damage with many types of exception.
        large = isinstance(error, TooLargeError | Image.DecompressionBombError | Image.DecompressionBombWarning)
        kind = TooLargeError if large else ImageError
        raise kind(source, f"{'' if page is None else f'page {page}: '}{_cause(error, limits)}") from error
