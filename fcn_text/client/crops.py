"""A box's pixels, horizontal and upright, as a recogniser wants them."""

import numpy as np

from fcn_text import geometry, resample
from fcn_text.errors import UsageError
from fcn_text.geometry import Array

DEFAULT_MARGIN = 0.2
MOST_MARGIN = 10


def check_margin(margin: float) -> None:
    if not 0 <= margin <= MOST_MARGIN:
        raise UsageError(f"margin is in text heights, from 0 to {MOST_MARGIN}, not {margin}")


def padded(outline: Array, margin: float) -> Array:
    """A (2K, 2) outline with `margin` text heights on every side, and one more pair of points at each end."""
    top, bottom = geometry.rails(outline)
    down = bottom - top
    rails = np.stack([top - margin * down, bottom + margin * down])
    back = margin * geometry.turn(down[[0, -1]])
    top, bottom = np.concatenate([rails[:, :1] + back[0], rails, rails[:, -1:] - back[1]], axis=1)
    return np.concatenate([top, bottom[::-1]])


def cut(views: list[Array], quads: Array, outlines: list[Array | None], margin: float) -> list[Array]:
    """An RGB crop for each of (N, 4, 2) quads, or for its outline if it is bent, from the view that shows it best."""
    check_margin(margin)
    quads, crops = geometry.padded(quads, margin), []
    sizes = np.ceil(geometry.sizes(quads)).clip(1).astype(int).tolist()
    for quad, size, outline in zip(quads, sizes, outlines, strict=True):
        if outline is None:
            own = [resample.straighten(pixels, quad, *size) for pixels in views]
        else:
            own = [resample.unbend(pixels, padded(outline, margin)) for pixels in views]
        crops.append(max(own, key=np.std) if len(own) > 1 else own[0])
    return crops
