"""Throw-away Redis processes on loopback."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .processes import started

HOST = "127.0.0.1"
_PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Server:
    port: int
    process: "subprocess.Popen[str]"

    @property
    def url(self) -> str:
        return f"redis://{HOST}:{self.port}"

    def ask(self, *words: str) -> str:
        command = ["redis-cli", "-h", HOST, "-p", str(self.port), *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def info(self, field: str) -> int:
        return int(self.ask("INFO").partition(f"\n{field}:")[2].split()[0])

    def flush(self) -> None:
        self.ask("FLUSHALL", "SYNC")


@contextmanager
def redis_server(scratch: Path, settings: Sequence[str] = (), flags: Sequence[str] = ()) -> Iterator[Server]:
    """Yields it once it is listening. It saves no data. `settings` are lines of its configuration file."""
    port = free_port()
    directory = Path(tempfile.mkdtemp(dir=scratch))
    log, config = directory / "log", directory / "redis.conf"
    log.touch()
    lines = [f"bind {HOST}", f"port {port}", f'dir "{directory}"', f'logfile "{log}"', *settings]
    config.write_text("\n".join(lines) + "\n")
    with started(["redis-server", config, *(flags or ["--save", ""])]) as process:
        # Its own log, unlike a connection, cannot be answered by someone else who took the port.
        def listening() -> bool:
            if process.poll() is not None:
                raise OSError(f"redis-server did not start:\n{log.read_text()}")
            return any(line in log.read_text() for line in ("Ready to accept connections", "+monitor"))

        wait_until("redis-server to start", listening)
        yield Server(port, process)


def wait_until(what: str, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise OSError(f"gave up waiting for {what}")
        time.sleep(0.005)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])
