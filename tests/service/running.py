"""`fcn-text serve` in a process of its own, on loopback and without TensorFlow."""

import contextlib
import http.client
import subprocess
import sys
import time

import requests

from tests.machine import _BARE, ROOT


class Service:
    def __init__(self, process):
        self.process = process
        line = process.stderr.readline()
        assert line.startswith("fcn-text: listening on http://127.0.0.1:"), line
        self.url = line.split()[-1]
        self.port = int(self.url.rpartition(":")[2])
        self.session = requests.Session()
        self.session.trust_env = False  # No proxy.

    def post(self, path, content=None, **options):
        return self.session.post(self.url + path, content, timeout=120, **options)

    def begin(self, length, first=b"", path="/v1/detect"):
        """A request whose body has not all been sent."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.putrequest("POST", path)
        connection.putheader("Content-Length", str(length))
        connection.endheaders(first)
        return connection

    def metric(self, name):
        lines = self.session.get(f"{self.url}/metrics", timeout=120).text.splitlines()
        return next((float(line.split()[-1]) for line in lines if line.startswith(f"fcn_text_{name} ")), 0)

    def wait_until(self, name, value):
        deadline = time.monotonic() + 60
        while self.metric(name) != value:
            assert time.monotonic() < deadline, name
            time.sleep(0.01)


@contextlib.contextmanager
def serving(*flags):
    command = [sys.executable, "-c", _BARE, "serve", "--port=0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=ROOT) as process:
        try:
            yield Service(process)
        finally:
            process.kill()
