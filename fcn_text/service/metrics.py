"""What `/metrics` tells Prometheus."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fcn_text.service.admission import Queue

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)


class Metrics:
    def __init__(self, queue: Queue) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge("fcn_text_queue_requests", "Arriving, waiting or running", registry=registry).set_function(
            lambda: queue.requests
        )
        Gauge("fcn_text_queue_bytes", "Of those requests' bodies", registry=registry).set_function(lambda: queue.bytes)
        self.pages = Counter("fcn_text_pages", "Pages searched", registry=registry)
        self._seconds = Histogram(
            "fcn_text_request_seconds", "Until the answer", ["route", "status"], buckets=_SECONDS, registry=registry
        )

    def middleware(self, app: ASGIApp) -> ASGIApp:
        async def timed(scope: Scope, receive: Receive, send: Send) -> None:
            start, status = time.perf_counter(), 500

            async def noting(message: Message) -> None:
                nonlocal status
                status = message.get("status", status)
                await send(message)

            try:
                await app(scope, receive, noting)
            finally:
                # By route and not by path, of which a client could make up any number.
                route = getattr(scope.get("route"), "path", "other")
                self._seconds.labels(route, status).observe(time.perf_counter() - start)

        return timed
