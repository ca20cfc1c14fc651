"""Finds text in pictures, at any angle."""

import importlib
from typing import TYPE_CHECKING, Any

from fcn_text.errors import Error, ImageError, LabelError, ModelError, ServerError, TooLargeError, UsageError

__version__ = "0.1.0"
__all__ = [
    "Box",
    "Detections",
    "Detector",
    "Error",
    "ImageError",
    "LabelError",
    "Level",
    "ModelError",
    "Redacted",
    "Server",
    "ServerError",
    "TooLargeError",
    "UsageError",
    "detect_with",
]

if TYPE_CHECKING:
    from fcn_text.client.copies import Redacted
    from fcn_text.client.detections import Box, Detections
    from fcn_text.client.detector import Detector, detect_with
    from fcn_text.client.search import Level
    from fcn_text.client.server import Server
else:
    _MODULES = {
        "Redacted": "copies", "Box": "detections", "Detections": "detections", "Detector": "detector",
        "detect_with": "detector", "Level": "search", "Server": "server",
    }  # fmt: skip

    def __getattr__(name: str) -> Any:
        """Imports on first use, so that the command is ready for Ctrl-C before NumPy and OpenCV load."""
        if name in _MODULES:
            return getattr(importlib.import_module(f"fcn_text.client.{_MODULES[name]}"), name)
        if name == "images":
            return importlib.import_module("fcn_text.images")
        raise AttributeError(f"module 'fcn_text' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
