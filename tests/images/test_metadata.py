import io
import random
import struct

import numpy as np
import pytest
from PIL import ExifTags, Image, PngImagePlugin, TiffImagePlugin

from fcn_text import Detector, ImageError, TooLargeError, images
from tests.pictures import encoded
from tests.test_images import SIGN, STORED, assert_is_the_sign, claiming

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def exif(*entries):
    """From (tag, type, count, four bytes) entries."""
    table = b"".join(struct.pack("<HHI4s", *entry) for entry in entries)
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(entries)) + table + bytes(4)


SIDEWAYS = (ExifTags.Base.Orientation, 3, 1, b"\6")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(
    "bad",
    [(ExifTags.Base.XResolution, 2, 3, b"72"), (ExifTags.IFD.Exif, 4, 1, b"\xff\xff\xff\x0f"), (0x9999, 99, 1, b"")],
)
def test_one_bad_tag_costs_neither_the_picture_nor_its_orientation(kind, bad):
    assert_is_the_sign(encoded(SIGN.transpose(STORED[6]), kind, exif=exif(SIDEWAYS, bad)))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_junk_exif_counts_as_none(kind):
    good = exif((ExifTags.Base.Make, 2, 4, b"abc"))
    content = encoded(SIGN, kind, exif=good)
    start = max(content.find(b"II*\0"), content.find(b"MM\0*"))
    junk = b"this is not EXIF at all"
    broken = content[:start] + junk + content[start + len(junk) :]
    assert_is_the_sign(encoded(SIGN, kind, exif=b"Exif\0\0" + junk) if kind == "PNG" else broken)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_no_damage_to_exif_refuses_a_picture(kind):
    rng, small = random.Random(0), Image.new("RGB", (8, 8))
    for _ in range(150):
        tags = bytearray(exif(SIDEWAYS, (ExifTags.Base.XResolution, 5, 1, b"\x08"), (ExifTags.IFD.Exif, 4, 1, b"\x08")))
        for _ in range(3):
            tags[rng.randrange(6, len(tags))] = rng.choice([0, 1, 2, 5, 7, 11, 255])
        assert images.read(encoded(small, kind, exif=bytes(tags))).pixels().shape == (8, 8, 3)


def test_megabytes_of_xmp_are_no_fault_and_the_hosts_limit_is_left_alone():
    info, limit = PngImagePlugin.PngInfo(), PngImagePlugin.MAX_TEXT_CHUNK
    info.add_itxt("XML:com.adobe.xmp", "<rdf:li/>" * 500_000, zip=True)
    assert_is_the_sign(encoded(SIGN, "PNG", pnginfo=info))
    assert limit == PngImagePlugin.MAX_TEXT_CHUNK < 2_000_000


def subfiles(*frames):
    file = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(file) as writer:
        for image, tags in frames:
            image.save(writer, "TIFF", tiffinfo=tags)
            writer.newFrame()
    return file.getvalue()


@pytest.mark.parametrize("tags", [{254: 1}, {254: 3}, {255: 2}, {254: 4}])
def test_a_tiffs_thumbnails_and_masks_are_no_pages(tags):
    page, thumbnail = (SIGN, {254: 2}), (SIGN.resize((60, 40)), tags)
    assert_is_the_sign(subfiles(page, thumbnail))
    assert_is_the_sign(subfiles(thumbnail, page))
    both = subfiles(page, thumbnail, page, thumbnail)
    assert [(one.page, one.pages, one.width) for one in images.pages(both)] == [(0, 2, 480), (1, 2, 480)]
    assert images.count_pages(both) == 2


@pytest.mark.parametrize("kind", ["TIFF", "PNG", "JPEG"])
@pytest.mark.parametrize("sideways", [False, True])
def test_a_fax_is_boxed_in_its_own_pixels_and_cropped_in_square_ones(detector, kind, sideways):
    fax, options = SIGN.resize((480, 160)), {"dpi": (200, 100)}
    if sideways:
        fax, options = fax.transpose(STORED[6]), {"dpi": (100, 200), "exif": exif(SIDEWAYS)}
    found, square = detector.detect(encoded(fax, kind, **options)), detector.detect(SIGN)
    assert (found.width, found.height) == (480, 160)
    np.testing.assert_allclose(found.quads, square.quads * (1, 0.5), atol=4)
    np.testing.assert_allclose([one.shape for one in found.crops()], [one.shape for one in square.crops()], atol=8)
    assert found.mask()[np.asarray(SIGN.resize((480, 160)))[..., 0] < 128].all()


def test_a_resolution_that_is_stale_or_senseless_stretches_nothing():
    fax = Image.open(io.BytesIO(encoded(SIGN.resize((480, 160)), "TIFF", dpi=(200, 100))))
    assert images.read(fax).square_size == images.read(fax.resize((480, 320))).square_size == (480, 320)
    for dpi in ((1, 2), (3000, 72), (204, 196)):
        assert images.read(encoded(SIGN, "PNG", dpi=dpi)).square_size == SIGN.size


def test_max_pixels_refuses_every_kind_of_source_before_decoding():
    detector = Detector(max_pixels=100_000)
    for source in (claiming(15_000, 15_000), encoded(SIGN, "JPEG"), SIGN, np.asarray(SIGN)):
        with pytest.raises(TooLargeError, match=r"limit of 0\.1 megapixels"):
            detector.detect(source)
    errors, small = [], (SIGN.resize((300, 200)), {})
    pages = detector.detect_many(subfiles(small, (SIGN, {}), small), on_error=errors.append)
    assert [found.page for found in pages] == [0, 2]
    assert [(isinstance(error, ImageError), error.cause[:7]) for error in errors] == [(True, "page 1:")]
