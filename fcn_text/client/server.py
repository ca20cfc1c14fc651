"""How to reach a model server."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Server:
    """A TF Serving address, for `Detector(server=...)` where "HOST:PORT" alone is not enough.

    Attributes:
        address: HOST:PORT, or several parted by commas. Calls go round them, and round a name's addresses.
        timeout: seconds for each attempt at a call.
        retries: further attempts after a fault that may pass, with growing waits: about 12 seconds by default.
        tls: encrypt, and trust the system's authorities or `ca`. Implied by `ca` and `certificate`.
        ca, certificate, key: PEM bytes of the authority, and of the client's own identity.
        metadata: headers for each call, such as a gateway's token.
        in_flight: how many pictures `detect_many` has on their way at once.
    """

    address: str
    timeout: float = 30.0
    retries: int = 7
    tls: bool = False
    ca: bytes | None = field(default=None, repr=False)
    certificate: bytes | None = field(default=None, repr=False)
    key: bytes | None = field(default=None, repr=False)
    metadata: Mapping[str, str] = field(default_factory=dict, repr=False)
    in_flight: int = 8
