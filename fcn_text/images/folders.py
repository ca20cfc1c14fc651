"""The pictures in a folder."""

import os
from pathlib import Path

SUFFIXES = frozenset(
    f".{name}"
    for name in "jpg jpeg jpe jfif mpo png webp tif tiff bmp gif heic heif hif avif ppm pgm pbm pnm jp2 j2k".split()
)
DOCUMENT_SUFFIXES = SUFFIXES | {".pdf"}


def _raise(error: OSError) -> None:
    raise error


def survey(folder: Path, suffixes: frozenset[str]) -> tuple[list[Path], list[Path]]:
    """The files in a folder and below it that have one of the suffixes, sorted, and what was passed over.

    That is the other files, and links to folders, which are not followed. What is hidden is in neither list.
    """
    found: list[Path] = []
    others: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = [name for name in folders if not name.startswith(".")]
        others += [path for name in folders if (path := Path(parent, name)).is_symlink()]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            (found if path.suffix.lower() in suffixes else others).append(path)
    return sorted(found), others


def find(folder: Path) -> list[Path]:
    """The pictures in a folder and below it, sorted. Hidden files and folders are passed over."""
    return survey(folder, SUFFIXES)[0]
