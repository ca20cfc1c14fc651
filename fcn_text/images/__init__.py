"""Whatever users call a picture, to upright 8-bit RGB pixels, and back to a file."""

from fcn_text.images.folders import DOCUMENT_SUFFIXES, SUFFIXES, find, survey
from fcn_text.images.limits import FORMATS, MAX_PIXELS, Limits
from fcn_text.images.metadata import stored_to_displayed
from fcn_text.images.picture import Picture
from fcn_text.images.reading import Source, attempts, count_pages, pages, read
from fcn_text.images.writing import encode

__all__ = [
    "DOCUMENT_SUFFIXES",
    "FORMATS",
    "MAX_PIXELS",
    "SUFFIXES",
    "Limits",
    "Picture",
    "Source",
    "attempts",
    "count_pages",
    "encode",
    "find",
    "pages",
    "read",
    "stored_to_displayed",
    "survey",
]
