"""The tf.data pipeline: records stream from disk, become crops in NumPy, and are mixed with synthetic ones."""

import contextlib
import io
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import tensorflow as tf
import tensorflow_datasets as tfds

from fcn_text.data import records, synthetic
from fcn_text.data.builders import FcnTextSplits
from fcn_text.data.formats import Folder
from fcn_text.data.labels import Scene
from fcn_text.data.synthetic.fonts import Fonts
from fcn_text.geometry import Array
from fcn_text.training.tasks import Task

# The chance of each kind of damage. Real pictures bring their own.
REAL_DAMAGE = 0.12
SYNTHETIC_DAMAGE = 0.35
_SHUFFLED_RECORDS = 128
_SHUFFLED_SCENES = 48


@dataclass(frozen=True)
class Mix:
    """What a run draws its crops from."""

    sets: list[tuple[FcnTextSplits, float]]  # Each with its share.
    synthetic: float
    fonts: Fonts | None
    hues: bool = False  # Whether colours may be swapped, which they may not if the labels depend on them.


def prepare(folder: Folder, cache: str) -> FcnTextSplits:
    tfds.disable_progress_bar()
    with contextlib.redirect_stdout(io.StringIO()):
        builder = FcnTextSplits(splits={"train": folder}, data_dir=cache)
        builder.download_and_prepare()
    return builder


def _records(builder: FcnTextSplits, seed: int) -> tf.data.Dataset:
    config = tfds.ReadConfig(shuffle_seed=seed, try_autocache=False, skip_prefetch=True, interleave_cycle_length=4)
    stored = builder.as_dataset(
        "train", shuffle_files=True, read_config=config, decoders={"image": tfds.decode.SkipDecoding()}
    )
    return stored.shuffle(_SHUFFLED_RECORDS, seed).repeat()


def crops(mix: Mix, task: Task, side: int, seed: int, threads: int = tf.data.AUTOTUNE) -> tf.data.Dataset:
    """Endless, shuffled (image, targets) pairs. The same seed gives the same stream."""

    def real(record: Any, rng: random.Random) -> dict[str, Array]:
        return task.examples(records.decode(record), rng, side, REAL_DAMAGE, mix.hues)

    def rendered(record: Any, rng: random.Random) -> dict[str, Array]:
        assert mix.fonts
        kind = synthetic.choose_kind(rng)
        photo = records.decode(record) if record and kind in synthetic.ON_PHOTOS and rng.random() < 0.75 else None
        return task.examples(synthetic.render(rng, mix.fonts, kind, photo), rng, side, SYNTHETIC_DAMAGE, mix.hues)

    blank = Scene(synthetic.clutter.clouds(random.Random(0), 64, 64).pixels, {"line": []})
    like = task.examples(blank, random.Random(0), side, 0, False)

    def cropped(source: tf.data.Dataset, make: Callable[[Any, random.Random], dict[str, Array]], offset: int) -> Any:
        def call(own_seed: Any, record: Any) -> dict[str, tf.Tensor]:
            def run(number: int, *leaves: Any) -> list[Array]:
                return list(make(tf.nest.pack_sequence_as(record, leaves), random.Random(int(number))).values())

            made = tf.numpy_function(run, [own_seed, *tf.nest.flatten(record)], [a.dtype for a in like.values()])
            return {name: tf.ensure_shape(tensor, like[name].shape) for name, tensor in zip(like, made, strict=True)}

        return tf.data.Dataset.zip(tf.data.Dataset.random(seed + offset), source).map(call, threads)

    streams, shares = [], []
    if mix.sets:
        stored = [_records(builder, seed + number) for number, (builder, _) in enumerate(mix.sets)]
        own = [share for _, share in mix.sets]
        streams.append(cropped(tf.data.Dataset.sample_from_datasets(stored, own, seed), real, 1))
        shares.append(sum(own))
    if mix.synthetic:
        photos = tf.data.Dataset.from_tensors(False).repeat()
        if mix.sets:
            photos = tf.data.Dataset.sample_from_datasets([_records(b, seed + 99) for b, _ in mix.sets], own, seed + 3)
        streams.append(cropped(photos, rendered, 2))
        shares.append(mix.synthetic)
    examples = (
        tf.data.Dataset.sample_from_datasets(streams, shares, seed + 4)
        .unbatch()
        .shuffle(_SHUFFLED_SCENES * task.crops_a_scene, seed)
    )
    return examples.map(lambda example: (example["image"], {k: v for k, v in example.items() if k != "image"}))
