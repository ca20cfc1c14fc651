"""A source's pages. Pillow is the one decoder of pictures."""

import functools
import io
import itertools
import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import Image

from fcn_text.errors import ImageError
from fcn_text.geometry import Array
from fcn_text.images import colour, metadata
from fcn_text.images.colour import Layers
from fcn_text.images.limits import Limits, decoding
from fcn_text.images.picture import Picture

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Image.Image | Array

_DEFAULT = Limits()
_PDF_HEADER, _PDF_HEADER_WITHIN = b"%PDF-", 1024


class _File:
    """A file on disk, which opens only for as long as it is the one that was first seen."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.path.abspath(path)
        self._seen = self._state()

    def _state(self) -> tuple[int, int]:
        status = os.stat(self._path)
        return status.st_size, status.st_mtime_ns

    def __call__(self) -> IO[bytes]:
        if self._state() != self._seen:
            raise ImageError(None, "the file has changed since it was searched")
        return open(self._path, "rb")


def name_of(source: Any) -> str | None:
    """The path that a source came from, if it has one."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "filename", getattr(source, "name", 0))
    return os.fsdecode(name) if name and isinstance(name, str | os.PathLike) else None


def _opener(source: Source) -> Callable[[], IO[bytes]]:
    if isinstance(source, str | os.PathLike):
        if os.path.isfile(source):
            return _File(source)
        content = Path(source).read_bytes()  # A pipe.
    elif isinstance(source, bytes | bytearray | memoryview):
        content = bytes(source)
    elif not (hasattr(source, "read") and isinstance(content := source.read(), bytes)):
        raise ImageError(None, f"a {type(source).__name__} is not a path, bytes, binary file, PIL image or array")
    return functools.partial(io.BytesIO, content)


def _frame(file: IO[bytes], frame: int) -> Image.Image:
    image = metadata.opened(file)
    image.seek(frame)
    return image


def _decode(content: bytes, frame: int, name: str | None, limits: Limits, scale: float) -> Layers:
    with decoding(name, limits), _frame(file := io.BytesIO(content), frame) as image:
        if image.format in ("JPEG", "MPO"):
            image.draft(None, (math.ceil(image.width * scale), math.ceil(image.height * scale)))
        return colour.from_image(image, limits, lambda: _frame(file, frame))


def _page(file: IO[bytes], image: Image.Image, name: str | None, limits: Limits, alone: bool) -> Picture:
    """The frame that `image` is at. One of several is decoded now, as the next may be drawn over it."""
    limits.check(*image.size)
    frame, decoded = image.tell(), Layers()
    reopen = functools.partial(_frame, file, frame)
    if image.format == "PNG":  # Its EXIF may follow its pixels.
        decoded = colour.from_image(image, limits, reopen)
    dpi = metadata.dpi(image)  # Decoding a TIFF drops the orientation that this needs.
    if alone:
        size = metadata.displayed_size(image)
        file.seek(0)
        picture = Picture(*size, functools.partial(_decode, file.read(), frame, name, limits), name, decoded=decoded)
    else:
        picture = Picture.of(decoded or colour.from_image(image, limits, reopen), name)
    picture.format, picture.dpi = image.format, dpi
    picture.duration, picture.loop = image.info.get("duration", 0), image.info.get("loop")
    limits.check(*picture.square_size)
    return picture


def _image_or_pdf(file: IO[bytes]) -> Image.Image | None:
    """None stands for a PDF."""
    try:
        return metadata.opened(file)
    except Image.UnidentifiedImageError:
        file.seek(0)
        if _PDF_HEADER in file.read(_PDF_HEADER_WITHIN):
            return None
        raise


def _file_pages(opener: Callable[[], IO[bytes]], name: str | None, limits: Limits) -> Iterator[Picture | ImageError]:
    with opener() as file:
        if (image := _image_or_pdf(file)) is None:
            from fcn_text.images import pdf

            yield from pdf.pages(opener, name, limits)
            return
        frames = metadata.frames(image)
        for page, frame in enumerate(frames):
            try:
                with decoding(name, limits, page if len(frames) > 1 else None):
                    image.seek(frame)
                    picture = _page(file, image, name, limits, len(frames) == 1)
            except ImageError as error:
                yield error
                if image.format != "TIFF":  # An animation's later frames are drawn over this one.
                    return
            else:
                picture.page, picture.pages = page, len(frames)
                yield picture


def _reread(file: _File, name: str | None, page: int, limits: Limits, scale: float) -> Layers:
    with decoding(name, limits):
        picture = next(itertools.islice(_file_pages(file, name, limits), page, None))
        if isinstance(picture, ImageError):
            raise picture
    return picture.decoded or picture.decode(scale)


def _attempts(source: Source, name: str | None, limits: Limits) -> Iterator[Picture | ImageError]:
    if isinstance(source, np.ndarray):
        yield Picture.of(colour.from_array(source, limits), name)
    elif isinstance(source, Image.Image):
        limits.check(*source.size)
        if source.format == "PNG":
            source.load()
        dpi = metadata.dpi(source)
        picture = Picture.of(colour.from_image(source, limits), name, dpi=dpi)
        limits.check(*picture.square_size)
        yield picture
    else:
        for one in _file_pages(opener := _opener(source), name, limits):
            if isinstance(one, Picture) and isinstance(opener, _File):
                one.reread = functools.partial(_reread, opener, name, one.page, limits)
            yield one


def attempts(source: Source, limits: Limits = _DEFAULT) -> Iterator[Picture | ImageError]:
    """Each page or frame of a file, or in its place the error that lost it. An array or a PIL image is one page."""
    name = name_of(source)
    found = _attempts(source, name, limits)
    try:
        while True:
            with decoding(name, limits):
                one = next(found, None)
            if one is None:
                return
            yield one
    except ImageError as error:
        yield error


def pages(source: Source, limits: Limits = _DEFAULT) -> Iterator[Picture]:
    """As `attempts`, but the first error is raised."""
    for one in attempts(source, limits):
        if isinstance(one, ImageError):
            raise one
        yield one


def read(source: Source, limits: Limits = _DEFAULT) -> Picture:
    """The one page of a source."""
    picture = next(pages(source, limits))
    if picture.pages > 1:
        raise ImageError(picture.source, "has several pages; `detect_many` gives a result for each")
    return picture


def count_pages(source: str | os.PathLike[str] | bytes) -> int:
    """A file's pages, with none decoded."""
    with decoding(name_of(source), _DEFAULT), _opener(source)() as file:
        image = _image_or_pdf(file)
        return next(pages(source)).pages if image is None else len(metadata.frames(image))
