"""The peer: PP-OCRv6's small detector through rapidocr, tuned: OpenVINO, on a picture that we resize for it.

As a command, it is the plain loop over a folder: python -m benchmarks.ppocr FOLDER
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fcn_text.client.recognition import import_rapidocr

BEST_SIDE = 960


def detector() -> Callable[..., np.ndarray]:
    """A function from BGR pixels and a longer side to (N, 4, 2) quads."""
    rapidocr = import_rapidocr()
    settings = {
        "Det.engine_type": rapidocr.EngineType.OPENVINO,
        "Det.limit_side_len": 32,
        "Global.log_level": "critical",
    }
    engine = rapidocr.RapidOCR(params=settings)

    def detect(pixels: np.ndarray, side: int) -> np.ndarray:
        scale = side / max(pixels.shape)
        result: Any = engine(cv2.resize(pixels, None, fx=scale, fy=scale), use_det=True, use_cls=False, use_rec=False)
        return np.zeros((0, 4, 2)) if getattr(result, "boxes", None) is None else result.boxes / scale

    return detect


if __name__ == "__main__":
    find = detector()
    for path in sorted(Path(sys.argv[1]).iterdir()):
        print(path, find(np.asarray(cv2.imread(str(path))), BEST_SIDE).tolist())
