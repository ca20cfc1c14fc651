"""Zhang et al. 2016, section 3: blocks, components, orientation, line candidates, and the centroid filter."""

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.client.pipelines import blanks, blocks
from fcn_text.client.pipelines.base import Candidates, Cover, Request, Run
from fcn_text.client.pipelines.zhang import candidates, centroids, salience
from fcn_text.client.pipelines.zhang.parameters import Parameters
from fcn_text.geometry import Array
from fcn_text.images import Picture

# Components and strips are taken from a copy of the picture this much finer than the largest map.
_DETAIL = 1.6


def detail(picture: Picture, maps: list[Array]) -> Array:
    side = max(max(salient.shape) for salient in maps)
    return blocks.scaled(picture, min(round(_DETAIL * side), max(picture.width, picture.height)))


def pooled_candidates(pixels: Array, step: Array, maps: list[Array], parameters: Parameters, request: Request) -> Array:
    """Section 3.2's (N, 4, 2) candidates from every map, in `pixels`, each of which is `step` of the picture's."""
    grey, quads = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), []
    for salient in maps:
        mask = candidates.block_mask(salient, parameters)
        found = list(candidates.text_blocks(grey, mask, parameters))
        quads += [quad for block in found for quad in block.candidates]
        if request.stages is not None:
            parts = [geometry.bounding_quad(outline, block.angle) for block in found for outline in block.components]
            request.show(f"blocks at {max(mask.shape)}", mask.astype(np.float32))
            request.show(f"components at {max(mask.shape)}", np.reshape(parts, (-1, 4, 2)) * step)
            request.show(f"orientations at {max(mask.shape)}", np.reshape([b.axis for b in found], (-1, 4, 2)) * step)
    return np.reshape(quads, (-1, 4, 2))


def from_maps(picture: Picture, maps: list[Array], run: Run, parameters: Parameters, request: Request) -> Candidates:
    """All that follows the Text-Block FCN, given its salient map at each scale."""
    pixels = detail(picture, maps)
    step = np.array([picture.width, picture.height]) / pixels.shape[1::-1]
    quads = pooled_candidates(pixels, step, maps, parameters, request)
    quads = salience.revised(quads, maps, pixels.shape[1::-1], parameters)
    request.show("candidates", quads * step)
    found: list[Array] = []
    scores = []
    for line in centroids.lines(pixels, quads, run, parameters, parameters.threshold[request.level]):
        parts = [line.quad]
        if request.level == "word":
            parts = blanks.partition(pixels, line.quad, parameters.blank, line.along)
        found += parts
        scores += [line.scores.mean()] * len(parts)
    covers = [Cover(salient > parameters.cover_threshold, (0, 0, picture.width, picture.height)) for salient in maps]
    return Candidates(np.reshape(found, (-1, 4, 2)) * step, np.array(scores), covers=covers)


def detect(picture: Picture, run: Run, parameters: Parameters, request: Request) -> Candidates:
    maps = [blocks.salient_map(picture, run, side, request) for side in blocks.sides(parameters.scales, request)]
    return from_maps(picture, maps, run, parameters, request)
