"""The tf.data pipeline: records stream from disk, worker processes make crops of them, and the kinds are mixed."""

import contextlib
import io
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import filelock
import numpy as np
import tensorflow as tf
import tensorflow_datasets as tfds

from fcn_text.data.builders import FcnTextSplits
from fcn_text.data.formats import Folder
from fcn_text.data.labels import Scene
from fcn_text.geometry import Array
from fcn_text.training.examples import Maker
from fcn_text.training.workers import Workers

_SHUFFLED_RECORDS = 128
# Crops are shuffled among those of this many scenes, or of this many batches if that is more.
_SHUFFLED_SCENES = 48
_SHUFFLED_BATCHES = 8

Prepared = list[tuple[FcnTextSplits, float]]  # Each with its share.


@dataclass(frozen=True)
class Mix:
    """What a run draws its crops from. The first three have shares, which weigh against each other."""

    labelled: Prepared
    synthetic: float = 0.0
    unlabelled: Prepared = field(default_factory=list)
    rehearsal: float = 0.0  # The fraction of all crops that are rendered, and left for the teacher to label.


def prepare(folder: Folder, cache: str) -> FcnTextSplits:
    tfds.disable_progress_bar()
    with filelock.FileLock(Path(cache, "lock")), contextlib.redirect_stdout(io.StringIO()):  # Runs may share a cache.
        builder = FcnTextSplits(splits={"train": folder}, data_dir=cache)
        builder.download_and_prepare()
    return builder


def _records(sets: Prepared, seed: int) -> tf.data.Dataset:
    """Endless records, from each set by its share. With no sets, endless placeholders."""
    if not sets:
        return tf.data.Dataset.from_tensors(False).repeat()
    streams = []
    for own, (builder, _) in enumerate(sets, seed):
        config = tfds.ReadConfig(shuffle_seed=own, try_autocache=False, skip_prefetch=True, interleave_cycle_length=4)
        stored = builder.as_dataset(
            "train", shuffle_files=True, read_config=config, decoders={"image": tfds.decode.SkipDecoding()}
        )
        streams.append(stored.shuffle(_SHUFFLED_RECORDS, own).repeat())
    return tf.data.Dataset.sample_from_datasets(streams, [share for _, share in sets], seed)


def _relit(seed: tf.Tensor, example: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
    """Another contrast, tint and brightness, so that a crop is never used twice alike."""
    draws = tf.random.stateless_uniform([5], seed, -1, 1)
    gains = (1 + 0.18 * draws[0]) * (1 + 0.05 * draws[1:4])
    image = (tf.cast(example["image"], tf.float32) - 128) * gains + 128 + 18 * draws[4]
    return example | {"image": tf.saturate_cast(image, tf.uint8)}


class Feed:
    """Endless, shuffled (image, targets) pairs. A seed gives one stream, however many processes make it."""

    def __init__(self, mix: Mix, maker: Maker, processes: int) -> None:
        self._mix, self._task, self._workers = mix, maker.task, Workers(maker, processes)
        blank = Scene(np.zeros((64, 64, 3), np.uint8), {"line": []})
        self._like = maker.task.examples(blank, random.Random(0), maker.side, 0, False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        failure = self._workers.failure
        self._workers.__exit__()
        if failure and isinstance(error, tf.errors.OpError):
            raise failure from None

    def _stacks(self, sets: Prepared, seed: int, rendered: bool, labelled: bool) -> tf.data.Dataset:
        """One of `Maker`'s stacks for each record."""

        def make(own_seed: tf.Tensor, record: Any) -> dict[str, tf.Tensor]:
            def call(number: Array, *leaves: Array) -> list[Array]:
                made = self._workers(tf.nest.pack_sequence_as(record, leaves), int(number), rendered, labelled)
                return list(made.values())

            dtypes = [like.dtype for like in self._like.values()]
            made = tf.numpy_function(call, [own_seed, *tf.nest.flatten(record)], dtypes)
            return {
                name: tf.ensure_shape(one, like.shape)
                for (name, like), one in zip(self._like.items(), made, strict=True)
            }

        # One call more than there are workers, so that none waits while its answer is copied.
        return tf.data.Dataset.zip(tf.data.Dataset.random(seed), _records(sets, seed)).map(
            make, self._workers.count + 1
        )

    def crops(self, seed: int, batch: int = 1, reuse: int = 1) -> tf.data.Dataset:
        """Each crop comes `reuse` times, spread over several batches of that size."""
        mix = self._mix
        labelled, unlabelled = (sum(share for _, share in sets) for sets in (mix.labelled, mix.unlabelled))
        rehearsed = (labelled + mix.synthetic + unlabelled) * mix.rehearsal / (1 - mix.rehearsal)
        kinds = [
            (labelled, mix.labelled, False, True),
            (mix.synthetic, mix.labelled, True, True),
            (unlabelled, mix.unlabelled, False, False),
            # Not over the user's pictures, where the teacher would contradict their labels.
            (rehearsed, [], True, False),
        ]
        streams, shares = [], []
        for number, (share, sets, rendered, has_labels) in enumerate(kinds):
            if share:
                streams.append(self._stacks(sets, seed + 1000 * number, rendered, has_labels))
                shares.append(share)
        examples = tf.data.Dataset.sample_from_datasets(streams, shares, seed + 999).unbatch()
        if reuse > 1:
            examples = examples.flat_map(lambda example: tf.data.Dataset.from_tensors(example).repeat(reuse))
        shuffled = max(_SHUFFLED_SCENES * self._task.crops_a_scene, _SHUFFLED_BATCHES * batch)
        examples = examples.shuffle(shuffled * reuse, seed)
        if reuse > 1:
            examples = tf.data.Dataset.zip(tf.data.Dataset.random(seed).batch(2), examples).map(
                _relit, self._workers.count
            )
        # Calls that wait for a worker must not take the threads that run the network.
        options = tf.data.Options()
        options.threading.private_threadpool_size = (len(streams) + 1) * (self._workers.count + 1)
        pairs = examples.map(lambda example: (example["image"], {k: v for k, v in example.items() if k != "image"}))
        return pairs.with_options(options)

    def batches(self, seed: int, batch: int, reuse: int = 1) -> tf.data.Dataset:
        return self.crops(seed, batch, reuse).batch(batch, drop_remainder=True).prefetch(4)
