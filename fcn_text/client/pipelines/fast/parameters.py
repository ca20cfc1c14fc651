"""The `fast` pipeline's thresholds. A model folder stores them all. Heights are in the network's pixels."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Parameters:
    threshold: dict[str, float] = field(default_factory=lambda: {"line": 0.8, "word": 0.8})  # On a box's score.
    kernel_threshold: float = 0.39  # A cell above this is part of a kernel,
    tall_kernel_threshold: float = 0.26  # or above this, where the text is tall.
    shrink: float = 0.3  # A kernel is its box, less this share of the text's height on every side.
    height_trust: float = 0.7  # How far a box's thickness follows `height`, and not its kernel's thickness.
    bend: float = 0.2  # A kernel that strays from straight by this share of its height is curved.
    plain_power: float = 0.2  # A few boxes alone on a plain ground have their scores raised to this power.
    cover_threshold: float = 0.04  # A cell whose `block` is above this is redacted.

    area: int = 350_000  # The first pass's pixels, for a picture of up to `large_area`.
    large_area: int = 3_200_000  # Past this, the first pass grows with the picture's side.
    small_height: float = 11.0  # Lower text calls for a closer look,
    small_threshold: float = 0.3  # where `block` is above this,
    small_cells: int = 8  # in this many cells of one block, or surely in one.
    wanted_height: float = 15.0  # The closer look enlarges text to this height,
    most_zoom: float = 2.5  # but not past this many times the picture's own size.
    still_small: float = 8.0  # Text that is then lower than this is enlarged once more.
    trusted_height: float = 14.0  # A closer look does not replace a box this tall,
    trusted_score: float = 0.75  # if it scores this well.
    large_height: float = 90.0  # Taller text calls for a step back,
    back_zoom: float = 0.3  # to this share of the first pass's scale.
    tilt: float = 30.0  # Text that mostly reads more degrees than this off level is turned level and searched again,
    level_zoom: float = 1.1  # at this many times the first pass's scale.
