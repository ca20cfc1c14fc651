import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageSequence

from fcn_text import Detector, ImageError, TooLargeError, images
from tests.pictures import encoded
from tests.test_images import SIGN

FONT = b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"


def pdf(*texts, size=(300, 200), page=b"", trailer=b"", points=20):
    """A page for each text, with a text layer and an author. PDFium rebuilds the missing table of offsets."""
    kids = b" ".join(b"%d 0 R" % (3 + 2 * number) for number in range(len(texts)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(texts), kids)]
    for text in texts:
        shown = b"BT /F %d Tf 30 100 Td (%s) Tj ET" % (points, text.encode())
        box = b"/MediaBox[0 0 %d %d]/Contents %d 0 R" % (*size, len(objects) + 2)
        objects += [b"<</Type/Page/Parent 2 0 R%s>>" % (box + FONT + page)]
        objects += [b"<</Length %d>>stream\n%s\nendstream" % (len(shown), shown)]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % (number + 1, one) for number, one in enumerate(objects))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R/Info<</Author(secret)>>" + trailer + b">>\n%%EOF"


LOCKED = pdf(
    "Market", trailer=b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32)
)


def test_each_page_has_a_result_from_a_path_bytes_or_a_file(detector, tmp_path):
    (path := tmp_path / "no suffix").write_bytes(content := pdf("Harbour Lights", "", "Market Street"))
    for source in (path, content, io.BytesIO(content)):
        pages = [(one.page, len(one), one.width, one.to_dict()["dpi"]) for one in detector.detect_many([source])]
        assert pages == [(0, 1, 834, 200), (1, 0, 834, 200), (2, 1, 834, 200)]


def test_the_default_resolution_finds_a_footnote(detector):
    found = detector.detect(pdf("please keep this gate shut daily", size=(612, 792), points=5))
    assert (len(found), found.width, found.height) == (1, 1700, 2200)


@pytest.mark.parametrize("turn", [b"/Rotate 90", b"/Rotate 270/CropBox[10 10 290 151.3]"])
def test_a_turned_or_cropped_page_is_the_size_that_it_says(turn):
    picture = images.read(pdf("Market", page=turn), images.Limits(dpi=100))
    assert picture.pixels().shape == (picture.height, picture.width, 3)
    assert picture.height > picture.width


def test_a_page_is_rendered_within_the_limit_or_refused():
    poster = images.read(pdf("Market", size=(14_400, 14_400)))
    assert 30e6 < poster.width * poster.height <= 32e6
    assert 0.99e5 < images.read(pdf("Market"), images.Limits(100_000)).pixels()[..., 0].size <= 1e5
    for source in (pdf("Market", size=(612, 792)), encoded(Image.new("1", (2000, 2000)), "PDF", resolution=2000)):
        with pytest.raises(TooLargeError):
            images.read(source, images.Limits(100_000)).pixels()


def test_an_encrypted_or_broken_pdf_or_page_costs_only_itself(detector):
    errors, torn = [], pdf("Market", "Market", "Market").replace(b"5 0 R 7", b"99 0 R 7")
    results = detector.detect_many([LOCKED, b"%PDF-1.7 junk", torn, SIGN], on_error=errors.append)
    assert [(one.index, one.page) for one in results] == [(2, 0), (2, 2), (3, 0)]
    assert [(error.index, error.cause[:11]) for error in errors] == [
        (0, "an encrypte"),
        (1, "damaged PDF"),
        (2, "page 1: dam"),
    ]


def test_results_hold_no_pixels_and_render_again_only_from_the_same_file(detector, tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(pdf("Harbour Lights", "Market Street"))
    first, second = detector.detect_many([path])
    assert not first.picture.decoded
    assert pickle.loads(pickle.dumps(first)).crops()[0].min() < 50
    path.write_bytes(pdf("Another", "file"))
    with pytest.raises(ImageError, match="has changed"):
        second.redact()


def test_threads_may_render_at_once():
    sources = [pdf(f"Platform {number}") for number in range(4)]
    expected = [images.read(source).pixels() for source in sources]
    with ThreadPoolExecutor(8) as pool:
        for number, pixels in enumerate(pool.map(lambda source: images.read(source).pixels(), sources * 15)):
            np.testing.assert_array_equal(pixels, expected[number % 4])


def test_a_redacted_pdf_is_pixels_alone_on_pages_of_the_same_size():
    copy = Detector(dpi=144).redact(pdf("Harbour Lights", "Market Street"))
    assert (copy.suffix, copy.media_type) == (".pdf", "application/pdf")
    assert not any(word in copy.content for word in (b"secret", b"/Info", b"/Font", b"Date"))
    with pypdfium2.PdfDocument(copy.content) as document:
        assert [(page.get_size(), page.get_textpage().count_chars()) for page in document] == [((300, 200), 0)] * 2
    for before, after in zip(
        images.pages(pdf("Harbour Lights", "Market Street")), images.pages(copy.content), strict=True
    ):
        assert after.pixels()[before.pixels() < 128].max() < 30 < 200 < after.pixels().mean()


@pytest.mark.parametrize(("kind", "kept"), [("TIFF", "TIFF"), ("GIF", "GIF"), ("WEBP", "TIFF")])
def test_a_redacted_file_keeps_its_frames_timing_and_resolution_and_nothing_else(detector, kind, kept):
    frames = [SIGN, SIGN.rotate(180), SIGN]
    options = {"duration": [100, 200, 300], "loop": 2, "dpi": (300, 300), "comment": "secret", "description": "secret"}
    copy = detector.redact(
        encoded(SIGN, kind, save_all=True, append_images=frames[1:], lossless=True, **options), "red"
    )
    assert b"secret" not in copy.content
    image = Image.open(io.BytesIO(copy.content))
    assert (image.format, image.info.get("loop")) == (kept, 2 if kind == "GIF" else None)
    for number, (before, after) in enumerate(zip(frames, ImageSequence.Iterator(image), strict=True)):
        assert (np.asarray(after.convert("RGB"))[np.asarray(before)[..., 0] < 128] == (255, 0, 0)).all()
        assert kind != "GIF" or after.info["duration"] == options["duration"][number]
        assert kind != "TIFF" or after.info["dpi"] == (300, 300)
