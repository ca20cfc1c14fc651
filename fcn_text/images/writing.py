"""Pixels to files that hold nothing else, but for the resolution and an animation's timing."""

import contextlib
import io
import struct
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import IO

import cv2
import numpy as np
from PIL import GifImagePlugin, Image, PngImagePlugin

from fcn_text.geometry import Array
from fcn_text.images.picture import Picture

MEDIA_TYPES = {
    ".jpg": "image/jpeg", ".png": "image/png", ".pdf": "application/pdf", ".tif": "image/tiff", ".tiff": "image/tiff",
    ".gif": "image/gif",
}  # fmt: skip
_LONGEST_JPEG_SIDE = 65_500
PHOTO_SUFFIXES, _PHOTO_FORMATS = (".jpg", ".jpeg", ".heic", ".heif"), ("JPEG", "MPO", "HEIF")
_PNG_HEADER, _INCH = 33, 0.0254  # In bytes, with the signature; and in metres.

# Adds a page: its (H, W, 3) pixels, and the picture that they are a copy of.
Add = Callable[[Array, Picture], None]


def encode(pixels: Array, suffix: str, dpi: tuple[float, float] | None = None) -> bytes:
    """RGB pixels as a ".jpg" or ".png" file."""
    file = io.BytesIO()
    if suffix == ".jpg":
        Image.fromarray(pixels).save(file, "JPEG", quality=95, dpi=dpi or (0, 0))
        return file.getvalue()
    # OpenCV writes PNG several times as fast as Pillow, but has no way to give the resolution.
    content = cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].data
    if dpi:
        PngImagePlugin.putchunk(file, b"pHYs", struct.pack(">IIB", *(round(one / _INCH) for one in dpi), 1))
    return b"".join([content[:_PNG_HEADER], file.getvalue(), content[_PNG_HEADER:]])


def lossy_suffix(width: int, height: int) -> str:
    return ".jpg" if max(width, height) <= _LONGEST_JPEG_SIDE else ".png"


def page_suffix(picture: Picture) -> str:
    """For a copy of one page: JPEG for a photo, and PNG for the rest."""
    named = picture.source and PurePath(picture.source).suffix.lower()
    photo = named in PHOTO_SUFFIXES if named else picture.format in _PHOTO_FORMATS
    return lossy_suffix(picture.width, picture.height) if photo else ".png"


def document_suffix(picture: Picture) -> str | None:
    """For a copy of a picture's whole file, if that is of a kind that is kept together."""
    if picture.format == "TIFF" and picture.pages > 1:
        return ".tiff" if (picture.source or "").lower().endswith(".tiff") else ".tif"
    return {"PDF": ".pdf", "GIF": ".gif"}.get(picture.format or "")


@contextlib.contextmanager
def _pdf(file: IO[bytes]) -> Iterator[Add]:
    """Pillow's `save_all` holds every page at once, and gives them all one resolution."""
    from PIL.PdfParser import PdfDict, PdfName, PdfParser

    writer = PdfParser(f=file, mode="w+b")
    writer.start_writing()
    writer.write_header()
    tree, kids = writer.next_object_id(0), []

    def add(pixels: Array, picture: Picture) -> None:
        lossy = lossy_suffix(picture.width, picture.height) == ".jpg"
        image = writer.write_obj(
            None,
            stream=encode(pixels, ".jpg") if lossy else zlib.compress(pixels.tobytes()),
            Filter=PdfName("DCTDecode" if lossy else "FlateDecode"),
            Type=PdfName("XObject"),
            Subtype=PdfName("Image"),
            Width=picture.width,
            Height=picture.height,
            ColorSpace=PdfName("DeviceRGB"),
            BitsPerComponent=8,
        )
        width, height = (np.array([picture.width, picture.height]) * 72 / (picture.dpi or 72)).round(3).tolist()
        contents = writer.write_obj(None, stream=b"%f 0 0 %f 0 0 cm /image Do" % (width, height))
        page = PdfDict(Type=PdfName("Page"), Parent=tree, MediaBox=[0, 0, width, height], Contents=contents)
        page["Resources"] = PdfDict(XObject=PdfDict(image=image))
        kids.append(writer.write_obj(None, page))

    yield add
    writer.write_obj(tree, Type=PdfName("Pages"), Count=len(kids), Kids=kids)
    writer.write_xref_and_trailer(writer.write_obj(None, Type=PdfName("Catalog"), Pages=tree))


@contextlib.contextmanager
def _tiff(file: IO[bytes]) -> Iterator[Add]:
    from PIL.TiffImagePlugin import AppendingTiffWriter

    writer = AppendingTiffWriter(file)

    def add(pixels: Array, picture: Picture) -> None:
        image, compression = Image.fromarray(pixels), "tiff_adobe_deflate"
        if (colours := image.getcolors(2)) and {colour for _, colour in colours} <= {(0, 0, 0), (255, 255, 255)}:
            image, compression = image.convert("1"), "group4"  # A fax stays one.
        image.save(writer, "TIFF", compression=compression, **({"dpi": picture.dpi} if picture.dpi else {}))
        writer.newFrame()

    yield add


@contextlib.contextmanager
def _gif(file: IO[bytes]) -> Iterator[Add]:
    """Pillow's `save_all` asks for the frames itself, and joins those that are alike."""

    def add(pixels: Array, picture: Picture) -> None:
        frame = Image.fromarray(pixels).quantize()
        if not picture.page:
            frame.info["version"] = b"89a"
            file.writelines(GifImagePlugin.getheader(frame.copy(), info={"loop": picture.loop})[0])
        file.writelines(GifImagePlugin.getdata(frame, duration=picture.duration, include_color_table=True))

    yield add
    file.write(b";")


def document(file: IO[bytes], suffix: str) -> contextlib.AbstractContextManager[Add]:
    """Writes a PDF, TIFF or GIF a page at a time, to a file that can also be read and sought in."""
    return {".pdf": _pdf, ".tif": _tiff, ".tiff": _tiff, ".gif": _gif}[suffix](file)
