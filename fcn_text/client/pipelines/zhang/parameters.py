"""Every threshold of Zhang et al. 2016, section 3. `docs/papers.md` explains those that the paper does not give."""

import math
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Parameters:
    threshold: dict[str, float] = field(default_factory=lambda: {"line": 0.5, "word": 0.5})  # On a line's chance.
    scales: tuple[int, ...] = (200, 500, 1000)  # 4.2: longer sides.
    block_threshold: float = 0.2  # 3.1
    least_block: int = 40  # Pixels of the map.
    block_height: int = 96  # A block is shown to MSER no thicker than this.
    t1: float = 0.005  # 3.2: a component's least area, as a share of its block's.
    t2: float = 3.0  # 3.2: a component's greatest aspect ratio.
    angle_step: float = math.radians(2)  # Eq. 1
    height_ratio: float = 1.5  # Eq. 2
    pair_angle: float = math.pi / 12  # Eq. 3
    pair_distance: float = 2.0  # In the pair's mean heights.
    margin: float = 0.1  # Added to each side of a candidate, in its heights.
    centroid_threshold: float = 0.3  # An extreme point below this is noise.
    least_centroids: int = 2  # Eq. 6
    least_mean: float = 0.6  # Eq. 6
    mean_angle: float = math.pi / 32  # Eq. 7
    angle_deviation: float = math.pi / 16  # Eq. 8
    suppression: float = 0.5  # Of the smaller box's area.
    blank: float = 0.22  # Word partition: a blank is this much wider than the line's usual gap, in heights.
    cover_threshold: float = 0.1

    # The rest are beyond the paper.
    core_threshold: float = 0.5  # The part of a block above this is a candidate as it stands.
    least_salience: float = 0.4  # A candidate whose mean on the maps is lower is not shown to the centroid network.
    # A line's chance is the logistic function of `evidence.terms`, with these weights.
    evidence: dict[str, float] = field(
        default_factory=lambda: {
            "within": 4.9,
            "beside": 2.4,
            "beyond": 2.9,
            "centroids": 3.8,
            "count": 0.3,
            "centred": 5.5,
            "prior": 3.8,
        }
    )
    chance_power: float = 6.0  # Suppression goes by the centroids' summed score, times the chance to this power.
