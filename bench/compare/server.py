"""The throw-away Redis that all contenders use."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .processes import started

_HOST = "127.0.0.1"
_START_SECONDS = 10


@dataclass(frozen=True)
class Deployment:
    """How each kind of contender finds the servers."""

    url: str
    redisson_yaml: Path


@contextmanager
def single_server(scratch: Path) -> Iterator[Deployment]:
    with _redis_server(scratch) as port:
        url = f"redis://{_HOST}:{port}"
        redisson_yaml = scratch / "redisson.yaml"
        redisson_yaml.write_text(f"singleServerConfig:\n  address: {url}\n")
        yield Deployment(url, redisson_yaml)


@contextmanager
def _redis_server(scratch: Path) -> Iterator[int]:
    """Yields its port once it is listening. It keeps nothing on disk but its log."""
    port = _free_port()
    log = scratch / f"redis-{port}.log"
    log.touch()
    settings = {"bind": _HOST, "port": str(port), "save": "", "dir": str(scratch), "logfile": str(log)}
    with started(
        ["redis-server", *(word for key, value in settings.items() for word in (f"--{key}", value))]
    ) as server:
        deadline = time.monotonic() + _START_SECONDS
        # Its own log, unlike a connection, cannot be answered by someone else who took the port.
        while "Ready to accept connections" not in log.read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                raise OSError(f"redis-server did not start:\n{log.read_text()}")
            time.sleep(0.02)
        yield port


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((_HOST, 0))
        return int(probe.getsockname()[1])
