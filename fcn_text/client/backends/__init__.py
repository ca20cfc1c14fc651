"""A backend runs a model's networks: `run(name, uint8 batch)` gives its maps, by name."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from fcn_text.client.pipelines.base import Run
from fcn_text.manifest import Manifest

Result = TypeVar("Result")


class Backend(Protocol):
    workers: int  # How many pictures it is worth working on at once.

    def acquire(self, job: Callable[[Manifest, Run], Result], alone: bool) -> tuple[Result, int | None]:
        """Does one picture's job on one version of the model, and says which.

        `alone` is false when `workers` jobs are going on, so that each should take only its share of the cores.
        """
        ...
