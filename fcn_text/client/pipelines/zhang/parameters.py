"""Every threshold of Zhang et al. 2016, section 3. `docs/papers.md` explains those that the paper does not give."""

import math
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Parameters:
    threshold: dict[str, float] = field(default_factory=lambda: {"line": 0.6, "word": 0.6})  # Eq. 6: the mean score.
    scales: tuple[int, ...] = (200, 500, 1000)  # 4.2: longer sides.
    block_threshold: float = 0.2  # 3.1
    least_block: int = 40  # Pixels of the map.
    block_height: int = 96  # A block is shown to MSER no thicker than this.
    delta: int = 3  # Grey levels between the thresholds of MSER.
    nesting: float = 0.7  # MSERs that overlap by more, as intersection over union, are one character.
    t1: float = 0.005  # 3.2: a component's least area, as a share of its block's.
    t2: float = 3.0  # 3.2: a component's greatest aspect ratio.
    angle_step: float = math.radians(2)  # Eq. 1
    height_ratio: float = 1.5  # Eq. 2
    pair_angle: float = math.pi / 12  # Eq. 3
    pair_distance: float = 2.0  # In the pair's mean heights.
    margin: float = 0.1  # Added to each side of a candidate, in its heights.
    centroid_threshold: float = 0.15  # An extreme point below this is noise.
    least_centroids: int = 2  # Eq. 6
    mean_angle: float = math.pi / 32  # Eq. 7
    angle_deviation: float = math.pi / 16  # Eq. 8
    suppression: float = 0.5  # Of the smaller box's area.
    blank: float = 0.16  # Word partition: a blank is this much wider than the line's usual gap, in heights.
    cover_threshold: float = 0.1

    # Beyond the paper, which is these at 1 and 0. `benchmarks.papers --parts=fit` fits them.
    core_threshold: float = 0.5  # The part of a block above this is a candidate as it stands.
    least_salience: float = 0.7  # A candidate's mean must reach this on one of the maps.
