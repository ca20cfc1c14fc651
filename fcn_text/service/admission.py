"""How much the service takes on. Whatever is past that is refused at once, so that memory stays bounded."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

_LARGEST_FILES_HELD = 8


class Refusal(Exception):
    """A request that gets an error status, with a line that names the cause."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


@dataclass(frozen=True)
class Capacity:
    max_bytes: int = 32_000_000  # Of a request's body.
    max_pages: int = 100
    queue: int = 128  # Requests that are arriving, waiting or running.
    upload_timeout: float = 60.0  # In seconds, so that a stalled client gives up its place.


class Queue:
    """Counts the requests in the service, and their bodies' bytes. Only the event loop's thread changes it."""

    def __init__(self, capacity: Capacity) -> None:
        self._capacity = capacity
        self.requests = self.bytes = 0

    @contextlib.contextmanager
    def place(self) -> Iterator[Callable[[int], None]]:
        """Holds a place for a request, and gives a function to call with the size of each part of its body."""
        if self.requests >= self._capacity.queue:
            raise Refusal(503, f"the queue is full, with {self.requests} requests")
        held = 0

        def hold(size: int) -> None:
            nonlocal held
            if held + size > self._capacity.max_bytes:
                raise self.too_many_bytes()
            if self.bytes + size > _LARGEST_FILES_HELD * self._capacity.max_bytes:
                raise Refusal(503, f"the queue is full, with {self.bytes} bytes")
            held += size
            self.bytes += size

        self.requests += 1
        try:
            yield hold
        finally:
            self.requests -= 1
            self.bytes -= held

    def too_many_bytes(self) -> Refusal:
        return Refusal(413, f"the body is more than the limit of {self._capacity.max_bytes} bytes")
