"""ICDAR's text files, one a picture: `x1,y1,...,x4,y4,text` (2015), or `left top right bottom "text"` (2013)."""

import re
from pathlib import Path

from fcn_text import geometry
from fcn_text.data.formats.source import Found, Pictures, blame, read_lines
from fcn_text.data.labels import Shape, shape
from fcn_text.geometry import Array

_NUMBER = r'(?:"(?=[-+.\deE]+"))?([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)"?'  # Perhaps quoted by a spreadsheet.
# One separator throughout a line, so that decimal commas are refused and not misread.
_FIRST = rf"{_NUMBER}\s*(?P<mark>[,;]|\s)\s*{_NUMBER}"
_NEXT = rf"\s*(?P=mark)\s*{_NUMBER}"
_QUAD = re.compile(rf"{_FIRST}{_NEXT * 6}(?:\s*(?P=mark)(?P<text>.*))?")
_BOX = re.compile(rf'{_FIRST}{_NEXT * 2}(?:\s*(?P=mark)\s*(?P<text>".*"))?')
_MORE_CORNERS = re.compile(r"(\s*-?\d+(\.\d+)?\s*,){4}")
_PREFIX = re.compile(r"^(gt|res)_")


def picture_name(file: Path) -> str:
    return _PREFIX.sub("", file.stem)


def claims(file: Path, pictures: Pictures) -> bool:
    return bool(_PREFIX.match(file.name) or pictures.matching(file.stem))


def _inclusive(left: float, top: float, right: float, bottom: float) -> Array:
    return geometry.level_quad(left, top, right + 1, bottom + 1)


def _parse(line: str) -> tuple[int, Shape]:
    match = _QUAD.fullmatch(line) or _BOX.fullmatch(line)
    if not match:
        raise ValueError(f'expected x1,y1,...,x4,y4,text or left,top,right,bottom,"text", not {line[:60]!r}')
    first, _, *rest, text = match.groups("")
    if _MORE_CORNERS.match(text):
        raise ValueError(
            "more than four corners: quote the text if these are not coordinates, or use COCO for polygons"
        )
    numbers = [float(number) for number in (first, *rest)]
    text = text.strip().rstrip(",;").strip() or text
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = text[1:-1].replace('""', '"')
    return len(numbers), shape(numbers if len(numbers) == 8 else _inclusive(*numbers), text)


def read(file: Path, pictures: Pictures) -> Found:
    with blame(file):
        picture = pictures.find(picture_name(file) if pictures.matching(picture_name(file)) else file.stem, file)
    shapes, expected = [], None
    for number, line in read_lines(file):
        with blame(file, number):
            count, found = _parse(line)
            if count != (expected := expected or count):
                raise ValueError(f"{count} coordinates, where the lines above have {expected}")
            shapes.append(found)
    yield picture, shapes


def read_characters(file: Path) -> list[Shape]:
    """ICDAR2013's `R G B cx cy left top right bottom "c"`, where a leading # is don't-care."""
    characters = []
    for number, line in read_lines(file):
        with blame(file, number):
            *_, left, top, right, bottom, text = line.split(maxsplit=9)
            box = _inclusive(float(left), float(top), float(right), float(bottom))
            characters.append(shape(box, text[1:-1], ignore=line.startswith("#")))
    return characters
