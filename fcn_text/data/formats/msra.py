"""MSRA-TD500's `.gt` files, one a picture: `index difficult x y width height radians`."""

from pathlib import Path

from fcn_text import geometry, images
from fcn_text.data.formats.pictures import Pictures
from fcn_text.data.formats.source import Found, Placed, blame, check_thousands, read_lines
from fcn_text.data.labels import shape


def read(file: Path, pictures: Pictures) -> Found:
    with blame(file):
        picture = pictures.find(file.stem, file)
    # This format alone refers to the stored pixels, whatever their EXIF orientation.
    displayed = images.stored_to_displayed(picture)
    shapes: list[Placed] = []
    coordinates = {}
    for number, line in read_lines(file):
        with blame(file, number):
            if len(fields := line.split()) != 7 or fields[1] not in ("0", "1"):
                raise ValueError(f"expected index difficult x y width height radians, not {line[:60]!r}")
            _, difficult, x, y, width, height, radians = map(float, fields)
            quad = geometry.rectangles((x + width / 2, y + height / 2), (width, height), radians)
            shapes.append((number, shape(geometry.transform(quad, displayed), ignore=bool(difficult))))
            coordinates[number] = fields[2:6]
    check_thousands(file, coordinates, max(pictures.size(picture)))
    yield picture, shapes
