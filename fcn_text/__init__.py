"""Finds text in pictures, at any angle."""

from fcn_text.client.detections import Detections
from fcn_text.client.detector import Detector, detect_with
from fcn_text.client.server import Server
from fcn_text.errors import Error, ImageError, LabelError, ModelError, ServerError, UsageError

__version__ = "0.1.0"
__all__ = [
    "Detections",
    "Detector",
    "Error",
    "ImageError",
    "LabelError",
    "ModelError",
    "Server",
    "ServerError",
    "UsageError",
    "detect_with",
]
