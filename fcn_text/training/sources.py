"""The labelled folders that a recipe names, read and checked, and parted into training and validation."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from fcn_text import images
from fcn_text.data import public, synthetic
from fcn_text.data.formats import Folder, Labelled, read_folder
from fcn_text.errors import LabelError, UsageError
from fcn_text.manifest import LEVELS, suggestion
from fcn_text.training.recipe import Recipe

Sets = list[tuple[Folder, float]]


@dataclass(frozen=True)
class Sources:
    training: Sets  # Each with its share of the crops.
    validation: Sets  # Each with its weight in the score.
    unlabelled: Sets
    names: list[str]
    levels: list[str]
    kinds: dict[str, float]  # Of synthetic scenes, each with its share.

    @property
    def knows_way_up(self) -> bool:
        return any(shape.oriented for folder, _ in self.training for one in folder.pictures for shape in one.shapes)


def _own(path: str, recipe: Recipe) -> Folder:
    folder = read_folder(Path(path)).at(recipe.level)
    if not (level := folder.level or recipe.level):
        raise UsageError(
            f"{path}: its labels do not say whether they are lines or words; add --level=line or --level=word"
        )
    if all(shape.ignore for picture in folder.pictures for shape in picture.shapes) and len(recipe.data) < 2:
        raise LabelError(f"{path}: its labels hold no text")
    return replace(folder, level=level)


def _with_share(flag: str, choice: str, known: Collection[str]) -> tuple[str, float]:
    """Reads NAME:SHARE, or NAME for a share of 1."""
    name, _, share = choice.partition(":")
    if name not in known:
        raise UsageError(f"{name} is not one of {', '.join(known)}{suggestion(name, known)}")
    if share and not (share.replace(".", "", 1).isdecimal() and float(share) > 0):
        raise UsageError(f"--{flag}={choice}: a share is a number above 0")
    return name, float(share or 1)


def _unlabelled(recipe: Recipe, labelled: Sets) -> Sets:
    """The pictures for the teacher to label. Those that have labels, or that the run is scored on, are left out."""
    taken = {picture.path.resolve() for folder, _ in labelled for picture in folder.pictures}
    folders = []
    for path in map(Path, recipe.unlabelled):
        if not path.is_dir():
            raise LabelError(f"{path}: no such folder")
        pictures = [Labelled(file, [], []) for file in images.find(path) if file.resolve() not in taken]
        if not pictures:
            raise LabelError(f"{path}: holds no unlabelled pictures")
        folders.append(Folder(path, pictures, "line"))
    count = sum(len(folder.pictures) for folder in folders)
    return [(folder, len(folder.pictures) / count) for folder in folders]


def gather(recipe: Recipe) -> Sources:
    kinds = synthetic.KINDS | dict(_with_share("kind", choice, synthetic.KINDS) for choice in recipe.kind)
    own = [_own(path, recipe) for path in recipe.data]
    pictures = sum(len(folder.pictures) for folder in own)
    names, training, validation = [folder.path.resolve().name for folder in own], [], []
    for folder in own:
        share = len(folder.pictures) / pictures
        if not recipe.validation:
            folder, held = public.hold_out(folder)
            validation.append((held, share))
        training.append((folder, share))
    for choice in recipe.public:
        # A public set's validation part is never trained on, so that all models can be compared there.
        name, share = _with_share("public", choice, public.SETS)
        folder, held = public.parts(name, Path(recipe.public_root))
        names.append(name)
        training.append((folder, share))
        validation.append((held, share))
    if recipe.validation:
        validation = [(_own(recipe.validation, recipe), 1.0)]
        taken = {picture.path.resolve() for folder in own for picture in folder.pictures}
        if shared := [one.path for one in validation[0][0].pictures if one.path.resolve() in taken]:
            raise UsageError(f"{shared[0]} is in both --data and --validation, so its score would mean nothing")
    both = recipe.synthetic or any(folder.has_both_levels for folder, _ in training)
    taught = LEVELS if both else {folder.level for folder, _ in training}
    levels = sorted((level for level in LEVELS if level in taught), key=lambda level: level != recipe.level)
    others = sum(share for _, share in training) + recipe.synthetic
    unlabelled = [
        (folder, part * recipe.unlabelled_share * others) for folder, part in _unlabelled(recipe, training + validation)
    ]
    names += [folder.path.resolve().name for folder, _ in unlabelled]
    return Sources(training, validation, unlabelled, names + ["synthetic"] * bool(recipe.synthetic), levels, kinds)
