"""A record, or a seed alone, becomes a stack of crops with their targets. Worker processes run this."""

import random
from dataclasses import dataclass, field
from typing import Any

from fcn_text.data import records, synthetic
from fcn_text.data.synthetic.fonts import Fonts
from fcn_text.geometry import Array
from fcn_text.training.tasks import Task

# The probability of each augmentation: shadow, blur, noise and JPEG blocks. Real pictures bring their own.
_AUGMENT_REAL = 0.12
_AUGMENT_RENDERED = 0.35
# The share of the scenes that suit a photograph which get one. The rest are drawn over clouds.
_ON_PHOTO = 0.75


@dataclass(frozen=True)
class Maker:
    task: Task
    side: int
    fonts: Fonts | None = None
    hues: bool = False  # Whether colours may be swapped, which they may not if the labels depend on them.
    infer_lines: bool = True  # Whether word labels teach lines too. If not, the teacher does.
    kinds: dict[str, float] = field(default_factory=synthetic.KINDS.copy)  # The share of each kind of scene.

    def __call__(self, record: dict[str, Any] | None, seed: int, rendered: bool, labelled: bool) -> dict[str, Array]:
        """Crops of the record's picture, or of a scene `rendered` perhaps over it, as `Task.examples` gives them.

        Unless they are `labelled`, their targets have no weight, which leaves them to the teacher.
        """
        rng = random.Random(seed)
        if rendered:
            assert self.fonts
            kind = synthetic.choose_kind(rng, self.kinds)
            on_photo = kind in synthetic.ON_PHOTOS and rng.random() < _ON_PHOTO
            scene = synthetic.render(rng, self.fonts, kind, records.decode(record) if record and on_photo else None)
            made = self.task.examples(scene, rng, self.side, _AUGMENT_RENDERED, self.hues)
        else:
            assert record
            lines = self.infer_lines or records.level(record) == "line"
            made = self.task.examples(records.decode(record), rng, self.side, _AUGMENT_REAL, self.hues, lines)
        if not labelled:
            for name in made.keys() - {"image"}:
                made[name][:] = 0
        return made
