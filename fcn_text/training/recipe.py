"""Everything that a training run is told. `fcn-text train` has a flag for each field."""

from dataclasses import dataclass

from fcn_text.errors import UsageError


@dataclass(frozen=True)
class Recipe:
    output: str
    data: tuple[str, ...] = ()
    level: str | None = None
    validation: str | None = None
    public: tuple[str, ...] = ()  # NAME or NAME:SHARE
    public_root: str = "data"
    synthetic: float = 0.0
    kind: tuple[str, ...] = ()  # NAME:SHARE
    fonts: tuple[str, ...] = ()
    hues: bool = False
    reuse: int = 1

    rehearsal: float = 0.5
    teacher: str | None = None
    unlabelled: tuple[str, ...] = ()
    unlabelled_share: float = 0.1

    network: str = "fast"
    init: str | None = None
    width: float = 1.0
    deep_supervision: bool = True
    freeze: tuple[str, ...] = ("stem",)

    steps: int = 1000
    batch: int | None = None
    crop: int | None = None
    optimiser: str = "adamw"
    loss: str = "balanced"
    targets: str = "weighted"
    learning_rate: float | None = None
    trunk_rate: float = 1.0
    weight_decay: float = 0.02
    drops: tuple[int, ...] = ()
    seed: int = 0

    validate_every: int | None = None
    checkpoint_every: int = 100
    cache: str | None = None

    def __post_init__(self) -> None:
        if not (self.data or self.public or self.synthetic):
            raise UsageError("there is nothing to train on: give --data, --public or --synthetic")
        if list(self.drops) != sorted(self.drops):
            raise UsageError(f"--drops must rise, and {self.drops} do not")
        if self.rehearsal >= 1:
            raise UsageError("--rehearsal is the fraction of crops that are rehearsed, and must be below 1")


# These may change when a run resumes. A change to any other makes it another run.
ADJUSTABLE = ("output", "public_root", "steps", "validate_every", "checkpoint_every", "cache")
