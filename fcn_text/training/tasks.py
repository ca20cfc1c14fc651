"""For each kind of network: how it is cropped, what it is taught, and how its faults are counted."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from fcn_text.client.pipelines import upright
from fcn_text.data.labels import Scene
from fcn_text.data.synthetic import augment
from fcn_text.geometry import Array
from fcn_text.training import crops, mining, targets

Crop = Callable[[Scene, random.Random, int], Scene]
Targets = Callable[[Scene], dict[str, Array]]


@dataclass(frozen=True)
class Task:
    crop: Crop
    targets: Targets
    plain: tuple[Crop, Targets] | None  # The papers' own crops and ground truth.
    side: int  # Of a crop, unless the recipe says.
    batch: int  # For each device, likewise.
    crops_a_scene: int  # Decoding or rendering costs more than cropping, so it is shared.
    losses: dict[str, tuple[str, float]]  # By output: a function of `losses`, and its weight.
    sides: dict[str, int]  # Deep supervision: side outputs, by how much coarser than `block` each is.
    aspect: int = 1  # A crop's width over its height.
    characters: bool = False  # Whether the targets are drawn from characters' boxes.
    prepare: Callable[[Array], Array] = np.asarray  # What detection does to a crop before the network gets it.
    finds_text: bool = True  # If not, F cannot score it, and it has no maps for a teacher to teach.

    def without_sides(self) -> Task:
        return replace(
            self, losses={name: loss for name, loss in self.losses.items() if name not in self.sides}, sides={}
        )

    def examples(
        self, scene: Scene, rng: random.Random, side: int, probability: float, hues: bool, lines: bool = True
    ) -> dict[str, Array]:
        """A stack of crops, as (N, H, W, 3) "image", and their (N, h, w, 2C) targets by output.

        Each augmentation has that probability. Without `lines`, the scene's lines guide the crops and are don't-care.
        """
        if not self.characters:
            scene = replace(scene, shapes={level: own for level, own in scene.shapes.items() if level != "character"})
        made = []
        for _ in range(self.crops_a_scene):
            view = self.crop(scene, rng, side)
            if not lines:
                view.shapes["line"] = [replace(line, ignore=True) for line in view.shapes["line"]]
            image = augment.degrade(rng, augment.recolour(rng, view.pixels, hues), probability)
            example = {"image": self.prepare(image), **self.targets(view)}
            for name, factor in self.sides.items():
                block = example["block"].astype(np.float32)
                pooled = cv2.resize(block, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
                example[name] = pooled.astype(np.float16)
            made.append(example)
        return {name: np.stack([example[name] for example in made]) for name in made[0]}


TASKS = {
    "kernels": Task(
        crops.square,
        targets.fast,
        None,
        side=320,
        batch=8,
        crops_a_scene=4,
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
    "ways up": Task(
        crops.straightened,
        targets.way_up,
        None,
        side=upright.STRIP_WIDTH,
        batch=40,
        crops_a_scene=24,
        losses={"up": ("paired_direction", 1.0)},
        sides={},
        prepare=upright.paired,
        finds_text=False,
    ),
    "blocks": Task(
        crops.square,
        targets.text_block,
        (crops.square, targets.plain_block),
        side=500,
        batch=2,
        crops_a_scene=2,
        losses={"block": ("region", 1.0), **{f"side{stage}": ("cross_entropy", 0.2) for stage in range(1, 6)}},
        sides={f"side{stage}": 1 for stage in range(1, 6)},
    ),
    "centroids": Task(
        mining.strip,
        targets.centroid,
        (crops.strip, targets.plain_centroid),
        side=256,
        batch=16,
        crops_a_scene=12,
        losses={"centroid": ("peaks", 1.0)},
        sides={},
        aspect=8,
        characters=True,
    ),
}
