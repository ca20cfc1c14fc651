"""Works on several pictures at once, and gives their results in order."""

import collections
import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal

import numpy as np

from fcn_text import images
from fcn_text.client.detections import Detections
from fcn_text.errors import ImageError
from fcn_text.images import Limits, Picture, Source

OnError = Literal["raise", "skip"] | Callable[[ImageError], object]

# No more is read ahead than this, so that huge pictures go one at a time.
_PIXELS_AHEAD = 100_000_000


def _pictures(sources: Iterable[Source], limits: Limits) -> Iterator[tuple[int, Picture | Exception]]:
    """Each page by its source's index, or in its place the fault that lost it, so that earlier results come first."""
    try:
        for index, source in enumerate(sources):
            # A video reader may fill the same array again while this frame waits its turn.
            for one in images.attempts(source.copy() if isinstance(source, np.ndarray) else source, limits):
                yield index, one
    except Exception as error:
        yield -1, error


def results(
    sources: Iterable[Source],
    detect: Callable[[Picture, bool], Detections],
    workers: int,
    on_error: OnError,
    limits: Limits,
) -> Iterator[Detections]:
    """`detect(picture, alone)` for each page. One picture alone may use every core."""
    pending = _pictures(sources, limits)
    first = list(itertools.islice(pending, 2))
    alone, pending = len(first) < 2, itertools.chain(iter(first), pending)
    del first
    queue: collections.deque[tuple[Future[Detections], int]] = collections.deque()

    def work(index: int, picture: Picture | Exception) -> Detections:
        try:
            if isinstance(picture, Exception):
                raise picture
            found = detect(picture, alone)
        except ImageError as error:
            error.index = index
            raise
        found.index = index
        return found

    pool = ThreadPoolExecutor(workers, "fcn-text")
    try:
        while True:
            while len(queue) < 2 * workers and sum(area for _, area in queue) < _PIXELS_AHEAD:
                if (one := next(pending, None)) is None:
                    break
                area = one[1].width * one[1].height if isinstance(one[1], Picture) else 0
                queue.append((pool.submit(work, *one), area))
            if not queue:
                return
            try:
                found = queue.popleft()[0].result()
            except ImageError as error:
                if on_error == "raise":
                    raise
                if callable(on_error):
                    on_error(error)
                continue
            yield found
            found.picture.forget()  # A list of results then holds files' bytes, and not their pixels.
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
