"""The little that a file's metadata decides. Metadata that is broken counts as absent."""

import contextlib
from pathlib import Path
from typing import IO

import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin

from fcn_text.geometry import Array
from fcn_text.images.limits import FORMATS, Limits, decoding

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT, 3: Image.Transpose.ROTATE_180, 4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE, 6: Image.Transpose.ROTATE_270, 7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}  # fmt: skip
_SIDEWAYS = (5, 6, 7, 8)
# Outside this, a resolution is a placeholder, such as 1x1, or is damaged.
_LEAST_DPI, _MOST_DPI = 20, 20_000
_REDUCED, _MASK = 1, 4  # Bits of a TIFF's NewSubfileType.
_OLD_REDUCED = 2  # A value of its SubfileType.


class _Jpeg(JpegImagePlugin.JpegImageFile):
    """Pillow's, less a step in which an empty resolution tag makes it disown the file."""

    def _read_dpi_from_exif(self) -> None:
        pass


def opened(file: IO[bytes]) -> Image.Image:
    """`Image.open`, whatever the state of a JPEG's EXIF."""
    try:
        return Image.open(file, formats=FORMATS)
    except Image.UnidentifiedImageError as error:
        try:
            file.seek(0)
            return _Jpeg(file)
        except SyntaxError:
            raise error from None


def orientation(image: Image.Image) -> int:
    """EXIF's, from 1 to 8. Finding a PNG's may decode it, and hide that it is damaged: load that first."""
    with contextlib.suppress(Exception):  # The parser reports damage with many types of exception.
        if (value := image.getexif().get(ExifTags.Base.Orientation)) in _UPRIGHT:
            return int(value)
    return 1


def upright(image: Image.Image) -> Image.Image:
    """A loaded image as it is displayed. `ImageOps.exif_transpose` also rewrites the tags, and fails on a bad one."""
    return image if (turn := orientation(image)) == 1 else image.transpose(_UPRIGHT[turn])


def displayed_size(image: Image.Image) -> tuple[int, int]:
    """Pillow reports a TIFF's size already turned."""
    return image.size[::-1] if image.format != "TIFF" and orientation(image) in _SIDEWAYS else image.size


def dpi(image: Image.Image) -> tuple[float, float] | None:
    """Across and down, as displayed. An image that was made from another has its `info`, which may be stale."""
    with contextlib.suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        across, down = map(float, image.info["dpi"])
        if image.format and all(_LEAST_DPI <= one <= _MOST_DPI for one in (across, down)):
            return (down, across) if orientation(image) in _SIDEWAYS else (across, down)
    return None


def _is_page(image: Image.Image, frame: int) -> bool:
    with contextlib.suppress(SyntaxError, ValueError):  # Pillow has no mode for a mask, but has read its tags.
        image.seek(frame)
    tags = image.tag_v2  # type: ignore[attr-defined]
    kind = tags.get(ExifTags.Base.NewSubfileType)
    aside = isinstance(kind, int) and kind & (_REDUCED | _MASK)
    return not aside and tags.get(ExifTags.Base.SubfileType) != _OLD_REDUCED


def frames(image: Image.Image) -> list[int]:
    """The frames that are pages: not a TIFF's thumbnails and masks, nor a phone JPEG's depth map or preview."""
    if image.format != "TIFF":
        return list(range(1 if image.format == "MPO" else getattr(image, "n_frames", 1)))
    pages: list[bool] = []
    with contextlib.suppress(EOFError):
        while True:
            pages.append(_is_page(image, len(pages)))
    return [frame for frame, is_page in enumerate(pages) if is_page] or list(range(len(pages)))


def stored_to_displayed(path: Path) -> Array:
    """The 2x3 matrix that takes a point on a file's stored pixels to where EXIF orientation displays it."""
    with decoding(str(path), Limits()), open(path, "rb") as file:
        image = opened(file)
        turn = orientation(image)
        x = [-1, 0, image.width] if turn in (2, 3, 7, 8) else [1, 0, 0]
        y = [0, -1, image.height] if turn in (3, 4, 6, 7) else [0, 1, 0]
    return np.array([y, x] if turn in _SIDEWAYS else [x, y])
