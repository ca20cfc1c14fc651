"""The one file that a request carries: its whole body, or a multipart upload. It is never written to disk."""

import sys
from collections.abc import AsyncGenerator, Callable
from typing import NamedTuple

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from fcn_text.service.admission import Refusal


class Upload(NamedTuple):
    content: bytes
    name: str | None = None  # The client's name for it, which is only ever echoed.


class _InMemory(MultiPartParser):
    spool_max_size = sys.maxsize


async def _multipart(request: Request, chunks: AsyncGenerator[bytes]) -> Upload:
    try:
        form = await _InMemory(request.headers, chunks, max_files=1, max_fields=16).parse()
    except MultiPartException as error:
        raise Refusal(400, f"not a usable multipart upload: {error.message}") from None
    try:
        match form.multi_items():
            case [(_, UploadFile() as file)]:
                return Upload(await file.read(), file.filename)
        raise Refusal(
            400, "a multipart upload holds one file, with a filename, and nothing else: settings go in the URL"
        )
    finally:
        await form.close()


async def receive(request: Request, hold: Callable[[int], None]) -> Upload:
    """`hold` is told the size of each chunk before it is kept, and may refuse it."""

    async def chunks() -> AsyncGenerator[bytes]:
        async for chunk in request.stream():
            hold(len(chunk))
            yield chunk

    # Any other type is ignored: curl calls its bytes a form, and the decoder knows a file by its content.
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        upload = await _multipart(request, chunks())
    else:
        upload = Upload(b"".join([chunk async for chunk in chunks()]))
    if not upload.content:
        raise Refusal(400, "the file is empty; send a picture or a PDF, as with curl --data-binary @FILE")
    return upload
