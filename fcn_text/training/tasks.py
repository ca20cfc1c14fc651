"""For each network: how it is cropped, what it is taught, and how its faults are counted."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from fcn_text.data.labels import Scene
from fcn_text.data.synthetic import damage
from fcn_text.geometry import Array
from fcn_text.training import crops, targets


@dataclass(frozen=True)
class Task:
    crop: Callable[[Scene, random.Random, int], Scene]
    targets: Callable[[Scene], dict[str, Array]]
    side: int  # Of a crop, unless the recipe says.
    batch: int  # For each device, likewise.
    learning_rate: float  # Likewise.
    crops_a_scene: int  # Decoding or rendering costs more than cropping, so it is shared.
    losses: dict[str, tuple[str, float]]  # By output: a function of `losses`, and its weight.
    sides: dict[str, int]  # Deep supervision: side outputs, by how much coarser than `block` each is.

    def without_sides(self) -> Task:
        return replace(
            self, losses={name: loss for name, loss in self.losses.items() if name not in self.sides}, sides={}
        )

    def examples(self, scene: Scene, rng: random.Random, side: int, chance: float, hues: bool) -> dict[str, Array]:
        """A stack of crops, as "image", with their targets by output. Each kind of damage has that chance."""
        if self.targets is not targets.centroid:
            scene = replace(scene, shapes={level: own for level, own in scene.shapes.items() if level != "character"})
        made = []
        for _ in range(self.crops_a_scene):
            view = self.crop(scene, rng, side)
            damaged = damage.damage(rng, damage.recolour(rng, view.pixels, hues), chance)
            example = {"image": damaged, **self.targets(view)}
            for name, factor in self.sides.items():
                block = example["block"].astype(np.float32)
                pooled = cv2.resize(block, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
                example[name] = pooled.astype(np.float16)
            made.append(example)
        return {name: np.stack([example[name] for example in made]) for name in made[0]}


TASKS = {
    "fast": Task(
        crops.square,
        targets.fast,
        side=320,
        crops_a_scene=4,
        batch=8,
        learning_rate=2e-3,
        losses={
            "line": ("kernel", 1.0),
            "word": ("kernel", 0.8),
            "block": ("region", 0.4),
            "height": ("distance", 1.0),
            "up": ("direction", 0.2),
            "side2": ("region", 0.1),
            "side3": ("region", 0.1),
        },
        sides={"side2": 2, "side3": 4},
    ),
    "text-block": Task(
        crops.square,
        targets.text_block,
        side=500,
        batch=2,
        learning_rate=1e-4,
        crops_a_scene=2,
        losses={"block": ("region", 1.0), **{f"side{stage}": ("cross_entropy", 0.2) for stage in range(1, 6)}},
        sides={f"side{stage}": 1 for stage in range(1, 6)},
    ),
    "centroid": Task(
        crops.strip,
        targets.centroid,
        side=256,
        batch=16,
        learning_rate=2e-4,
        crops_a_scene=12,
        losses={"centroid": ("region", 1.0)},
        sides={},
    ),
}
