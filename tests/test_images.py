import io
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image

from fcn_text import ImageError, geometry, images
from tests.pictures import encoded, sign

SIGN = sign()[0]
PIXELS = np.asarray(SIGN)
# What a camera stores for each EXIF orientation.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT, 3: Image.Transpose.ROTATE_180, 4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE, 6: Image.Transpose.ROTATE_90, 7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}  # fmt: skip


def assert_is_the_sign(source, error=2.0):
    picture = images.read(source)
    assert (picture.width, picture.height, picture.pixels().dtype) == (*SIGN.size, np.uint8)
    assert abs(picture.pixels().astype(int) - PIXELS).mean() < error


def tagged(image, orientation, kind="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return encoded(image.transpose(STORED[orientation]), kind, exif=exif.tobytes())


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_orientation_is_followed(orientation, kind):
    assert_is_the_sign(tagged(SIGN, orientation, kind))
    assert_is_the_sign(Image.open(io.BytesIO(tagged(SIGN, orientation, kind))))


@pytest.mark.parametrize("orientation", STORED)
def test_a_stored_point_maps_to_where_it_is_displayed(orientation, tmp_path):
    dot = Image.new("L", (30, 20))
    dot.putpixel((4, 7), 255)
    (tmp_path / "dot.png").write_bytes(tagged(dot, orientation, "PNG"))
    stored = np.argwhere(np.asarray(dot.transpose(STORED[orientation])))[:, ::-1] + 0.5
    assert geometry.transform(stored, images.stored_to_displayed(tmp_path / "dot.png")).tolist() == [[4.5, 7.5]]


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("L", "JPEG"),
        ("CMYK", "JPEG"),
        ("P", "PNG"),
        ("P", "GIF"),
        ("1", "TIFF"),
        ("1", "PNG"),
        ("LA", "PNG"),
        ("RGBA", "WEBP"),
        ("RGB", "BMP"),
        ("RGB", "HEIF"),
    ],
)
def test_each_mode_and_format_is_its_rgb_twin(mode, kind):
    assert_is_the_sign(encoded(SIGN.convert(mode), kind), error=3)


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_not_clipped(kind):
    assert_is_the_sign(encoded(Image.fromarray(PIXELS[..., 0].astype(np.uint16) * 257), kind), error=0.01)


@pytest.mark.parametrize(
    "array",
    [
        PIXELS[..., 0],
        PIXELS[..., :1],
        np.dstack([PIXELS, np.full(PIXELS.shape[:2], 255, np.uint8)]),
        PIXELS / 255,
        PIXELS.astype(np.uint16) * 257,
        PIXELS.repeat(2, axis=1)[:, ::2, ::-1],
        np.asfortranarray(PIXELS),
    ],
)
def test_an_array_is_its_uint8_rgb_twin(array):
    assert_is_the_sign(array, error=0.01)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (-PIXELS.astype(np.int64), "int64"),
        (PIXELS.astype(np.float32), "float32"),
        (np.full((4, 4), np.nan), "float64"),
        (PIXELS.transpose(2, 0, 1), r"\(3, 320, 480\)"),
        (PIXELS[None], r"\(1, 320, 480, 3\)"),
        (PIXELS[:0], "empty"),
        (None, "NoneType"),
        (b"", "not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        (encoded(SIGN, "JPEG")[:3000], "truncated"),
        (encoded(SIGN, "PNG")[:3000], "truncated"),
        ("no such.jpg", "no such.jpg: No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_source_names_its_cause(source, cause):
    with pytest.raises(ImageError, match=cause):
        images.read(source).pixels()


def test_pages_are_all_read_and_a_phones_second_frame_is_not_one():
    more = {"save_all": True, "append_images": [Image.new("RGB", (50, 40))]}
    tiff = encoded(SIGN, "TIFF", **more)
    assert [(one.page, one.width) for one in images.pages(tiff)] == [(0, 480), (1, 50)]
    with pytest.raises(ImageError, match="several pages"):
        images.read(tiff)
    assert_is_the_sign(encoded(SIGN, "MPO", **more))


def claiming(width, height):
    """A small PNG whose header claims that size."""
    content = encoded(SIGN, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [16_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    with pytest.raises(ImageError, match="250 megapixels"):
        images.read(claiming(side, side))


def test_a_200_megapixel_photo_opens_and_the_hosts_limit_is_left_alone():
    limit = Image.MAX_IMAGE_PIXELS
    picture = images.read(encoded(Image.new("L", (16_320, 12_240)), "JPEG"))
    assert picture.pixels(0.1).shape == (1530, 2040, 3)
    assert limit == Image.MAX_IMAGE_PIXELS < images.MAX_PIXELS
