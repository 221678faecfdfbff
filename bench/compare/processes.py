"""Child processes that never outlive the comparison."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

type Command = Sequence[str | Path]


def progress(text: str) -> None:
    """Standard output is kept for the report."""
    print(text, file=sys.stderr, flush=True)


def run(command: Command, directory: Path | None = None) -> None:
    """Runs a step to its end, with its output shown as progress."""
    subprocess.run(command, cwd=directory, stdout=sys.stderr, check=True)


def first_line(command: Command) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.partition("\n")[0]


@contextmanager
def started(command: Command) -> Iterator["subprocess.Popen[str]"]:
    """Starts a process with pipes to it, and on leaving kills it and whatever it forked."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1, process_group=0) as process:
        try:
            yield process
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
