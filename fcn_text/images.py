"""Whatever users call a picture, to upright 8-bit RGB pixels. Pillow is the one decoder."""

import contextlib
import io
import math
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

from fcn_text.errors import ImageError
from fcn_text.geometry import Array

MAX_PIXELS = 250_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "HEIF", "AVIF", "PPM", "JPEG2000")
_JPEG = ("JPEG", "MPO")
SUFFIXES = frozenset(
    f".{name}" for name in "jpg jpeg jpe jfif mpo png webp tif tiff bmp gif heic heif avif ppm pgm pbm jp2".split()
)

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Image.Image | Array

pillow_heif.register_heif_opener()


class _RaisedLimit:
    """Pillow's pixel limit is process-wide, and below a phone's photos: ours holds only while we decode."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._hosts = Image.MAX_IMAGE_PIXELS

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._hosts, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                Image.MAX_IMAGE_PIXELS = self._hosts


_raised_limit = _RaisedLimit()
_TOO_BIG = f"more than the limit of {MAX_PIXELS // 10**6} megapixels"


@contextlib.contextmanager
def _decoding(source: str | None) -> Iterator[None]:
    try:
        with _raised_limit:
            yield
    except ImageError:
        raise
    except Image.UnidentifiedImageError:
        raise ImageError(source, f"not a picture in a known format ({', '.join(FORMATS)})") from None
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise ImageError(source, _TOO_BIG) from None
    except MemoryError:
        raise ImageError(source, "too large for the memory that is free") from None
    except Exception as error:  # Decoders report damage with many types of exception.
        cause = getattr(error, "strerror", None) or f"damaged picture: {' '.join(str(error).split())}"
        raise ImageError(source, cause) from error


def _check_size(width: int, height: int, source: str | None) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise ImageError(source, f"{width}x{height} pixels is {_TOO_BIG if width * height else 'empty'}")


def _flatten(image: Image.Image) -> Image.Image:
    """Lays an RGBA image on white, black or grey: whichever its visible pixels stand out from most."""
    alpha = image.getchannel("A")
    if alpha.getextrema() == (255, 255):
        return image.convert("RGB")
    counts = np.array(image.convert("L").histogram(mask=alpha))
    shade = max((255, 0, 128), key=lambda shade: counts @ np.sqrt(abs(np.arange(256) - shade)))
    flat = Image.new("RGB", image.size, (shade,) * 3)
    flat.paste(image, mask=alpha)
    return flat


def _from_image(image: Image.Image, source: str | None) -> Array:
    _check_size(*image.size, source)
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16-bit grey to white.
        return _from_array(np.asarray(image).clip(0, 65535).astype(np.uint16), source)
    if image.mode == "F":
        return _from_array(np.asarray(image), source)
    if image.has_transparency_data:
        image = _flatten(image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _from_array(array: Array, source: str | None) -> Array:
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (3,), (4,)):
        raise ImageError(source, f"an array of shape {array.shape} is not HxW, HxWx1, HxWx3 or HxWx4")
    _check_size(array.shape[1], array.shape[0], source)
    if array.dtype == np.uint16:
        array = (array >> 8).astype(np.uint8)
    elif array.dtype == bool:
        array = array * np.uint8(255)
    elif array.dtype.kind == "f":
        if not (array.min() > -0.01 and array.max() < 1.01):
            raise ImageError(source, f"a {array.dtype} array must lie in 0..1; pass 0..255 as uint8")
        array = np.rint(array.clip(0, 1) * 255).astype(np.uint8)
    elif array.dtype != np.uint8:
        raise ImageError(source, f"an array of dtype {array.dtype} is not uint8, uint16, bool or float")
    array = np.atleast_3d(array)
    if array.shape[2] == 4:
        return np.asarray(_flatten(Image.fromarray(array)))
    return np.ascontiguousarray(array if array.shape[2] == 3 else array.repeat(3, axis=2))


class Picture:
    """One page, as it is displayed. A file is decoded only when it is asked for, and a JPEG only as finely."""

    def __init__(
        self,
        content: Array | bytes,
        size: tuple[int, int],
        source: str | None = None,
        page: int = 0,
        decoded: Array | None = None,
    ) -> None:
        self.width, self.height = size
        self.source = source
        self.page = page
        self._content = content
        self._decoded = decoded

    @classmethod
    def of(cls, pixels: Array, source: str | None = None, page: int = 0) -> Picture:
        return cls(pixels, (pixels.shape[1], pixels.shape[0]), source, page)

    def pixels(self, scale: float = 1.0) -> Array:
        """(H, W, 3) uint8 RGB, at full size or reduced to no less than `scale` of it. Not to be written to."""
        if not isinstance(self._content, bytes):
            return self._content
        scale, decoded = min(scale, 1.0), self._decoded
        if decoded is None or decoded.shape[1] < self.width * scale or decoded.shape[0] < self.height * scale:
            with _decoding(self.source), Image.open(io.BytesIO(self._content), formats=FORMATS) as image:
                if image.format in _JPEG:
                    image.draft(None, (math.ceil(image.width * scale), math.ceil(image.height * scale)))
                self._decoded = decoded = _from_image(image, self.source)
        return decoded

    def forget(self) -> None:
        """Frees the decoded pixels, which the file's bytes can give again."""
        self._decoded = None


def name_of(source: Any) -> str | None:
    """The path that a source came from, if it has one."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "filename", getattr(source, "name", 0))
    return os.fsdecode(name) if name and isinstance(name, str | os.PathLike) else None


def _opened(source: Source) -> IO[bytes]:
    if isinstance(source, str | os.PathLike):
        return open(source, "rb") if os.path.isfile(source) else io.BytesIO(Path(source).read_bytes())  # A pipe.
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    if hasattr(source, "read") and isinstance(content := source.read(), bytes):
        return io.BytesIO(content)
    raise ImageError(None, f"a {type(source).__name__} is not a path, bytes, binary file, PIL image or array")


def _turned(image: Image.Image) -> bool:
    """Whether the displayed width is the stored height. Pillow reports a TIFF's size already turned."""
    return image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)


def _pages(source: Source, name: str | None) -> Iterator[Picture]:
    if isinstance(source, np.ndarray):
        yield Picture.of(_from_array(source, name), name)
    elif isinstance(source, Image.Image):
        yield Picture.of(_from_image(source, name), name)
    else:
        with _opened(source) as file, Image.open(file, formats=FORMATS) as image:
            _check_size(*image.size, name)
            # A phone JPEG's second frame is a depth map or a preview, and no page.
            count = 1 if image.format in _JPEG else getattr(image, "n_frames", 1)
            if count > 1:
                for page in range(count):
                    image.seek(page)
                    yield Picture.of(_from_image(image, name), name, page)
            else:
                size = image.size[::-1] if _turned(image) else image.size
                # Finding a PNG's EXIF has just decoded it.
                decoded = _from_image(image, name) if image.format == "PNG" else None
                file.seek(0)
                yield Picture(file.read(), size, name, decoded=decoded)


def pages(source: Source) -> Iterator[Picture]:
    """Each page or frame of a file. An array or a PIL image is one page."""
    name = name_of(source)
    found = _pages(source, name)
    while True:
        with _decoding(name):
            picture = next(found, None)
        if picture is None:
            return
        yield picture


def read(source: Source) -> Picture:
    """The one page of a source."""
    found = pages(source)
    picture = next(found)
    if next(found, None):
        raise ImageError(picture.source, "has several pages; `detect_many` gives a result for each")
    return picture


def encode(pixels: Array, suffix: str) -> bytes:
    """RGB pixels as a ".jpg" or ".png" file, with no metadata."""
    return cv2.imencode(suffix, cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()


def stored_to_displayed(path: Path) -> Array:
    """The 2x3 matrix that takes a point on a file's stored pixels to where EXIF orientation displays it."""
    with _decoding(str(path)), Image.open(path, formats=FORMATS) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
        x = [-1, 0, image.width] if orientation in (2, 3, 7, 8) else [1, 0, 0]
        y = [0, -1, image.height] if orientation in (3, 4, 6, 7) else [0, 1, 0]
    return np.array([y, x] if orientation in (5, 6, 7, 8) else [x, y])


def _raise(error: OSError) -> None:
    raise error


def find(folder: Path) -> list[Path]:
    """The pictures in a folder and below it, sorted. Hidden files and folders are passed over."""
    found = []
    for parent, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if name[0] != "." and Path(name).suffix.lower() in SUFFIXES]
    return sorted(found)
