"""Takes a request's file through the queue to a worker thread, and searches it there a page at a time."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from fcn_text import images
from fcn_text.client.detections import Detections
from fcn_text.client.detector import Detector
from fcn_text.images import Picture
from fcn_text.service import upload
from fcn_text.service.admission import Capacity, Queue, Refusal
from fcn_text.service.metrics import Metrics
from fcn_text.service.schema import Settings

# JPEG's limit. A thinner and longer picture would cost far more than its pixels, once padded for the network.
_LONGEST_SIDE = 65_535


def _check_work(picture: Picture, size: int | str | None, limits: images.Limits) -> None:
    """Refuses a page that is within the pixel limit, but would not be as the network sees it."""
    longer, shorter = sorted((picture.width, picture.height), reverse=True)
    if longer > _LONGEST_SIDE:
        raise Refusal(413, f"a side of {longer} pixels is more than the limit of {_LONGEST_SIDE}")
    if isinstance(size, int) and size**2 * shorter / longer > limits.max_pixels:
        raise Refusal(413, f"at size={size}, the picture is {limits.exceeded}")


class Workers:
    def __init__(self, detector: Detector, capacity: Capacity) -> None:
        self._detector, self._capacity = detector, capacity
        self._queue = Queue(capacity)
        self._pool = ThreadPoolExecutor(detector.workers, "fcn-text")
        self.metrics = Metrics(self._queue)

    def _pages(
        self, file: upload.Upload, detector: Detector, settings: Settings, abandoned: Callable[[], bool]
    ) -> Iterator[Detections]:
        if (count := images.count_pages(file.content)) > self._capacity.max_pages:
            raise Refusal(413, f"{count} pages is more than the limit of {self._capacity.max_pages}")
        for picture in images.pages(file.content, detector.limits):
            if abandoned():
                raise ClientDisconnect
            _check_work(picture, settings.size, detector.limits)
            found = detector.detect_page(picture, alone=self._queue.requests == 1)
            found.source = file.name
            self.metrics.pages.inc()
            yield found

    async def answer(
        self, request: Request, settings: Settings, respond: Callable[[Iterator[Detections]], Response], **more: bool
    ) -> Response:
        """`respond` runs in a worker, and takes each page's result in turn. `more` are `Detector`'s options."""
        asked = settings.model_dump(include=set(Settings.model_fields), exclude_none=True)
        detector = self._detector.replace(**asked, **more)
        if int(request.headers.get("content-length", 0)) > self._capacity.max_bytes:
            raise self._queue.too_many_bytes()
        with self._queue.place() as hold:
            try:
                async with asyncio.timeout(self._capacity.upload_timeout):
                    file = await upload.receive(request, hold)
            except TimeoutError:
                raise Refusal(408, f"the upload took more than {self._capacity.upload_timeout:g} seconds") from None
            gone = asyncio.ensure_future(request.receive())  # After the body, only a disconnection can come.
            try:
                pages = self._pages(file, detector, settings, gone.done)
                return await asyncio.wrap_future(self._pool.submit(respond, pages))
            finally:
                gone.cancel()
