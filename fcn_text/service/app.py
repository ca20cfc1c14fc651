"""The routes, and the status that each error gets. `docs/serving.md` describes them."""

import json
from collections.abc import Iterator
from typing import Annotated, Any

import prometheus_client
import re2
from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

import fcn_text
from fcn_text.client import copies, redaction
from fcn_text.client.detections import Detections
from fcn_text.client.detector import Detector
from fcn_text.errors import Error, ImageError, ServerError, TooLargeError, UsageError
from fcn_text.service import schema
from fcn_text.service.admission import Capacity, Refusal
from fcn_text.service.work import Workers

_RETRY_AFTER = "1"  # Seconds.


def _json(content: object, status: int = 200, headers: Any = None) -> Response:
    return Response(json.dumps(content), status, headers, "application/json")


def _status_and_cause(error: Exception) -> tuple[int, str]:
    match error:
        case Refusal():
            return error.status, str(error)
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            return 400, "; ".join(f"{one['loc'][1]}: {one['msg']}" for one in error.errors())
        case ClientDisconnect():
            return 499, "the client has gone"  # Only the metrics see this. The number is nginx's.
        case TooLargeError():
            return 413, error.cause
        case ImageError():
            return 422, error.cause
        case ServerError():
            return 503, str(error)
        case MemoryError():
            return 503, "out of memory"
    return 400, str(error)


async def _failure(_: Request, error: Exception) -> Response:
    status, cause = _status_and_cause(error)
    headers = {"Retry-After": _RETRY_AFTER} if status == 503 else getattr(error, "headers", None)
    return _json({"error": cause}, status, headers)


def _pattern(match: str) -> redaction.Pattern:
    """RE2 takes linear time, where Python's own `re` can be made to hold the whole process for hours."""
    options = re2.Options()
    options.log_errors = False
    options.max_mem = 1_000_000  # The library keeps its last 128 patterns.
    try:
        return re2.compile(match, options)
    except re2.error as error:
        raise UsageError(f"match is not an RE2 expression: {error.args[0].decode(errors='replace')}") from None


def create(detector: Detector, capacity: Capacity) -> FastAPI:
    """An ASGI application. A request's settings override the detector's own."""
    workers = Workers(detector, capacity)
    # FastAPI's documentation pages load scripts from other hosts.
    app = FastAPI(title="fcn-text", version=fcn_text.__version__, docs_url=None, redoc_url=None)
    app.add_middleware(workers.metrics.middleware)
    for kind in (Refusal, HTTPException, RequestValidationError, ClientDisconnect, Error, MemoryError):
        app.add_exception_handler(kind, _failure)

    @app.post(
        "/v1/detect",
        operation_id="detect",
        response_model=schema.Pages,
        responses=schema.FAILURES,
        openapi_extra=schema.REQUEST_BODY,
    )
    async def detect(request: Request, settings: Annotated[schema.DetectSettings, Query()]) -> Response:
        """The boxes of each page."""

        def respond(pages: Iterator[Detections]) -> Response:
            return _json({"pages": [found.to_dict() for found in pages]})

        return await workers.answer(request, settings, respond, words=settings.words, read=settings.read)

    @app.post(
        "/v1/redact",
        operation_id="redact",
        responses={200: schema.REDACTED_FILE, **schema.FAILURES},
        openapi_extra=schema.REQUEST_BODY,
    )
    async def redact(request: Request, settings: Annotated[schema.RedactSettings, Query()]) -> Response:
        """A copy of the file with its text hidden, made of pixels alone."""
        fill = redaction.parse_fill(settings.fill)
        match = None if settings.match is None else _pattern(settings.match)

        def respond(pages: Iterator[Detections]) -> Response:
            copy = copies.redacted_file(pages, fill, match)
            named = {"Content-Disposition": f'attachment; filename="redacted{copy.suffix}"'}
            return Response(copy.content, headers=named, media_type=copy.media_type)

        return await workers.answer(request, settings, respond, read=match is not None)

    @app.get("/healthz", operation_id="health")
    async def health() -> dict[str, str]:
        """Answers as long as the process takes requests, however full its queue."""
        return {"status": "ok"}

    @app.get("/metrics", include_in_schema=False)
    async def metrics() -> Response:
        content = prometheus_client.generate_latest(workers.metrics.registry)
        return Response(content, media_type=prometheus_client.CONTENT_TYPE_PLAIN_0_0_4)

    # FastAPI lists JSON for every route, and a redacted copy is never that.
    del app.openapi()["paths"]["/v1/redact"]["post"]["responses"]["200"]["content"]["application/json"]
    return app
