"""The HTTP service under wrk, beside `detect_many` on the same cores: pictures a second, wrong answers and memory."""

import contextlib
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from absl import app, flags

from benchmarks import measure
from fcn_text import Detector

PICTURE = flags.DEFINE_string("picture", "docs/demo.jpg", "what every request carries")
SECONDS = flags.DEFINE_integer("seconds", 60, "of load")
CONNECTIONS = flags.DEFINE_integer("connections", 64, "that wrk keeps busy")

_SCRIPT = """
local function content(path) return io.open(path, "rb"):read("*a") end
function init(args)
  wrk.method, wrk.body, wanted = "POST", content(args[1]), content(args[2])
  right, busy, wrong = 0, 0, 0
end
function setup(own) thread = own end
function response(status, headers, body)
  if status == 503 then busy = busy + 1 elseif body == wanted then right = right + 1 else wrong = wrong + 1 end
end
function done(summary)
  local lost = summary.errors.connect + summary.errors.read + summary.errors.write + summary.errors.timeout
  print("answers", thread:get("right"), thread:get("busy"), thread:get("wrong") + lost)
end
"""


@contextlib.contextmanager
def serving(*options: str) -> Iterator[tuple[str, int]]:
    """The URL and the process id of a service on loopback."""
    command = [sys.executable, "-m", "fcn_text", "serve", "--port=0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            yield process.stderr.readline().split()[-1], process.pid
        finally:
            process.kill()


def post(url: str, content: bytes) -> bytes:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, content) as answer:
        return bytes(answer.read())


def _library_rate(content: bytes) -> float:
    results = Detector(measure.MODEL.value).detect_many(iter(lambda: content, None))
    next(results)
    start, count = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start) < SECONDS.value / 3:
        next(results).to_dict()
        count += 1
    return count / seconds


def _resident(pid: int) -> int:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1000


def main(_: list[str]) -> None:
    content = Path(PICTURE.value).read_bytes()
    library = _library_rate(content)
    with tempfile.TemporaryDirectory() as scratch, serving(f"--model={measure.MODEL.value}") as (url, pid):
        (script := Path(scratch, "post.lua")).write_text(_SCRIPT)
        (wanted := Path(scratch, "wanted")).write_bytes(post(f"{url}/v1/detect", content))
        command = ["wrk", "-t1", f"-c{CONNECTIONS.value}", f"-d{SECONDS.value}", "--timeout=60", f"-s{script}"]
        with subprocess.Popen([*command, f"{url}/v1/detect", PICTURE.value, wanted], stdout=subprocess.PIPE) as wrk:
            megabytes = []
            for _quarter in range(4):
                time.sleep(SECONDS.value / 4)
                megabytes.append(_resident(pid))
            right, busy, wrong = map(int, wrk.communicate()[0].split()[-3:])
    measure.header("detect_many, a second", "HTTP", "share", "right", "503", "wrong or lost", "MB at each quarter")
    rate = right / SECONDS.value
    measure.row(f"{library:.1f}", f"{rate:.1f}", f"{rate / library:.0%}", right, busy, wrong, megabytes)


if __name__ == "__main__":
    app.run(main)
