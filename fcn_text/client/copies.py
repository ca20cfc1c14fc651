"""A redacted copy of a whole file."""

import io
import itertools
from collections.abc import Iterable
from typing import NamedTuple

from fcn_text.client.detections import Detections
from fcn_text.client.redaction import Fill, Pattern
from fcn_text.images import writing


class Redacted(NamedTuple):
    """A file of pixels alone."""

    content: bytes
    suffix: str  # Such as ".pdf".

    @property
    def media_type(self) -> str:
        return writing.MEDIA_TYPES[self.suffix]


def redacted_file(pages: Iterable[Detections], fill: Fill = "black", match: str | Pattern | None = None) -> Redacted:
    """From the results for each page of one source, which are taken one at a time.

    A PDF, a GIF and a TIFF of several pages keep their kind. Other animations become a TIFF, a photo a JPEG, and
    the rest a PNG.
    """
    pages = iter(pages)
    first = next(pages)
    suffix = writing.document_suffix(first.picture) or (".tif" if first.picture.pages > 1 else None)
    if suffix is None:
        suffix = writing.page_suffix(first.picture)
        return Redacted(writing.encode(first.redact(fill, match), suffix, first.picture.dpi), suffix)
    file = io.BytesIO()
    with writing.document(file, suffix) as add:
        for found in itertools.chain([first], pages):
            add(found.redact(fill, match), found.picture)
    return Redacted(file.getvalue(), suffix)
