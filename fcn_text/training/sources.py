"""The labelled folders that a recipe names, read and checked, and parted into training and validation."""

from dataclasses import dataclass, replace
from pathlib import Path

from fcn_text.data import public
from fcn_text.data.formats import Folder, read_folder
from fcn_text.errors import LabelError, UsageError
from fcn_text.manifest import LEVELS, suggestion
from fcn_text.training.recipe import Recipe


@dataclass(frozen=True)
class Sources:
    training: list[tuple[Folder, float]]  # Each with its share of the crops.
    validation: list[tuple[Folder, float]]  # Each with its weight in the score.
    names: list[str]
    levels: list[str]


def _own(path: str, recipe: Recipe) -> Folder:
    folder = read_folder(Path(path))
    if not (level := folder.level or recipe.level):
        raise UsageError(
            f"{path}: its labels do not say whether they are lines or words; add --level=line or --level=word"
        )
    if all(shape.ignore for picture in folder.pictures for shape in picture.shapes) and len(recipe.data) < 2:
        raise LabelError(f"{path}: its labels hold no text")
    return replace(folder, level=level)


def _public(choice: str, recipe: Recipe) -> tuple[str, Folder, float]:
    name, _, share = choice.partition(":")
    if name not in public.SETS:
        raise UsageError(f"{name} is not one of {', '.join(public.SETS)}{suggestion(name, public.SETS)}")
    if share and not (share.replace(".", "", 1).isdecimal() and float(share) > 0):
        raise UsageError(f"--public={choice}: a share is a number above 0")
    return name, public.read_public(name, Path(recipe.public_root), "train"), float(share or 1)


def gather(recipe: Recipe) -> Sources:
    own = [_own(path, recipe) for path in recipe.data]
    pictures = sum(len(folder.pictures) for folder in own)
    named = [(folder.path.resolve().name, folder, len(folder.pictures) / pictures) for folder in own]
    training, validation = [], []
    if recipe.validation:
        validation.append((_own(recipe.validation, recipe), 1.0))
        taken = {picture.path.resolve() for folder in own for picture in folder.pictures}
        if shared := [one.path for one in validation[0][0].pictures if one.path.resolve() in taken]:
            raise UsageError(f"{shared[0]} is in both --data and --validation, so its score would mean nothing")
    named += [_public(choice, recipe) for choice in recipe.public]
    for number, (_, folder, share) in enumerate(named):
        # A public set's validation part is never trained on, so that all models can be compared there.
        if number >= len(own) or not recipe.validation:
            folder, held = public.hold_out(folder)
            validation += [] if recipe.validation else [(held, share)]
        training.append((folder, share))
    taught = LEVELS if recipe.synthetic else {folder.level for folder, _ in training}
    levels = sorted((level for level in LEVELS if level in taught), key=lambda level: level != recipe.level)
    if unknown := [folder for folder, _ in validation if folder.level not in levels]:
        raise UsageError(f"{unknown[0].path} holds {unknown[0].level}s, which the training data does not teach")
    return Sources(
        training, validation, [name for name, _, _ in named] + ["synthetic"] * bool(recipe.synthetic), levels
    )
