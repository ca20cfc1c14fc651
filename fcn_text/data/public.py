"""The public sets, and the one fixed part of any folder that is held out for validation."""

import hashlib
import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fcn_text import geometry
from fcn_text.data.formats import Folder, Labelled, read_folder
from fcn_text.data.labels import Shape
from fcn_text.errors import LabelError


@dataclass(frozen=True)
class PublicSet:
    level: str  # The one that it is scored at.
    origin: str


SETS = {
    "msra-td500": PublicSet(
        "line", "http://www.iapr-tc11.org/mediawiki/index.php/MSRA_Text_Detection_500_Database_(MSRA-TD500)"
    ),
    "icdar2015": PublicSet("word", "https://rrc.cvc.uab.es/?ch=4"),
    "icdar2013": PublicSet("word", "https://rrc.cvc.uab.es/?ch=2"),
    "total-text": PublicSet("word", "https://github.com/cs-chan/Total-Text-Dataset"),
    "sroie": PublicSet("line", "https://rrc.cvc.uab.es/?ch=13"),
    "handwriting": PublicSet("line", "https://github.com/HTR-United"),
    "mtwi": PublicSet("line", "https://github.com/chineseocr/chineseocr"),
    "pdf-pages": PublicSet("line", "PDF files that you render (it has no download)"),
    "web-pages": PublicSet("line", "web pages that you render (it has no download)"),
}


def _oriented(shape: Shape) -> Shape:
    """These sets' pictures are upright, so a wide, nearly horizontal quad reads from left to right."""
    _, long, short, angle = geometry.fit_rectangle(shape.points)
    if shape.ignore or shape.oriented or len(shape.points) != 4 or long < 1.8 * short or abs(angle) > math.radians(35):
        return shape
    along = (np.roll(shape.points, -1, axis=0) - shape.points) @ geometry.unit(angle)
    return replace(shape, points=np.roll(shape.points, -int(along.argmax()), axis=0), oriented=True)


def read_public(name: str, root: Path, split: str) -> Folder:
    """`root/name/split`, as the user downloaded it."""
    folder = root / name / split
    if not folder.is_dir():
        raise LabelError(
            f"{folder}: missing; get {name} from {SETS[name].origin} and put its pictures and labels there"
        )
    pictures = [replace(one, shapes=[_oriented(shape) for shape in one.shapes]) for one in read_folder(folder).pictures]
    return Folder(folder, pictures, SETS[name].level)


def hold_out(folder: Folder) -> tuple[Folder, Folder]:
    """Training and validation parts. The latter is an eighth, 100 at most, chosen by a hash of the names."""

    def rank(picture: Labelled) -> bytes:
        return hashlib.sha256(picture.path.relative_to(folder.path).as_posix().encode(errors="replace")).digest()

    if len(folder.pictures) < 2:
        raise LabelError(f"{folder.path}: one picture cannot be split for validation; add more, or name --validation")
    ranked = sorted(folder.pictures, key=rank)
    count = min(math.ceil(len(ranked) / 8), 100)
    return replace(folder, pictures=ranked[count:]), replace(folder, pictures=ranked[:count])


def parts(name: str, root: Path) -> tuple[Folder, Folder]:
    """A public set's training and validation parts: its own `validation` folder, or else a part held out."""
    train = read_public(name, root, "train")
    return (train, read_public(name, root, "validation")) if (root / name / "validation").is_dir() else hold_out(train)
