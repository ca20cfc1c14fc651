"""What cameras, scanners and codecs do to a picture."""

import math
import random

import cv2
import numpy as np

from fcn_text import geometry
from fcn_text.geometry import Array

_NOISE = np.random.default_rng(0).standard_normal((512, 512, 3), np.float32)


def recolour(rng: random.Random, pixels: Array, hues: bool) -> Array:
    """Changes saturation, tint, contrast and brightness at once. With `hues`, may swap, grey or invert colours."""
    saturation = 0 if hues and rng.random() < 0.08 else rng.uniform(0.6, 1.4)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    if hues and rng.random() < 0.2:
        mix = mix[rng.sample(range(3), 3)]
    contrast = rng.uniform(0.35, 0.7) if rng.random() < 0.12 else rng.uniform(0.75, 1.25)
    gains = (
        np.array([rng.uniform(0.93, 1.07) for _ in range(3)]) * contrast * (-1 if hues and rng.random() < 0.05 else 1)
    )
    return cv2.transform(pixels, np.c_[mix * gains[:, None], 128 * (1 - gains) + rng.uniform(-30, 30)])


def degrade(rng: random.Random, pixels: Array, probability: float) -> Array:
    """Shadow, blur, a shaken camera, few pixels, noise and JPEG blocks, each with that probability."""
    height, width = pixels.shape[:2]
    if rng.random() < probability:
        light = np.array([rng.randint(130, 255) for _ in range(16)], np.uint8).reshape(4, 4, 1).repeat(3, axis=2)
        pixels = cv2.multiply(pixels, cv2.resize(light, (width, height)), scale=1 / 230)
    if rng.random() < probability:
        pixels = cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.4, 1.2), sigmaY=rng.uniform(0.4, 1.2))
    if rng.random() < probability / 2:
        reach = rng.uniform(1, 3) * geometry.unit(rng.uniform(0, math.pi))
        start, end = np.rint([3 - reach, 3 + reach]).astype(int).tolist()
        streak = cv2.line(np.zeros((7, 7), np.float32), start, end, 1)
        pixels = cv2.filter2D(pixels, -1, streak / streak.sum())
    elif rng.random() < probability / 2:
        share = rng.uniform(0.4, 0.8)
        pixels = cv2.resize(cv2.resize(pixels, None, fx=share, fy=share, interpolation=cv2.INTER_AREA), (width, height))
    if rng.random() < probability:
        noise = np.tile(_NOISE, (-(-height // 512), -(-width // 512), 1)) if max(height, width) > 512 else _NOISE
        y, x = rng.randint(0, len(noise) - height), rng.randint(0, noise.shape[1] - width)
        pixels = cv2.addWeighted(
            pixels, 1, noise[y : y + height, x : x + width], rng.uniform(2, 10), 0, dtype=cv2.CV_8U
        )
    if rng.random() < probability:
        _, encoded = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(20, 85)))
        pixels = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return pixels
