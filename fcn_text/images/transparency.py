"""Lays a transparent picture on a background that loses none of it."""

import cv2
import numpy as np
from PIL import Image

from fcn_text.geometry import Array

WHITE, BLACK, GREY = 255, 0, 128
_VISIBLE = 12  # The least step in brightness, of 255, that counts as an edge.
_FADED = 3  # An edge is lost on a background where it is this many times weaker than on the best.
_STRAY = 8  # So few lost pixels spell nothing.


def _laid(image: Image.Image, alpha: Image.Image, shade: int) -> Array:
    flat = Image.new(image.mode, image.size, (shade,) * len(image.mode))
    flat.paste(image, mask=alpha)
    return np.asarray(flat)


def flatten(image: Image.Image) -> tuple[Array, ...]:
    """An RGBA image as (H, W, 3) arrays: the one to show and, if white and black each hide something, one on each."""
    alpha, colour = image.getchannel("A"), image.convert("RGB")
    if alpha.getextrema() == (255, 255):
        return (np.asarray(colour),)
    grey, near = colour.convert("L"), np.ones((3, 3), np.uint8)
    edges = {one: cv2.morphologyEx(_laid(grey, alpha, one), cv2.MORPH_GRADIENT, near) for one in (WHITE, BLACK, GREY)}
    best = np.maximum(edges[WHITE], edges[BLACK])
    needed = best // _FADED * (best >= _VISIBLE)
    lost = {shade: np.count_nonzero(own < needed) for shade, own in edges.items()}
    for shade in (WHITE, BLACK):
        if lost[shade] <= _STRAY:
            return (_laid(colour, alpha, shade),)
    laid = {shade: _laid(colour, alpha, shade) for shade in edges}
    return laid[min(lost, key=lost.__getitem__)], laid[WHITE], laid[BLACK]
