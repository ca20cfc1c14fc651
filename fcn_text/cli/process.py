"""The command's standard streams and signals. This imports nothing slow, so that it is in place at once."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from typing import IO

from fcn_text import files

_ENDING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def mend_streams() -> None:
    """Fills any standard descriptor that is closed, which the next file to be opened would otherwise take.

    Messages then go nowhere. Writing a result fails, as it should, since stdout is opened for reading.
    """
    for number, mode in enumerate((os.O_RDONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(number)
        except OSError:
            os.open(os.devnull, mode)  # It gets the lowest free number.
    sys.stdout = sys.stdout or open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115


def abandon(stream: IO[str]) -> None:
    """Sends a stream that has failed to nowhere, because Python flushes it once more at exit."""
    with contextlib.suppress(OSError, ValueError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def say(message: object) -> None:
    """A line on stderr. The work goes on if nobody is listening."""
    try:
        print(f"fcn-text: {message}", file=sys.stderr, flush=True)
    except OSError, ValueError:
        abandon(sys.stderr)


def _exit_at_once(number: int, _: object) -> None:
    """An exception would wait for the threads that are inside a network, and an import may swallow or reword it."""
    files.remove_unfinished()
    os._exit(128 + number)


def _unwind(number: int, _: object) -> None:
    raise KeyboardInterrupt(number)


@contextlib.contextmanager
def ending_on_signals(at_once: bool) -> Iterator[None]:
    """Ctrl-C, SIGTERM and SIGHUP end the process, or raise `KeyboardInterrupt`. One that is ignored stays so."""
    heeded = [number for number in _ENDING if signal.getsignal(number) not in (signal.SIG_IGN, None)]
    before = {number: signal.signal(number, _exit_at_once if at_once else _unwind) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
