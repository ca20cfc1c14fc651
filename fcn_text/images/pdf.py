"""A PDF's pages as pixels, through PDFium."""

import contextlib
import functools
import math
import os
import threading
from collections.abc import Callable, Iterator
from typing import IO

import numpy as np
import pypdfium2
from pypdfium2 import raw

from fcn_text.errors import ImageError
from fcn_text.images.colour import Layers
from fcn_text.images.limits import Limits, decoding
from fcn_text.images.picture import Picture

POINTS = 72  # In an inch.
DEFAULT_DPI = 200  # A footnote of 5 points is then 14 pixels high.
# A photo wrapped at a pixel a point makes a page yards wide, so by default a page gets no more than this: A1's.
_USUAL_PIXELS = 32_000_000
_LEAST_DPI = 72  # Below this, body text would be lost in silence.

Opener = Callable[[], IO[bytes]]

# PDFium serves one thread at a time, even on different documents.
_lock = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


@contextlib.contextmanager
def _document(opener: Opener) -> Iterator[pypdfium2.PdfDocument]:
    """Opened anew for each page, as a document keeps every font and picture that it has rendered."""
    with opener() as file, _lock:
        try:
            with pypdfium2.PdfDocument(file) as document:
                yield document
        except pypdfium2.PdfiumError as error:
            locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            cause = "an encrypted PDF; save a copy without its password" if locked else f"damaged PDF: {error}"
            raise ImageError(None, cause) from None


def _pixel_size(size: tuple[float, float], dpi: float) -> tuple[int, int]:
    """As pypdfium2 rounds it."""
    return math.ceil(size[0] * _scale(dpi)), math.ceil(size[1] * _scale(dpi))


def _scale(dpi: float) -> float:
    return dpi / POINTS * (1 - 1e-9)  # So that a side of just 2200 pixels is not rounded up to 2201.


def _dpi(size: tuple[float, float], limits: Limits) -> float:
    """The one asked for, or less for a page that would pass the pixel limit."""

    def fitting(pixels: float) -> float:
        # Solves (width * scale + 1) * (height * scale + 1) = pixels, as each side is rounded up.
        area, half = max(size[0] * size[1], 1), sum(size) / 2
        return math.floor(10 * POINTS * (math.sqrt(half**2 + area * (pixels - 1)) - half) / area) / 10

    wanted = limits.dpi or max(min(DEFAULT_DPI, fitting(_USUAL_PIXELS)), 1)
    return min(wanted, max(fitting(limits.max_pixels), _LEAST_DPI))


def _render(opener: Opener, name: str | None, number: int, dpi: float, limits: Limits, scale: float) -> Layers:
    with decoding(name, limits, number), _document(opener) as document:
        document.init_forms()  # Or what was typed into a form is not drawn.
        page = document[number]
        limits.check(*_pixel_size(page.get_size(), dpi))
        for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
            if math.prod(size := image.get_px_size()):
                limits.check(*size)
        with contextlib.closing(page.render(_scale(dpi), rev_byteorder=True)) as bitmap:
            return (np.array(bitmap.to_numpy()),)


def pages(opener: Opener, name: str | None, limits: Limits) -> Iterator[Picture]:
    """Each page, to be rendered when its pixels are asked for. A damaged one fails then, and alone."""
    with _document(opener) as document:
        sizes = [(1.0, 1.0)] * len(document)
        for number in range(len(sizes)):
            with contextlib.suppress(pypdfium2.PdfiumError):
                sizes[number] = document.get_page_size(number)
    for number, size in enumerate(sizes):
        dpi = _dpi(size, limits)
        render = functools.partial(_render, opener, name, number, dpi, limits)
        yield Picture(*_pixel_size(size, dpi), render, name, number, len(sizes), "PDF", (dpi, dpi))
