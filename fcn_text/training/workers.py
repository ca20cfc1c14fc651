"""Calls one function in processes of its own, as NumPy code on small arrays holds the GIL.

These are plain child processes. Unlike multiprocessing's, they import nothing of the parent's main script, TensorFlow
least of all, and they end with their pipe even if the parent is killed outright.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
from collections.abc import Callable
from typing import IO, Any, Self

from fcn_text.errors import Error

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
_PIPE_BYTES = 1 << 20  # The most that Linux allows by default. An answer is a few megabytes.


def _send(message: object, pipe: IO[bytes] | None) -> None:
    assert pipe
    pickle.dump(message, pipe)
    pipe.flush()


class Workers:
    """A pool to call from several threads at once. Leaving its `with` block ends the processes."""

    def __init__(self, function: Callable[..., Any], count: int) -> None:
        self.count = count
        self.failure: Exception | None = None  # The last error of any call. tf.data wraps those that it meets.
        environment = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self._processes = [
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                pipesize=_PIPE_BYTES,
                start_new_session=True,  # Ctrl-C is for the parent.
            )
            for _ in range(count)
        ]
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        for process in self._processes:
            _send(function, process.stdin)
            self._idle.put(process)

    def __call__(self, *arguments: object) -> Any:
        process = self._idle.get()
        assert process.stdout
        try:
            _send(arguments, process.stdin)
            answer = pickle.load(process.stdout)
        except EOFError, OSError, ValueError, pickle.UnpicklingError:
            answer = Error(f"a process that makes crops ended with status {process.wait()}; is memory short?")
        finally:
            self._idle.put(process)
        if isinstance(answer, Exception):
            self.failure = answer
            raise answer
        return answer

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            with contextlib.suppress(BrokenPipeError), process:
                process.kill()


def _serve() -> None:
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        function = pickle.load(sys.stdin.buffer)
        while True:
            arguments = pickle.load(sys.stdin.buffer)
            try:
                answer = function(*arguments)
            except Exception as error:
                answer = error
            _send(answer, sys.stdout.buffer)
    os._exit(0)  # The usual exit would flush the broken pipe once more, and complain.


if __name__ == "__main__":
    _serve()
