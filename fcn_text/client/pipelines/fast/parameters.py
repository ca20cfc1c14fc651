"""The `fast` pipeline's parameters, which a model folder stores. Heights are in the network's pixels."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Parameters:
    threshold: dict[str, float] = field(default_factory=lambda: {"line": 0.8, "word": 0.8})  # On a box's score.
    kernel_threshold: float = 0.4  # A cell above this is part of a kernel.
    shrink: float = 0.3  # A kernel is its box, less this share of the text's height on every side.
    cover_threshold: float = 0.02  # A cell whose `block` is above this is redacted.
    area: int = 350_000  # The first pass's pixels,
    least_scale: float = 0.35  # unless that would shrink the picture more than this.
    small_height: float = 11.0  # Lower text calls for a finer pass,
    small_threshold: float = 0.3  # where `block` is above this.
    wanted_height: float = 15.0  # A finer pass enlarges text to this height,
    most_zoom: float = 2.5  # but not past this many times the picture's own size.
    large_height: float = 90.0  # Taller text calls for a coarser pass.
