"""tensorflow-datasets builders. Importing this module lets `tfds.load` find them by name."""

import hashlib
import io
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow_datasets as tfds
from tensorflow_datasets.core import shuffle

from fcn_text.data import public, records
from fcn_text.data.formats import Folder, read_folder
from fcn_text.errors import LabelError

# Preparing a set shuffles it in memory up to this size, which is a gigabyte by default, and on disk past it.
shuffle.MAX_MEM_BUFFER_SIZE = 128 << 20


def fingerprint(splits: dict[str, Folder]) -> str:
    """A hash of the pictures and labels. It names the cache, which tensorflow-datasets never checks for age."""
    digest = hashlib.sha256()
    for split, folder in splits.items():
        for picture in folder.pictures:
            with picture.path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
            own = itertools.chain(picture.shapes, picture.characters, *picture.levels.values())
            shapes = [(one.points.tolist(), one.text, one.ignore, one.oriented) for one in own]
            digest.update(ascii((split, folder.level, picture.path.relative_to(folder.path).parts, shapes)).encode())
    return digest.hexdigest()[:20]


class FcnTextSplits(tfds.core.GeneratorBasedBuilder):
    """Pictures with the outlines of their text."""

    VERSION = tfds.core.Version("1.0.0")

    def __init__(self, *, splits: dict[str, Folder], data_dir: str | None = None, **_: Any) -> None:
        self._splits = splits
        super().__init__(data_dir=data_dir, config=tfds.core.BuilderConfig(name=fingerprint(splits)))

    def _info(self) -> tfds.core.DatasetInfo:
        shape = {
            "kind": tfds.features.ClassLabel(names=records.KINDS),
            "corners": np.int32,
            "text": tfds.features.Text(),
            "ignore": np.bool_,
            "oriented": np.bool_,
        }
        features = {
            "name": tfds.features.Text(),
            "image": tfds.features.Image(),
            "level": tfds.features.Text(),
            "points": tfds.features.Tensor(shape=(None, 2), dtype=np.float32),
            "shapes": tfds.features.Sequence(shape),
        }
        return tfds.core.DatasetInfo(builder=self, features=tfds.features.FeaturesDict(features))

    def download_and_prepare(self, **options: Any) -> None:
        """Prepares from the local files, without asking any server for a ready copy."""
        super().download_and_prepare(
            **{**options, "download_config": tfds.download.DownloadConfig(try_download_gcs=False)}
        )

    def _split_generators(self, dl_manager: object) -> dict[str, Any]:
        return {split: self._generate_examples(folder) for split, folder in self._splits.items()}

    def _generate_examples(self, folder: Folder) -> Iterator[tuple[int, dict[str, Any]]]:
        assert folder.level
        for key, picture in enumerate(folder.pictures):
            record = records.encode(picture, folder.level)
            name = os.fsencode(picture.path.relative_to(folder.path))
            yield key, {**record, "name": name, "image": io.BytesIO(record["image"])}


def _named(parts: tuple[Folder, Folder]) -> dict[str, Folder]:
    return dict(zip(("train", "validation"), parts, strict=True))


class FcnTextFolder(FcnTextSplits):
    """Any labelled folder, as "train" and "validation"."""

    def __init__(self, *, folder: str, level: str | None = None, **options: Any) -> None:
        found = read_folder(Path(folder))
        if (level := level or found.level) not in ("line", "word"):
            raise LabelError(f'{folder}: its format does not say what the boxes hold; give level "line" or "word"')
        super().__init__(splits=_named(public.hold_out(Folder(found.path, found.pictures, level))), **options)


class FcnTextPublic(FcnTextSplits):
    """A public set that the user downloaded to `root/<set>`, as "train", "validation" and, if it is there, "test"."""

    def __init__(self, *, set: str, root: str, **options: Any) -> None:
        if set not in public.SETS:
            raise LabelError(f"{set!r} is not one of {', '.join(public.SETS)}")
        splits = _named(public.parts(set, Path(root)))
        if Path(root, set, "test").is_dir():
            splits["test"] = public.read_public(set, Path(root), "test")
        super().__init__(splits=splits, **options)
