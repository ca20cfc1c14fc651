"""Answers HTTP requests: POST a picture or a PDF to /v1/detect or /v1/redact. /openapi.json describes them.

usage:   fcn-text serve [flags]
example: fcn-text serve --port=8080 & curl --data-binary @photo.jpg localhost:8080/v1/detect
"""

import importlib.util
import socket

import numpy as np
from absl import flags

from fcn_text.cli import model_flags, process
from fcn_text.errors import Error, UsageError
from fcn_text.service.admission import Capacity

_MAX_PIXELS = 64_000_000  # A phone's 50-megapixel photo fits.
_NEEDED = ("fastapi", "prometheus_client", "python_multipart", "re2", "uvicorn")


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("host", "127.0.0.1", "the address to listen on; there is no authentication", values)
    flags.DEFINE_integer("port", 8080, "0 takes a free one", 0, 65535, values)
    flags.DEFINE_integer("max_bytes", Capacity.max_bytes, "a larger request is refused", 1, flag_values=values)
    flags.DEFINE_integer("max_pages", Capacity.max_pages, "a file with more is refused", 1, flag_values=values)
    flags.DEFINE_integer("queue", Capacity.queue, "requests waiting or running; more get 503", 1, flag_values=values)
    flags.DEFINE_float("upload_timeout", Capacity.upload_timeout, "seconds for a file to arrive", 0.1, None, values)
    model_flags.define(values, max_pixels=_MAX_PIXELS)


def _listener(host: str, port: int) -> socket.socket:
    if not host:  # Such as an unset variable, which would mean every interface.
        raise UsageError("--host is an address, such as 127.0.0.1, or 0.0.0.0 for every interface")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Error(f"cannot listen on port {port} of {host}: {error.strerror}") from None


def run(values: flags.FlagValues, arguments: list[str]) -> int:
    if arguments:
        raise UsageError("serve takes only flags; see fcn-text serve --help")
    if not all(map(importlib.util.find_spec, _NEEDED)):
        raise Error('serving needs FastAPI and uvicorn: in the fcn-text checkout, run pip install ".[serve]"')
    import uvicorn

    from fcn_text.service import app

    detector = model_flags.detector(values)
    if values.server is None:  # The first picture is slow, and should be no client's.
        detector.replace(size="auto").detect(np.zeros((1, 1, 3), np.uint8))
    application = app.create(
        detector, Capacity(values.max_bytes, values.max_pages, values.queue, values.upload_timeout)
    )
    config = uvicorn.Config(
        application, log_config=None, access_log=False, lifespan="off", ws="none", server_header=False
    )
    with _listener(values.host, values.port) as listener:
        host = f"[{values.host}]" if ":" in values.host else values.host
        process.say(f"listening on http://{host}:{listener.getsockname()[1]}")
        # On SIGTERM or Ctrl-C it answers the requests that it has taken, and then raises the signal again.
        uvicorn.Server(config).run([listener])
    return 0
