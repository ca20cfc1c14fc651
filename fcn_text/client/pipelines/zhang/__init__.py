"""Zhang et al. 2016, section 3: blocks, components, orientation, line candidates, and the centroid filter."""

import cv2
import numpy as np

from fcn_text import geometry, resample
from fcn_text.client.pipelines import blocks
from fcn_text.client.pipelines.base import Candidates, Cover, Request, Run
from fcn_text.client.pipelines.zhang import candidates, centroids, components, evidence, orientation, words
from fcn_text.client.pipelines.zhang.parameters import Parameters
from fcn_text.geometry import Array
from fcn_text.images import Picture


def detail(picture: Picture, maps: list[Array]) -> Array:
    """The copy that components and strips are taken from: somewhat finer than the largest map."""
    side = max(max(salient.shape) for salient in maps)
    return blocks.scaled(picture, min(round(1.6 * side), max(picture.width, picture.height)))


def line_candidates(grey: Array, salient: Array, parameters: Parameters, request: Request, shown: Array) -> Array:
    """Section 3.2 on one map: (N, 4, 2) candidates in the grey copy, each of whose pixels is `shown` in size."""
    cell = np.array(grey.shape[::-1]) / salient.shape[::-1]
    mask = cv2.GaussianBlur(salient, (5, 5), 0) > parameters.block_threshold
    quads, parts, axes = [], [], []
    for (rows, columns), inside in blocks.blocks(mask, parameters.least_block):
        origin = np.rint(cell * (columns.start, rows.start)).astype(int)
        end = np.maximum(np.rint(cell * (columns.stop, rows.stop)).astype(int), origin + 1)
        thickness = geometry.fit_rectangle(cv2.findNonZero(inside))[2] * cell[0] + 1
        size = np.ceil((end - origin) * min(parameters.block_height / thickness, 1)).astype(int).tolist()
        inside = cv2.resize(inside, size, interpolation=cv2.INTER_NEAREST)
        outlines = components.components(
            resample.resize(grey[origin[1] : end[1], origin[0] : end[0]], *size), inside, parameters
        )
        if len(outlines) < 2:
            continue
        angle = orientation.orientation(outlines, parameters.angle_step)
        step = (end - origin) / size
        quads += [quad * step + origin for quad in candidates.candidates(outlines, inside, angle, parameters)]
        if request.stages is not None:
            parts += [geometry.bounding_quad(outline * step + origin, angle) for outline in outlines]
            axes.append(geometry.rectangles((origin + end) / 2, (max(end - origin), 0), angle))
    request.show(f"blocks at {max(salient.shape)}", mask.astype(np.float32))
    request.show(f"components at {max(salient.shape)}", np.reshape(parts, (-1, 4, 2)) * shown)
    request.show(f"orientations at {max(salient.shape)}", np.reshape(axes, (-1, 4, 2)) * shown)
    return np.reshape(quads, (-1, 4, 2))


def _cores(salient: Array, size: tuple[int, ...], parameters: Parameters) -> Array:
    """Beyond the paper: a block's core is a candidate too, as blurred or tiny text has no MSERs."""
    quads, _ = blocks.rectangles(salient, parameters.core_threshold, parameters.least_block / 2)
    return np.asarray(quads * size / salient.shape[::-1])


def from_maps(picture: Picture, maps: list[Array], run: Run, parameters: Parameters, request: Request) -> Candidates:
    """All that follows the Text-Block FCN, given its salient map at each scale."""
    pixels = detail(picture, maps)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    size = grey.shape[::-1]
    step = np.array([picture.width, picture.height]) / size
    quads = np.concatenate(
        [line_candidates(grey, salient, parameters, request, step) for salient in maps]
        + [_cores(salient, size, parameters) for salient in maps]
    )
    request.show("candidates", quads * step)
    salience = evidence.salience(quads, maps, size)
    likely = salience[:, 0] >= parameters.least_salience
    quads, salience = quads[likely], salience[likely]

    strips = centroids.centroid_maps(pixels, quads, run)
    peaks = [centroids.extreme_points(strip, parameters.centroid_threshold) for strip in strips]
    lines = [index for index, own in enumerate(peaks) if centroids.is_line(*own, parameters)]
    probabilities = np.array([evidence.chance(salience[index], *peaks[index], parameters) for index in lines])
    sums = np.array([peaks[index][1].sum() for index in lines])
    # Doubtful lines yield to all others, so that they cannot suppress a line and then be cut themselves.
    sure = probabilities >= parameters.threshold[request.level]
    strengths = np.where(sure, sums * probabilities**parameters.chance_power, probabilities - 1)
    found: list[Array] = []
    scores = []
    for kept in centroids.suppress(quads[lines], strengths, parameters.suppression):
        index = lines[kept]
        parts = [quads[index]]
        if request.level == "word":
            along = (peaks[index][0][:, 0] + 0.5) / strips[index].shape[1]
            parts = words.partition(pixels, quads[index], along, parameters.blank)
        found += parts
        scores += [probabilities[kept]] * len(parts)
    covers = [Cover(salient > parameters.cover_threshold, (0, 0, picture.width, picture.height)) for salient in maps]
    return Candidates(np.reshape(found, (-1, 4, 2)) * step, np.array(scores), covers=covers)


def detect(picture: Picture, run: Run, parameters: Parameters, request: Request) -> Candidates:
    maps = [blocks.salient_map(picture, run, side, request) for side in blocks.sides(parameters.scales, request)]
    return from_maps(picture, maps, run, parameters, request)
