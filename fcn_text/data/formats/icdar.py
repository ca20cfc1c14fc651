"""ICDAR's text files, one a picture: `x1,y1,...,x4,y4,text` (2015), or `left top right bottom text` (2013)."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from fcn_text import geometry
from fcn_text.data.formats.pictures import Pictures
from fcn_text.data.formats.source import NUMBER, Found, Placed, blame, check_thousands, read_lines
from fcn_text.data.labels import Shape, shape
from fcn_text.geometry import Array

_NUMBER = rf'(?:" *(?=[-+.\deE]+"))?({NUMBER})"?'  # Perhaps quoted by a spreadsheet.
# One separator throughout a line, so that decimal commas are refused and not misread.
_FIRST = rf"{_NUMBER}\s*(?P<mark>[,;]|\s)\s*{_NUMBER}"
_NEXT = rf"\s*(?P=mark)\s*{_NUMBER}"
_TEXT = r"(?:\s*(?P=mark)(?P<text>.*))?"
_QUAD = re.compile(rf"{_FIRST}{_NEXT * 6}{_TEXT}")
_BOX = re.compile(rf"{_FIRST}{_NEXT * 2}{_TEXT}")
_MORE_CORNERS = re.compile(r"(\s*-?\d+(\.\d+)?\s*,){4}")
_TWO_NUMBERS = re.compile(rf'\s*{_NUMBER}[,;\s]+"?{NUMBER}(?!\w)')
_GROUPED = re.compile(r"(?<![\d.])([1-9]\d?),(\d{3})(?!\d)")
_PREFIX = re.compile(r"^(gt|res)_")
# Some years put a field before the text: ICDAR 2017's MLT the script, and its RCTW whether the box is difficult.
_SCRIPTS = "Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Mixed|Symbols|None|null"
_SCRIPT = re.compile(rf"(?:{_SCRIPTS})\s*[,;\t]\s*(.*)", re.IGNORECASE)
_DIFFICULT = re.compile(r'([01])\s*,\s*(".*")')
_DONT_CARE = re.compile(r'[^"]*[,;\t]\s*"?###"?')
# A prediction's confidence stands alone, before the text, or after it.
_CONFIDENCES = [re.compile(rf"({NUMBER})(?:\s*[,;\t].*)?"), re.compile(rf".*[,;\t]\s*({NUMBER})")]
_CLASSES = 10  # More than a set of text has, and less than where most boxes start.


@dataclass(frozen=True)
class _Row:
    number: int
    line: str
    coordinates: list[str]
    text: str  # As written, with any quotes.


def has_prefix(file: Path) -> bool:
    return bool(_PREFIX.match(file.name))


def picture_name(file: Path, pictures: Pictures) -> str:
    bare = _PREFIX.sub("", file.stem)
    return bare if pictures.count(bare) else file.stem


def recognises(line: str) -> bool:
    return bool(_BOX.fullmatch(line))


def _inclusive(left: float, top: float, right: float, bottom: float) -> Array:
    if right < left or bottom < top:
        raise ValueError("expected left,top,right,bottom, but the box ends before it starts: are these its sizes?")
    return geometry.box_quad(left, top, right + 1, bottom + 1)


def _unexpected(line: str) -> ValueError:
    return ValueError(f'expected x1,y1,...,x4,y4,text or left,top,right,bottom,"text", not {line[:60]!r}')


def _row(number: int, line: str) -> _Row:
    if not (match := _QUAD.fullmatch(line) or _BOX.fullmatch(line)):
        raise _unexpected(line)
    first, _, *rest, text = match.groups("")
    if _MORE_CORNERS.match(text):
        raise ValueError(
            "more than four corners: quote the text if these are not coordinates, or use COCO for polygons"
        )
    return _Row(number, line, [first, *rest], text.strip().rstrip(",;").strip() or text)


def _may_be_cut_short(row: _Row) -> bool:
    """Whether a box's unquoted text could be the rest of a quad's corners."""
    return len(row.coordinates) == 4 and bool(_TWO_NUMBERS.match(row.text)) and not _is_quoted(row.text)


def _may_group_thousands(row: _Row, side: int) -> bool:
    """Whether commas may part 1,199 as well as the fields, and so push coordinates into the text."""
    if not re.match(r"\d+(,|$)", row.text):
        return False
    joined = _GROUPED.sub(lambda parts: parts[1] + parts[2] if int(parts[1] + parts[2]) <= side else parts[0], row.line)
    if not (match := (_QUAD if len(row.coordinates) == 8 else _BOX).fullmatch(joined)):
        return False
    first, _, *rest, _ = match.groups()
    return _fill([first, *rest]) > _fill(row.coordinates) + 0.1


def _fill(coordinates: list[str]) -> float:
    """The share of its smallest rectangle that an outline fills, which is about 1 for a real box."""
    numbers = [float(number) for number in coordinates]
    if len(numbers) == 4:
        return float(numbers[0] <= numbers[2] and numbers[1] <= numbers[3])
    points = shape(numbers).points
    _, long, short, _ = geometry.fit_rectangle(points)
    return geometry.signed_area(points) / max(long * short, 1e-6)


def _may_start_with_a_class(row: _Row) -> bool:
    """A class or an index before the coordinates pushes the last of them into the text."""
    if not (pushed := re.match(rf"({NUMBER})(?:[,;\s]|$)", row.text)):
        return False
    if len(row.coordinates) == 8:
        return _fill([*row.coordinates[1:], pushed[1]]) > _fill(row.coordinates) + 0.1
    fields = row.line.split()  # A box's numbers give no such sign, so only YOLO's own layout is doubted.
    return len(fields) == 5 and fields[0].isdecimal() and int(fields[0]) < _CLASSES and float(pushed[1]) > 1


def _is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == '"' and not re.fullmatch(rf'"{NUMBER}"[,;\s]+".*', text)


def _unquoted(text: str) -> str:
    if not _is_quoted(text):
        return text
    text = text[1:-1].replace('""', '"')
    # A spreadsheet takes `, "text"` for a space and quotes that are part of the text, and quotes that again.
    return _unquoted(text[1:]) if text.startswith(' "') and _is_quoted(text[1:]) else text


def _texts(rows: list[_Row]) -> list[tuple[str, bool]]:
    """Each row's text without quotes or the field before it, and whether that marks a don't-care."""
    scripts = [match for row in rows if (match := _SCRIPT.fullmatch(row.text))]
    flags = [match for row in rows if (match := _DIFFICULT.fullmatch(row.text))]
    if len(scripts) == len(rows):
        texts = [(match[1], False) for match in scripts]
    elif len(flags) == len(rows):
        texts = [(match[2], match[1] == "1") for match in flags]
    else:
        texts = [(row.text, bool(_DONT_CARE.fullmatch(row.text))) for row in rows]
    return [(_unquoted(text), ignore) for text, ignore in texts]


def read(file: Path, pictures: Pictures) -> Found:
    with blame(file):
        picture = pictures.find(picture_name(file, pictures), file)
    rows = []
    for number, line in read_lines(file):
        with blame(file, number):
            rows.append(_row(number, line))
    side = max(pictures.size(picture))
    check_thousands(file, {row.number: row.coordinates for row in rows}, side)
    with blame(file, rows[0].number if rows else ""):
        if rows and all(map(_may_start_with_a_class, rows)):
            raise ValueError(
                f"{rows[0].coordinates[0]} looks like a class or an index. YOLO's coordinates are from 0 to 1, "
                "and ICDAR's come first; if these do, quote the text"
            )
    expected = next((len(row.coordinates) for row in rows if not _may_be_cut_short(row)), None)
    shapes: list[Placed] = []
    for row, (text, ignore) in zip(rows, _texts(rows), strict=True):
        with blame(file, row.number):
            if (count := len(row.coordinates)) != expected:
                differs = ValueError(f"{count} coordinates, where the lines above have {expected}")
                raise _unexpected(row.line) if _may_be_cut_short(row) else differs
            if _may_group_thousands(row, side):
                raise ValueError("a comma may be a thousands separator: take it out, or else quote the text")
            numbers = [float(number) for number in row.coordinates]
            shapes.append((row.number, shape(numbers if count == 8 else _inclusive(*numbers), text, ignore)))
    yield picture, shapes


def with_confidences(predictions: dict[Path, list[Shape]]) -> dict[Path, list[Shape]]:
    """Takes each box's score from its text, if every text of the set has a share or a percentage in one place."""
    texts = {one.text for own in predictions.values() for one in own if one.text}
    for most in (1, 100):
        for pattern in _CONFIDENCES:
            scores = {text: float(match[1]) / most for text in texts if (match := pattern.fullmatch(text))}
            if len(scores) == len(texts) and all(0 <= score <= 1 for score in scores.values()):
                return {
                    picture: [replace(one, score=scores.get(one.text, 1.0)) for one in own]
                    for picture, own in predictions.items()
                }
    return predictions


def read_characters(file: Path) -> list[Shape]:
    """ICDAR2013's `R G B cx cy left top right bottom "c"`, where a leading # is don't-care."""
    characters = []
    for number, line in read_lines(file):
        with blame(file, number):
            *_, left, top, right, bottom, text = line.split(maxsplit=9)
            box = _inclusive(float(left), float(top), float(right), float(bottom))
            characters.append(shape(box, text[1:-1], ignore=line.startswith("#")))
    return characters
