"""What all label readers share: reading a file, blaming a line, and telling numbers from their look-alikes."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fcn_text.data.labels import Shape
from fcn_text.errors import Error, LabelError

MAX_BYTES = 500_000_000

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_THOUSANDS = re.compile(r"[1-9]\d?\.\d{3}")

# A shape, and where its file has it: a line's number, or a name such as "shape 3".
Placed = tuple[int | str, Shape]
# What a reader yields: a picture, and its shapes.
Found = Iterator[tuple[Path, list[Placed]]]


@contextlib.contextmanager
def blame(file: Path, place: int | str = "") -> Iterator[None]:
    """Reports a fault in the block as one at that line, or that named place, of the file."""
    where = f"{file}:{place}" if isinstance(place, int) else f"{file}: {place}".removesuffix(": ")
    try:
        yield
    except Error:
        raise
    except json.JSONDecodeError as error:
        raise LabelError(f"{where if place else f'{file}:{error.lineno}'}: not valid JSON: {error.msg}") from None
    except KeyError as error:
        raise LabelError(f"{where}: {error} is missing") from None
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError, OSError) as error:
        raise LabelError(f"{where}: {getattr(error, 'strerror', None) or error}") from None


def content_of(file: Path) -> bytes:
    if file.stat().st_size > MAX_BYTES:
        raise ValueError(f"larger than the limit of {MAX_BYTES // 10**6} MB for a label file")
    return file.read_bytes()


def read_json(file: Path) -> Any:
    with blame(file):
        return json.loads(content_of(file))


def read_lines(file: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold something. A transcription in another encoding does not spoil its box."""
    with blame(file):
        content = content_of(file)
        if b"\0" in content:
            raise ValueError("not UTF-8 text; if it is UTF-16, save it as UTF-8")
    for number, raw in enumerate(content.splitlines(), 1):
        line = raw.decode("utf-8-sig", "replace").strip()
        if line.strip(',;" \t'):
            yield number, line


def check_thousands(file: Path, coordinates: dict[int, list[str]], side: int) -> None:
    """Refuses coordinates, given by line, that may be 1.199 for 1199 in a picture with that longer side.

    A file of true decimals gives itself away by one that cannot be thousands.
    """
    doubtful = []
    for line, numbers in coordinates.items():
        for number in numbers:
            if _THOUSANDS.fullmatch(number) and float(number) * 1000 < 1.1 * side:  # A box may reach past the edge.
                doubtful.append((line, number))
            elif "." in number:
                return
    if doubtful:
        line, number = doubtful[0]
        whole = number.replace(".", "")
        raise LabelError(f"{file}:{line}: {number} may mean {whole}; write {whole}, or {number}0 if it is a decimal")
