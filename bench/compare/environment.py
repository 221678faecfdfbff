"""Describes where and how the figures were taken."""

import os
import platform
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from .build import ROOT, Programs
from .measurement import Contender
from .peer import PeerContender
from .plan import Plan
from .processes import first_line


def describe_environment(programs: Programs, plan: Plan, contenders: Mapping[str, Contender]) -> Iterator[str]:
    yield from _machine_and_build(programs.directory)
    yield from (peer.version for peer in contenders.values() if isinstance(peer, PeerContender) and peer.version)
    if contenders:
        rounds = f"{plan.group.name}: medians of {plan.rounds} interleaved rounds of {plan.timing.measured:g} s"
        yield f"{rounds}; each JVM warms up for {plan.timing.warm_up:g} s"


@cache
def _machine_and_build(build_directory: Path) -> list[str]:
    processor = _search(r"^model name\s*: (.*)", Path("/proc/cpuinfo")) or platform.machine()
    server = " ".join(first_line(["redis-server", "--version"]).split()[:3])
    lines = [
        f"{processor}, {len(os.sched_getaffinity(0))} cores, {platform.system()} {platform.release()}",
        f"{server}, on loopback without persistence; clients share its cores, and none is pinned",
    ]
    settings = build_directory / "CMakeCache.txt"
    if settings.exists():
        compiler = first_line([_search(r"^CMAKE_CXX_COMPILER:\w+=(.*)", settings), "--version"])
        version = _search(r"^CMAKE_PROJECT_VERSION:\w+=(.*)", settings)
        if (ROOT / ".git").exists():
            version += f" ({first_line(['git', '-C', ROOT, 'describe', '--always', '--dirty'])})"
        build_type = _search(r"^CMAKE_BUILD_TYPE:\w+=(.*)", settings)
        lines.append(f"kvlease {version} on default settings, {build_type} build, {compiler}")
    return lines


def _search(pattern: str, file: Path) -> str:
    match = re.search(pattern, file.read_text(), re.MULTILINE)
    return match[1] if match else ""
