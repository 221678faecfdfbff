"""Describes where and how the figures were taken."""

import os
import platform
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from .build import ROOT
from .measurement import Contender
from .options import Options
from .peer import PeerContender
from .processes import first_line


def describe_environment(options: Options, contenders: Mapping[str, Contender]) -> Iterator[str]:
    processor = _search(r"^model name\s*: (.*)", Path("/proc/cpuinfo")) or platform.machine()
    yield f"{processor}, {len(os.sched_getaffinity(0))} cores, {platform.system()} {platform.release()}"
    server = " ".join(first_line(["redis-server", "--version"]).split()[:3])
    yield f"{server}, {options.topology}, on loopback without persistence; clients share its cores, and none is pinned"

    cache = options.build_directory / "CMakeCache.txt"
    if cache.exists():
        compiler = first_line([_search(r"^CMAKE_CXX_COMPILER:\w+=(.*)", cache), "--version"])
        version = _search(r"^CMAKE_PROJECT_VERSION:\w+=(.*)", cache)
        if (ROOT / ".git").exists():
            version += f" ({first_line(['git', '-C', ROOT, 'describe', '--always', '--dirty'])})"
        build_type = _search(r"^CMAKE_BUILD_TYPE:\w+=(.*)", cache)
        yield f"kvlease {version} on default settings, {build_type} build, {compiler}"

    yield from (peer.version for peer in contenders.values() if isinstance(peer, PeerContender) and peer.version)
    if options.workloads:
        rounds = f"Medians of {options.rounds} interleaved rounds of {options.seconds:g} s"
        yield f"{rounds}; each JVM warms up for {options.warm_up:g} s"


def _search(pattern: str, file: Path) -> str:
    match = re.search(pattern, file.read_text(), re.MULTILINE)
    return match[1] if match else ""
