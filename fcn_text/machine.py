"""What this computer offers, and starting the native libraries on it without their chatter."""

import contextlib
import importlib.util
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from fcn_text.errors import ModelError

_stderr_lock = threading.RLock()


def cores() -> int:
    """The cores that this process may use: its affinity, and a container's quota if that is less."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(count, -(-quota // period))
    return count


def _has_any(*features: str) -> bool:
    info = Path("/proc/cpuinfo")
    return info.exists() and any(feature in info.read_text() for feature in features)


def has_bfloat16() -> bool:
    return _has_any("avx512_bf16", "amx_bf16")


def _flush_stderr() -> None:
    with contextlib.suppress(AttributeError, ValueError, OSError):  # It may be None, closed or a broken pipe.
        sys.stderr.flush()


@contextlib.contextmanager
def hushed() -> Iterator[None]:
    """Drops what native code writes to stderr, which no log level stops. It mutes every thread: keep it short."""
    with _stderr_lock, contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # A daemon may have closed it, and then there is nothing to drop.
            _flush_stderr()
            saved = os.dup(2)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, 2)
            stack.callback(_flush_stderr)
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), 2)
        yield


def import_tensorflow(purpose: str) -> None:
    """Imports TensorFlow, with oneDNN where it helps, or says what to install."""
    if sys.modules.get("tensorflow"):
        return
    if not all(map(importlib.util.find_spec, ("tensorflow", "safetensors"))):
        raise ModelError(f'{purpose} needs TensorFlow: in the fcn-text checkout, run pip install ".[tensorflow]"')
    # Without AVX-512, TensorFlow 2.22's oneDNN takes reference convolutions, which are hundreds of times slower.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", str(int(_has_any("avx512f"))))
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with hushed():
        tensorflow = importlib.import_module("tensorflow")
        tensorflow.config.list_physical_devices()
    tensorflow.get_logger().setLevel("ERROR")
