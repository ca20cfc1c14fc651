"""Pixels of any mode and depth, to 8-bit RGB."""

import contextlib
import re
import sys
from collections.abc import Callable

import numpy as np
from PIL import ExifTags, Image

from fcn_text.errors import ImageError
from fcn_text.geometry import Array
from fcn_text.images import metadata, transparency
from fcn_text.images.limits import Limits

# (H, W, 3) uint8 arrays: the picture to show, and after it, if that hides something, those to search in its place.
Layers = tuple[Array, ...]

_DEPTHS = (1, 8, 10, 12, 14, 16, 20, 24, 28, 31, 32)  # The bits that masks, sensors and scanners fill.
_HOT_SHARE, _MOST_HOT = 1e-4, 16  # So few pixels above a depth are a sensor's faults.
_DEEP_COLOUR = re.compile(r"(RGB[AX]?;16)([BLN])")  # Pillow's raw modes that keep each sample's high byte only.
_OTHER_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}
_STRIP = 250_000  # Pixels: about what the cache holds.
_DIM = 64  # High bytes under this leave two of 16 bits unused.


def _eight_bits(levels: Array) -> Array:
    """Whole numbers from 0, scaled by the bits that they fill. Contrast is not stretched, so a blank stays one."""
    hot = min(_HOT_SHARE * levels.size, _MOST_HOT)
    depth = next((bits for bits in _DEPTHS if np.count_nonzero(levels > 2**bits - 1) <= hot), None)
    if depth is None:
        raise ImageError(None, f"its {levels.dtype} values need more than {_DEPTHS[-1]} bits")
    if depth == 1:
        return np.asarray((levels > 0) * np.uint8(255))
    return np.asarray((levels >> depth - 8).clip(max=255).astype(np.uint8))


def _is_unit(array: Array) -> bool:
    return bool(array.min() > -0.01 and array.max() < 1.01)


def _bytes(array: Array) -> Array:
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind == "f":
        if not _is_unit(array):
            raise ImageError(None, f"a {array.dtype} array must lie in 0..1; pass 0..255 as uint8")
        return np.asarray(np.rint(array.clip(0, 1) * 255).astype(np.uint8))
    if array.dtype.kind not in "bui":
        raise ImageError(None, f"an array of dtype {array.dtype} holds no whole numbers, bools or floats")
    if array.min() < 0:
        raise ImageError(None, f"a {array.dtype} array must hold no negative value")
    return _eight_bits(array)


def from_array(array: Array, limits: Limits) -> Layers:
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (2,), (3,), (4,)):
        raise ImageError(None, f"an array of shape {array.shape} is not HxW, or HxWxC with 1 to 4 channels")
    limits.check(array.shape[1], array.shape[0])
    array = np.atleast_3d(array)
    if array.shape[2] in (2, 4):  # Alpha may fill more bits than the colours do.
        both = np.dstack([_bytes(array[..., :-1]), _bytes(array[..., -1])])
        return transparency.flatten(Image.fromarray(both).convert("RGBA"))
    array = _bytes(array)
    return (np.ascontiguousarray(array if array.shape[2] == 3 else array.repeat(3, axis=2)),)


def _deep_grey(image: Image.Image, tags: dict[int, object]) -> Array:
    """Modes I, I;16 and F, which Pillow's own conversion clips to white."""
    levels = np.asarray(image)
    if image.mode == "F":
        levels = np.nan_to_num(levels, posinf=0, neginf=0)
        levels = levels - min(levels.min(), 0)
        return levels if _is_unit(levels) else levels / max(levels.max(), 255 if levels.max() > 16 else 0)
    if image.mode == "I" and tags and tags.get(ExifTags.Base.SampleFormat, (1,)) == (1,):
        levels = levels.view(np.uint32)  # Pillow reads unsigned samples into signed ones.
    elif (least := int(levels.min())) < 0:
        levels = levels.astype(np.int64) - least
    grey = _eight_bits(levels)
    if tags.get(ExifTags.Base.PhotometricInterpretation) == 0:  # White is zero, which Pillow heeds up to 8 bits.
        grey = ~grey
    clear = image.info.get("transparency")
    return np.dstack([grey, (levels != clear) * np.uint8(255)]) if isinstance(clear, int) else grey


def _raw_mode(image: Image.Image) -> str:
    arguments = image.tile[0].args if getattr(image, "tile", None) else None  # type: ignore[attr-defined]
    return str(arguments[0] if isinstance(arguments, tuple) and arguments else arguments)


def _low_bytes(image: Image.Image) -> Array:
    """Of a 16-bit colour image that is not loaded yet: in the other byte order, they are the ones that Pillow keeps."""
    mode = _DEEP_COLOUR.sub(lambda found: found[1] + _OTHER_ORDER[found[2]], _raw_mode(image))
    image.tile = [  # type: ignore[attr-defined]
        tile._replace(args=(mode, *tile.args[1:]) if isinstance(tile.args, tuple) else mode)
        for tile in image.tile  # type: ignore[attr-defined]
    ]
    image.load()
    return np.asarray(metadata.upright(image))


def _rgb(image: Image.Image) -> Array:
    """In strips, as converting and exporting it whole would hold three more copies."""
    pixels, rows = np.empty((image.height, image.width, 3), np.uint8), _STRIP // image.width + 1
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        pixels[top : top + rows] = np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    return pixels


def from_image(image: Image.Image, limits: Limits, reopen: Callable[[], Image.Image] | None = None) -> Layers:
    """`reopen` gives the same frame once more, not loaded, for the rare file that has to be decoded twice."""
    limits.check(*image.size)
    deep_colour, tags = _DEEP_COLOUR.fullmatch(_raw_mode(image)), {}
    if image.format == "TIFF":
        for tag in (ExifTags.Base.SampleFormat, ExifTags.Base.PhotometricInterpretation):
            with contextlib.suppress(KeyError):
                tags[int(tag)] = image.tag_v2[tag]  # type: ignore[attr-defined]
    image.load()
    image = metadata.upright(image)
    if image.mode.startswith(("I", "F")):
        return from_array(_deep_grey(image, tags), limits)
    if deep_colour and reopen and (high := np.asarray(image))[..., :3].max() < _DIM:
        return from_array(high.astype(np.uint16) << 8 | _low_bytes(reopen()), limits)
    if image.has_transparency_data:
        return transparency.flatten(image.convert("RGBA"))
    return (_rgb(image),)
