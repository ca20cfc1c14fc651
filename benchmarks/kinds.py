"""F on twenty hard kinds of text, drawn with Pillow alone, so that they share no code with the training pictures.

python -m benchmarks.kinds --fonts=FOLDER, where FOLDER holds faces that the model was not trained on.
"""

import functools
import math
import random
from collections.abc import Callable
from pathlib import Path

import numpy as np
from absl import app, flags
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

from benchmarks import measure
from fcn_text import Detections, Detector, geometry
from fcn_text.data.labels import Shape
from fcn_text.evaluation import protocols, scores

FONTS = flags.DEFINE_string("fonts", None, "a folder of fonts, one with Chinese and Japanese among them")
COUNT = flags.DEFINE_integer("count", 5, "pictures of each kind")
SEED = flags.DEFINE_integer("seed", 0, "0 for the figures, and any other for validation")

_WORDS = (
    "harbour lights along the quay market opening hours daily platform change here for fresh bread thank you".split()
)
_HANZI = "今天气很好我们去公园散步看到许多花草树木孩子在湖边玩耍老人下棋喝茶城市道路宽阔商店银行学校医院都方便"
_KANA = "きょうはよい天気ですね川のそばをあるいて花を見ました"
_SEGMENTS = "abcdef bc abdeg abcdg bcfg acdfg acdefg abc abcdefg abcdfg".split()
_BARS = {
    "a": (0, 0, 1, 0),
    "b": (1, 0, 1, 1),
    "c": (1, 1, 1, 2),
    "d": (0, 2, 1, 2),
    "e": (0, 1, 0, 2),
    "f": (0, 0, 0, 1),
    "g": (0, 1, 1, 1),
}


class Sheet:
    """A picture in the making, and the bounds of each line on it."""

    def __init__(self, seed: int, face: str | None = None) -> None:
        self.rng, self.face = random.Random(seed), face
        self.bounds: list[tuple[float, ...]] = []
        self.blank(720, 480)

    def blank(self, width: int, height: int, paper: str = "#f8f6ee") -> None:
        self.image = Image.new("RGB", (width, height), paper)
        self.draw = ImageDraw.Draw(self.image)

    @property
    def labels(self) -> list[Shape]:
        return [Shape(geometry.box_quad(*bounds)) for bounds in self.bounds]

    def font(self, em: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
        return ImageFont.truetype(self.face, em) if self.face else ImageFont.load_default(em)

    def phrase(self, least: int, most: int) -> str:
        return " ".join(self.rng.choices(_WORDS, k=self.rng.randint(least, most))).capitalize()

    def run(self, letters: str, least: int, most: int) -> str:
        return "".join(self.rng.choices(letters, k=self.rng.randint(least, most)))

    def line(self, pieces: list[tuple[float, float, str]], em: int, ink: str = "#202020", edge: int = 0) -> None:
        """One line, of any number of pieces at (x, y)."""
        font = self.font(em)
        for x, y, text in pieces:
            self.draw.text((x, y), text, ink, font, stroke_width=edge, stroke_fill="black")
        boxes = np.array([self.draw.textbbox((x, y), text, font, stroke_width=edge) for x, y, text in pieces])
        self.bounds.append((*(boxes[:, :2].min(0) - 0.08 * em), *(boxes[:, 2:].max(0) + 0.08 * em)))

    def prose(self, rows: int = 7) -> None:
        em, pitch = self.rng.randint(19, 25), self.rng.randint(44, 58)
        for row in range(rows):
            self.line([(45, 40 + row * pitch, self.phrase(3, 5))], em)


def boxed_digits(sheet: Sheet) -> None:
    cell = sheet.rng.randint(34, 44)
    for y in range(40, 400, 95):
        sheet.line([(30, y + 8, sheet.phrase(1, 1))], 20)
        digits = [(220 + cell * place, y, digit) for place, digit in enumerate(sheet.run("0123456789", 5, 10))]
        for x, _, _ in digits:
            sheet.draw.rectangle((x, y, x + cell, y + 44), outline="darkred")
        sheet.line([(x + cell / 2 - 7, y + 5, digit) for x, _, digit in digits], 26)


def close_cells(sheet: Sheet) -> None:
    x, em = 20.0, sheet.rng.randint(14, 20)
    for length in sheet.rng.choices(range(4, 11), k=5):
        width = max(sheet.font(em).getlength(digit * length) for digit in "0123456789") + 6
        for y in np.arange(7) * 1.6 * em + 20:
            sheet.draw.rectangle((x, y, x + width, y + 1.6 * em), outline="gray")
            sheet.line([(x + 3, y + 0.1 * em, sheet.run("0123456789", length, length))], em)
        x += width


def _columns(sheet: Sheet, letters: str, em: int, pitch: float) -> None:
    for x in np.arange(640, 200, -pitch * em):
        sheet.line([(x, 20 + 1.05 * em * row, one) for row, one in enumerate(sheet.run(letters, 7, 400 // em))], em)


def close_cjk_columns(sheet: Sheet) -> None:
    _columns(sheet, _HANZI, sheet.rng.randint(26, 38), sheet.rng.uniform(1.2, 1.35))


def vertical_japanese(sheet: Sheet) -> None:
    _columns(sheet, _KANA, sheet.rng.randint(28, 40), sheet.rng.uniform(1.6, 2))


def tight_cjk_lines(sheet: Sheet) -> None:
    em = sheet.rng.randint(18, 26)
    for row in range(14):
        sheet.line([(30, 30 + row * (em + 1), sheet.run(_HANZI, 8, 22))], em)


def label_gap(sheet: Sheet) -> None:
    em = sheet.rng.randint(22, 30)
    for y in range(25, 440, 54):
        sheet.line([(60, y, sheet.run(_HANZI, 2, 2) + "："), (60 + 3.5 * em, y, sheet.run(_HANZI, 2, 8))], em)


def curved_stamp(sheet: Sheet) -> None:
    sheet.blank(560, 560)
    text, ink = sheet.phrase(5, 5).upper()[:19].strip(), sheet.rng.choice(("firebrick", "navy"))
    layer = Image.new("L", (560, 560))
    for angle, letter in zip(np.linspace(95, -95, len(text)), text, strict=True):
        own = Image.new("L", (560, 560))
        ImageDraw.Draw(own).text((280, 90), letter, 255, sheet.font(38), "mm")
        layer = ImageChops.lighter(layer, own.rotate(angle, Image.Resampling.BICUBIC))
    sheet.image.paste(ink, mask=layer)
    sheet.bounds.append(layer.getbbox() or ())
    sheet.draw.ellipse((45, 45, 515, 515), outline=ink, width=4)
    sheet.line([(205, 390, "PASSED")], 36, ink)


def dense_small(sheet: Sheet) -> None:
    sheet.blank(1920, 1080, "white")
    for x in range(15, 1900, 475):
        for y in range(10, 1060, 11):
            sheet.line([(x, y, sheet.phrase(9, 12))], 8)


def long_dense(sheet: Sheet) -> None:
    sheet.blank(1280, 8000, "white")
    for y in range(10, 7970, 20):
        sheet.line([(20, y, sheet.phrase(14, 19))], 14)


def sparse_huge(sheet: Sheet, em: int = 16) -> None:
    sheet.blank(3600, 2400)
    for x, y in np.ndindex(6, 3):
        sheet.line(
            [(600 * x + sheet.rng.randint(30, 400), 800 * y + sheet.rng.randint(90, 700), sheet.phrase(2, 2))], em
        )


def large_drawing(sheet: Sheet) -> None:
    sparse_huge(sheet, 13)
    for left, top, _, _ in sheet.bounds:
        for radius in (25, sheet.rng.randint(50, 90)):
            sheet.draw.circle((left - 60, top + 130), radius, outline="black")
        sheet.draw.line((left - 6, top + 14, left - 50, top + 110), "black")


def dot_matrix(sheet: Sheet) -> None:
    sheet.blank(900, 420, "#b4c4cc")
    pitch = sheet.rng.uniform(5, 7)
    for top in (50, 160, 270):
        small = Image.new("1", (130, 16))
        ImageDraw.Draw(small).text(
            (0, 0), f"LOT {sheet.run('0123456789', 4, 8)}", 1, ImageFont.load_default_imagefont()
        )
        dots = np.argwhere(np.asarray(small))[:, ::-1] * pitch + (50, top)
        for dot in dots.tolist():
            sheet.draw.circle(dot, 0.33 * pitch, "#202838")
        sheet.bounds.append((*(dots.min(0) - pitch), *(dots.max(0) + pitch)))


def seven_segment(sheet: Sheet) -> None:
    sheet.blank(700, 360, "#303030")
    sheet.draw.rectangle((70, 60, 630, 300), "#a8b890")
    for place, digit in enumerate([sheet.rng.choice((3, 4, 7)), *sheet.rng.choices(range(10), k=3)]):
        for bar in _SEGMENTS[digit]:
            ends = np.reshape(_BARS[bar], (2, 2)) * 66.0 + (150 + 110 * place, 112)
            sheet.draw.line((0.88 * ends + 0.12 * ends[::-1]).ravel().tolist(), "#182018", 13)
    sheet.bounds.append((138, 100, 558, 256))


def letter_spacing(sheet: Sheet) -> None:
    sheet.blank(960, 480, "#28304a")
    for y in range(35, 440, 108):
        em, word = sheet.rng.randint(28, 42), sheet.rng.choice([one for one in _WORDS if len(one) > 4]).upper()
        pitch = em * sheet.rng.uniform(1.3, 1.8)
        sheet.line([(60 + pitch * place, y, letter) for place, letter in enumerate(word)], em, "ivory")


def lone_letters(sheet: Sheet) -> None:
    nodes = [
        (90 + 175 * x + sheet.rng.randint(-25, 25), 70 + 165 * y + sheet.rng.randint(-20, 20))
        for x, y in np.ndindex(4, 3)
    ]
    for _ in range(12):
        sheet.draw.line([nodes[first := sheet.rng.randrange(9)], nodes[first + 3]], "gray", 2)
    for x, y in nodes:
        sheet.draw.circle((x, y), 26, "#f8f6ee")
        sheet.line([(x - 9, y - 17, sheet.run("ABCDEFGHKMNPRSTUVWYZ", 1, 1))], 28)


def mirrored(sheet: Sheet) -> None:
    sheet.prose()
    sheet.image = ImageOps.mirror(sheet.image)
    sheet.bounds = [(720 - right, top, 720 - left, bottom) for left, top, right, bottom in sheet.bounds]


def screentone(sheet: Sheet) -> None:
    pitch = sheet.rng.randint(5, 8)
    for x, y in np.ndindex(720 // pitch + 1, 480 // pitch + 1):
        sheet.draw.circle(((x + y % 2 / 2) * pitch, y * pitch), 0.27 * pitch, "black")
    for y in range(45, 420, 105):
        sheet.line([(45, y, sheet.phrase(2, 3).upper())], 34, "white", 3)


def show_through(sheet: Sheet) -> None:
    mirrored(sheet)
    back = sheet.image.filter(ImageFilter.GaussianBlur(sheet.rng.uniform(0.7, 1.3)))
    sheet.blank(720, 480)
    sheet.image.paste(Image.blend(sheet.image, back, sheet.rng.uniform(0.12, 0.22)))
    sheet.bounds = []
    sheet.prose(3)


def strike_through(sheet: Sheet) -> None:
    sheet.prose()
    for left, top, right, bottom in sheet.bounds:
        for y in (0.6 * top + 0.4 * bottom, 0.35 * top + 0.65 * bottom):
            sheet.draw.line((left - 4, y, right + 4, y), "red", 2)


def watermark(sheet: Sheet) -> None:
    layer, text = Image.new("L", (1400, 1400)), sheet.phrase(2, 2)
    for x, y in np.ndindex(4, 12):
        ImageDraw.Draw(layer).text((350 * x + 120 * (y % 2), 115 * y), text, sheet.rng.randint(70, 90), sheet.font(34))
    sheet.image.paste(
        "black", mask=layer.rotate(sheet.rng.uniform(25, 45), Image.Resampling.BICUBIC).crop((340, 460, 1060, 940))
    )
    sheet.prose()


Kind = Callable[[Sheet], None]
CJK: tuple[Kind, ...] = (close_cjk_columns, vertical_japanese, tight_cjk_lines, label_gap)
LATIN: tuple[Kind, ...] = (
    boxed_digits, close_cells, curved_stamp, dense_small, long_dense, sparse_huge, large_drawing, dot_matrix,
    seven_segment, letter_spacing, lone_letters, mirrored, screentone, show_through, strike_through, watermark,
)  # fmt: skip


def judged(kind: Kind, sheet: Sheet, found: Detections) -> float:
    """F, or 0 if a line is not the right way up. Boxes on a watermark do not count."""
    match = protocols.match(sheet.labels, [Shape(quad) for quad in found.quads], "iou")
    if any(abs(angle) > math.degrees(0.3) for angle in found.angles[match.precise > 0]):
        return 0.0
    return scores.total([match]).recall if kind is watermark else scores.total([match]).f


@functools.cache
def _faces(cjk: bool) -> list[str]:
    faces = sorted(map(str, Path(str(FONTS.value)).glob("*.[ot]t[fc]")))
    if not cjk:
        return faces
    return [face for face in faces if len({bytes(ImageFont.truetype(face).getmask(one)) for one in "们き\uffff"}) == 3]


def drawn(kind: Kind, seed: int) -> Sheet:
    """In one of the faces of --fonts."""
    kind(sheet := Sheet(seed, random.Random(f"{kind.__name__}{seed}").choice(_faces(kind in CJK))))
    return sheet


def main(_: list[str]) -> None:
    detector = Detector(measure.MODEL.value)
    measure.header("kind", "mean F", "least F", f"of {COUNT.value}, at 0.8 or more")
    for kind in sorted(LATIN + CJK, key=lambda kind: kind.__name__):
        results = []
        for seed in range(SEED.value * COUNT.value, (SEED.value + 1) * COUNT.value):
            sheet = drawn(kind, seed)
            results.append(judged(kind, sheet, detector.detect(sheet.image)))
        measure.row(kind.__name__.replace("_", " "), np.mean(results), min(results), sum(f >= 0.8 for f in results))


if __name__ == "__main__":
    flags.mark_flag_as_required("fonts")
    app.run(main)
