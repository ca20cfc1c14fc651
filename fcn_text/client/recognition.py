"""Reads crops with RapidOCR's recogniser, PP-OCRv6 small, from the model in its wheel. Nothing is downloaded."""

import collections
import ctypes
import importlib
import importlib.util
import os
import sys
import threading
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fcn_text import machine
from fcn_text.errors import ModelError
from fcn_text.geometry import Array

Reading = tuple[str, float]

_HEIGHT = 48  # The recogniser's.
_WIDTH_STEP = 32  # Its runtime prepares and keeps kernels for each width, so there should be few.
_WIDEST = 6400  # A longer line is squeezed, as its 18,000 probabilities a column would take too much memory.
_TALL = 1.5  # A crop this many times as high as it is wide may be a vertical line.
_DOUBTFUL = 0.75  # A crop that scores less is tried upside down.


def require() -> None:
    if not all(map(importlib.util.find_spec, ("rapidocr", "openvino"))):
        raise ModelError('reading text needs RapidOCR: in the fcn-text checkout, run pip install ".[ocr]"')


def import_rapidocr() -> Any:
    """OpenVINO reports each import of it to its maker, unless it finds its telemetry package absent."""
    require()
    if "openvino" not in sys.modules:
        sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("openvino")
        finally:
            del sys.modules["openvino_telemetry"]
    return importlib.import_module("rapidocr")


def _engine(threads: int) -> Any:
    rapidocr = import_rapidocr()
    settings = {
        "Global.log_level": "critical",
        "Rec.engine_type": rapidocr.EngineType.OPENVINO,
        # With a path, RapidOCR neither checks for the file online nor fetches it.
        "Rec.model_path": str(Path(rapidocr.__file__).with_name("models") / "PP-OCRv6_rec_small.onnx"),
        "Rec.rec_img_shape": [3, _HEIGHT, _WIDTH_STEP],  # By default it pads every crop to 320.
        "EngineConfig.openvino.inference_num_threads": threads,
        "EngineConfig.openvino.enable_cpu_pinning": False,
        "EngineConfig.openvino.inference_precision_hint": "bf16" if machine.has_bfloat16() else "f32",
    }
    return rapidocr.RapidOCR(params=settings)


class _Engines:
    """Each serves one thread at a time. A process has as many as it has read with at once, up to its cores."""

    def __init__(self) -> None:
        self._start()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._after_fork)

    def _start(self) -> None:
        self.idle: dict[int, list[Any]] = collections.defaultdict(list)  # By threads.
        self.lock, self.turns = threading.Lock(), threading.Semaphore(machine.cores())

    def _after_fork(self) -> None:
        """A forked child has none of its parent's threads: using its engines, or freeing them, would hang."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self.idle))
        self._start()


_engines = _Engines()


def _read_as_it_is(engine: Any, crop: Array) -> Reading:
    width = min(max(round(crop.shape[1] * _HEIGHT / crop.shape[0] / _WIDTH_STEP), 1) * _WIDTH_STEP, _WIDEST)
    method = cv2.INTER_AREA if crop.shape[0] > 2 * _HEIGHT else cv2.INTER_LINEAR
    result = engine.recognize_txt([cv2.resize(crop, (width, _HEIGHT), interpolation=method)[..., ::-1]])
    text = result.txts[0].strip()
    return text, float(result.scores[0]) if text else 0.0


def _evidence(reading: Reading) -> float:
    """Several sure characters outweigh a single one, which almost any shape resembles."""
    return float(reading[1] ** 4 * min(len(reading[0]), 3))


def _read_one(engine: Any, crop: Array) -> Reading:
    readings = [_read_as_it_is(engine, crop)]
    if crop.shape[0] > _TALL * crop.shape[1]:  # It was taught vertical lines lying on their left side.
        readings.append(_read_as_it_is(engine, np.rot90(crop)))
    elif readings[0][1] < _DOUBTFUL and (turned := _read_as_it_is(engine, np.rot90(crop, 2)))[1] >= _DOUBTFUL:
        readings.append(turned)
    return max(readings, key=_evidence)


def read(crops: list[Array], threads: int) -> list[Reading]:
    """Each RGB crop's text, and its score from 0 to 1."""
    with _engines.turns:
        with _engines.lock:
            idle = _engines.idle[threads]
            engine = idle.pop() if idle else _engine(threads)
        try:
            return [_read_one(engine, crop) for crop in crops]
        finally:
            idle.append(engine)
