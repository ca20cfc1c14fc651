"""The query parameters, and the shapes of requests and answers as the OpenAPI description gives them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from fcn_text.client.search import SIZES, Level
from fcn_text.images.limits import MOST_DPI
from fcn_text.images.writing import MEDIA_TYPES

Point = tuple[float, float]
Size = Literal["auto"] | Annotated[int, Field(ge=SIZES[0], le=SIZES[-1])]


class Settings(BaseModel):
    """One that is left out is as the service was started."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    level: Level | None = Field(None, description="What one box holds.")
    size: Size | None = Field(None, description="The longer side that the network sees.")
    threshold: float | None = Field(None, ge=0, le=1, description="The least score of a box.")
    dpi: float | None = Field(None, ge=1, le=MOST_DPI, description="For PDF pages.")


class DetectSettings(Settings):
    words: bool = Field(False, description="Also give each line's words.")
    read: bool = Field(False, description="Also give each box's text. The service needs the ocr extra.")


class RedactSettings(Settings):
    fill: str = Field("black", max_length=100, description="blur, pixelate, or a colour such as black or #ff8800.")
    match: str | None = Field(
        None,
        max_length=1000,
        description="Hide only the lines in which this RE2 expression is found. The service needs the ocr extra.",
    )
    read: bool = Field(False, description="Implied by match, and of no use without it.")


class Box(BaseModel):
    quad: list[Point] = Field(description="Four corners in pixels, clockwise from the text's top-left.")
    score: float
    angle: float = Field(description="The reading direction, in degrees clockwise.")
    polygon: list[Point] = Field(description="The outline, which follows bent text.")
    text: str | None = None
    text_score: float | None = None
    words: list[Box] | None = None


class Page(BaseModel):
    image: str | None = Field(description="A multipart upload's filename.")
    page: int
    width: int
    height: int
    dpi: float | None = Field(None, description="What a PDF's page was rendered at.")
    version: int | None = Field(None, description="The model's, behind TF Serving.")
    boxes: list[Box] = Field(description="In reading order.")


class Pages(BaseModel):
    pages: list[Page]


class Failure(BaseModel):
    error: str


_BINARY = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _BINARY}, "required": ["file"], "additionalProperties": False}
REQUEST_BODY = {
    "requestBody": {
        "description": "A picture or a PDF.",
        "required": True,
        "content": {"application/octet-stream": {"schema": _BINARY}, "multipart/form-data": {"schema": _FORM}},
    }
}
REDACTED_FILE = {"description": "The copy.", "content": {kind: {"schema": _BINARY} for kind in MEDIA_TYPES.values()}}
FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": description}
    for status, description in {
        400: "A wrong setting, or no file.",
        408: "The upload took too long.",
        413: "More bytes, pixels or pages than the limit.",
        422: "The file cannot be read.",
        503: "The queue is full, or TF Serving failed. Retry-After gives the seconds to wait.",
    }.items()
}
