"""Where there may be text that no box holds, for redaction."""

import math

import cv2
import numpy as np

from fcn_text.client.pipelines.base import Cover
from fcn_text.client.pipelines.fast.parameters import Parameters
from fcn_text.client.pipelines.fast.passes import Pass

# What the boxes miss is mostly low, and low text costs little area to hide, so it gets the benefit of any doubt.
_LOW = 30  # In the network's pixels.
_SURER = 2.5  # Taller text needs this many times the probability.
_COARSE = 0.4  # A coarser pass is for large text. What it doubts, the first has seen better.
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def _cover(own: Pass, first: Pass, parameters: Parameters) -> Cover:
    if own.scale < first.scale:
        return Cover(own.block > _COARSE, own.span)
    low = (own.block > parameters.cover_threshold) & (own.heights < math.log(_LOW))
    grown = cv2.dilate(low.view(np.uint8), _NEIGHBOURS).view(bool)
    return Cover(grown | (own.block > _SURER * parameters.cover_threshold), own.span)


def covers(passes: list[Pass], parameters: Parameters) -> list[Cover]:
    return [_cover(one, passes[0], parameters) for one in passes]
