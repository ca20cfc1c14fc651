"""Networks that run in TF Serving, called over gRPC."""

import itertools
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

import grpc
import numpy as np

from fcn_text import manifest
from fcn_text.client.backends import Result, canvases, protocol
from fcn_text.client.backends.canvases import Canvas
from fcn_text.client.pipelines.base import TILE, Maps, Run, tiled
from fcn_text.client.server import Server
from fcn_text.errors import ServerError, UsageError
from fcn_text.geometry import Array
from fcn_text.manifest import Manifest

_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
]
# Down, restarting or out of queue; expired in the queue; cut off by a shutdown.
_PASSING = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.CANCELLED)
_MOST_RESTARTS = 5


class _VersionChanged(Exception):
    """The version that a picture began on is no longer the one to use. Its argument is the new one, if known."""


class _BatchTooLarge(ServerError):
    """The server's `max_batch_size` is below a request's."""


class _UnknownSignature(ServerError):
    """The version that answered lacks the signature that was called."""


@dataclass(frozen=True)
class _Export:
    """What a served version says of itself."""

    model: Manifest
    canvases: dict[str, list[Canvas]]  # By network: those that have a signature of their own.

    @classmethod
    def described(cls, outputs: Maps, origin: str) -> _Export:
        model = manifest.loads(protocol.described(outputs["model"][0]), origin)
        listed = {name: outputs.get(protocol.canvases_output(name), np.empty((1, 0, 2)))[0] for name in model.networks}
        return cls(model, {name: [(int(tall), int(wide)) for tall, wide in own] for name, own in listed.items()})

    def call(self, network: str, batch: Array) -> tuple[str, dict[str, Array]]:
        """The signature and the inputs for a (B, H, W, 3) batch."""
        own = canvases.smallest(self.canvases[network], *batch.shape[1:3])
        canvas = own or canvases.smallest((*canvases.PICTURES, *canvases.STRIPS), *batch.shape[1:3])
        return protocol.signature(network, padded=True, canvas=own), canvases.padded_inputs(batch, canvas)


def _joined(parts: list[Maps], join: Callable[[list[Array]], Array]) -> Maps:
    return {name: join([part[name] for part in parts]) for name in parts[0]}


def _failure(origin: str, error: grpc.RpcError) -> ServerError:
    code, cause = error.code(), " ".join(str(error.details()).split())
    message = f"{origin}: {code.name}: {cause}"
    if code == grpc.StatusCode.FAILED_PRECONDITION:
        return _UnknownSignature(f"{message} (was this model made by `fcn-text export`?)")
    if code == grpc.StatusCode.INVALID_ARGUMENT and "is larger than maximum" in cause:
        return _BatchTooLarge(message)
    return ServerError(message)


def _check(server: Server) -> None:
    if not all(re.fullmatch(r"(\[[\w:.]+\]|[\w.-]+):\d{1,5}", one.strip()) for one in server.address.split(",")):
        raise UsageError(f"a server is HOST:PORT, such as localhost:8500, not {server.address!r}")
    if not (server.timeout > 0 and server.retries >= 0 and server.in_flight > 0):
        raise UsageError("a server's timeout and in_flight must be above 0, and its retries 0 or more")
    if bool(server.certificate) != bool(server.key):
        raise UsageError("a client certificate and its key go together")
    for name, value in server.metadata.items():
        if not (re.fullmatch(r"[\w.-]+", name, re.ASCII) and value.isascii() and value.isprintable()):
            raise UsageError(f"the header {name!r} must have a plain name and a printable ASCII value")


class Serving:
    def __init__(self, model: str, server: Server) -> None:
        _check(server)
        self._name, _, version = model.partition("@")
        self._wanted = int(version) if version.isdecimal() else version or None
        self._server, self._origin = server, f"{model} at {server.address}"
        self.workers = server.in_flight
        addresses = [address.strip() for address in server.address.split(",")]
        if server.tls or server.ca or server.certificate:
            credentials = grpc.ssl_channel_credentials(server.ca, server.key, server.certificate)
            self._channels = [grpc.secure_channel(f"dns:///{address}", credentials, _OPTIONS) for address in addresses]
        else:
            self._channels = [grpc.insecure_channel(f"dns:///{address}", _OPTIONS) for address in addresses]
        self._calls = [channel.unary_unary(protocol.PREDICT) for channel in self._channels]
        self._turns = itertools.count()
        self._metadata = tuple((name.lower(), value) for name, value in server.metadata.items())
        self._exports: dict[int, _Export] = {}
        self._most_batch = canvases.MOST_BATCH
        self._current: int | None = None

    def _predict(self, pinned: int | None, signature: str, inputs: dict[str, Array]) -> tuple[Maps, int]:
        content = protocol.request(self._name, self._wanted if pinned is None else pinned, signature, inputs)
        first, late, lacking = next(self._turns), 0, 0
        for attempt in itertools.count():
            call = self._calls[(first + attempt) % len(self._calls)]
            try:
                return protocol.response(call(content, timeout=self._server.timeout, metadata=self._metadata))
            except grpc.RpcError as error:
                code = error.code()
                late += code == grpc.StatusCode.DEADLINE_EXCEEDED
                lacking += code == grpc.StatusCode.NOT_FOUND
                if code == grpc.StatusCode.NOT_FOUND and pinned is not None and pinned != self._wanted:
                    if lacking > 2 * len(self._calls):  # During a rollout, another replica may still have it.
                        raise _VersionChanged(None) from None
                    continue
                # A model that answered before, and is now unknown, is being loaded again after a restart.
                reloading = code == grpc.StatusCode.NOT_FOUND and bool(self._exports)
                passing = code in _PASSING or reloading or (code == grpc.StatusCode.DEADLINE_EXCEEDED and late < 2)
                if not passing or attempt >= self._server.retries:
                    raise _failure(self._origin, error) from None
            if (attempt + 1) % len(self._calls) == 0:
                time.sleep(min(0.1 * 2**attempt, 6) * random.uniform(0.8, 1.2))
        raise AssertionError

    def _describe(self, pinned: int | None) -> int:
        if pinned is None or pinned not in self._exports:
            outputs, pinned = self._predict(pinned, protocol.DESCRIBE, protocol.DESCRIBE_INPUTS)
            self._exports[pinned] = _Export.described(outputs, self._origin)
        self._current = pinned
        return pinned

    def _attempt(self, job: Callable[[Manifest, Run], Result], pinned: int | None) -> tuple[Result, int]:
        expected = self._describe(self._current if pinned is None else pinned)
        export = self._exports[expected]

        def run(network: str, batch: Array) -> Maps:
            """The first call asks for the wanted version afresh, and the rest stay with the one that answered."""
            nonlocal pinned
            if max(batch.shape[1:3]) > TILE:
                return _joined([tiled(run, network, pixels) for pixels in batch], np.stack)
            if len(batch) > (most := self._most_batch):
                parts = [run(network, batch[start : start + most]) for start in range(0, len(batch), most)]
                return _joined(parts, np.concatenate)
            try:
                maps, pinned = self._predict(pinned, *export.call(network, batch))
            except _BatchTooLarge:
                if len(batch) == 1:
                    raise
                self._most_batch = min(self._most_batch, len(batch) - 1)
                return run(network, batch)
            except _UnknownSignature:
                # A version with other canvases, such as an older export, may have taken over since it was described.
                if pinned is None and self._exports[latest := self._describe(None)] != export:
                    raise _VersionChanged(latest) from None
                raise
            if pinned != expected and self._exports[self._describe(pinned)] != export:
                raise _VersionChanged(pinned)
            return canvases.unpadded(maps, batch)

        result = job(export.model, run)
        return result, expected if pinned is None else pinned

    def acquire(self, job: Callable[[Manifest, Run], Result], alone: bool) -> tuple[Result, int]:
        pinned = None
        for _ in range(_MOST_RESTARTS):
            try:
                return self._attempt(job, pinned)
            except _VersionChanged as change:
                self._current = pinned = change.args[0]
        raise ServerError(f"{self._origin}: the served version changed {_MOST_RESTARTS} times during one picture")
