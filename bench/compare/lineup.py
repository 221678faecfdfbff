"""Builds and assembles the chosen contenders."""

import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from .build import build_native, build_redisson, build_rueidislock, install_packages
from .deployment import Deployment
from .measurement import Contender
from .native import NativeContender
from .options import Options
from .peer import PeerContender
from .processes import progress
from .workloads import FLOOR, KVLEASE, REDISSON, RUEIDISLOCK

_NATIVE_TARGETS = {KVLEASE: "kvlease_bench", FLOOR: "floor_bench"}
_PEER_BUILDERS = {REDISSON: build_redisson, RUEIDISLOCK: build_rueidislock}
_PEER_NEEDS = {REDISSON: "Maven and Java 17", RUEIDISLOCK: "the Go version that bench/go/go.mod names"}


def install_tools(options: Options) -> None:
    install_packages("bench" if RUEIDISLOCK in options.contenders else "test")


def native_contender(name: str, options: Options, deployment: Deployment) -> NativeContender:
    return NativeContender(build_native(options.build_directory, _NATIVE_TARGETS[name]), deployment)


@contextmanager
def lineup(options: Options, deployment: Deployment, scratch: Path) -> Iterator[dict[str, Contender]]:
    """Leaves out, with a message, a peer that the tools at hand cannot build."""
    contenders: dict[str, Contender] = {}
    with ExitStack() as peers:
        for name in options.contenders:
            workloads = [workload for workload in options.workloads if name in workload.contenders]
            if not workloads:
                continue
            progress(f"Building {name}")
            if name in _NATIVE_TARGETS:
                contenders[name] = native_contender(name, options, deployment)
                continue
            try:
                command = _PEER_BUILDERS[name](options.build_directory, deployment)
            except (OSError, subprocess.CalledProcessError) as failure:
                progress(f"Going on without {name}, which needs {_PEER_NEEDS[name]}: {failure}")
                continue
            warm_up = options.warm_up if name == REDISSON else 0  # Go is compiled ahead of time
            contenders[name] = peers.enter_context(closing(PeerContender(command, workloads, warm_up, scratch)))
        yield contenders
