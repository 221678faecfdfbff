"""The command line."""

import argparse
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from .build import ROOT
from .deployment import CLUSTER, SENTINEL, SINGLE, TOPOLOGIES
from .footprint import FOOTPRINTS
from .workloads import CONTENDERS, FAILOVER, KVLEASE, WORKLOADS, Workload, workloads_on


@dataclass(frozen=True)
class Options:
    topology: str
    workloads: list[Workload]
    failover: bool
    footprints: list[str]
    contenders: list[str]
    rounds: int
    seconds: float
    warm_up: float
    build_directory: Path


def parse_options() -> Options:
    names = [*(workload.name for workload in WORKLOADS), *FOOTPRINTS, FAILOVER.name]
    parser = argparse.ArgumentParser(
        description="Measures kvlease beside its peers on a throw-away redis-server, and prints a Markdown report. "
        "A full run takes about seven minutes. The exit status is 1 if a kvlease run fails, not if it is slow.",
        epilog="A quick look: %(prog)s -w 'threads-*' -c kvlease,floor -r 2 -s 1",
    )
    add = parser.add_argument
    add("-t", "--topology", choices=TOPOLOGIES, default=SINGLE, help="the servers to start (%(default)s)")
    add("-w", "--workloads", default="*", help=f"names or patterns, separated by commas: {', '.join(names)}")
    add("-c", "--contenders", default="*", help=f"likewise: {', '.join(CONTENDERS)}")
    add("-r", "--rounds", type=int, default=3, help="runs of each workload by each contender (%(default)s)")
    add("-s", "--seconds", type=float, default=1.5, help="measured time of each run (%(default)s)")
    add("--warm-up", type=float, default=20, help="seconds for each JVM; less flatters kvlease (%(default)s)")
    add("--build-dir", type=Path, default=ROOT / "build/bench", help="where to build (build/bench)")
    given = parser.parse_args()
    if given.rounds < 1 or not 0 < given.seconds < math.inf or not 0 <= given.warm_up < math.inf:
        parser.error("--rounds and --seconds must be positive, and --warm-up must not be negative")

    def matching(patterns: str, choices: Sequence[str]) -> set[str]:
        found: set[str] = set()
        for pattern in patterns.lower().split(","):
            matches = [choice for choice in choices if fnmatchcase(choice.lower(), pattern)]
            if not matches:
                parser.error(f"'{pattern}' matches none of: {', '.join(choices)}")
            found.update(matches)
        return found

    chosen, contenders = matching(given.workloads, names), matching(given.contenders, CONTENDERS)
    own = chosen if KVLEASE in contenders else set()
    possible = workloads_on(given.topology)
    options = Options(
        topology=given.topology,
        workloads=[each for each in possible if each.name in chosen and contenders.intersection(each.contenders)],
        failover=FAILOVER.name in own and given.topology in (SENTINEL, CLUSTER),
        footprints=[name for name in FOOTPRINTS if name in own and given.topology == SINGLE],
        contenders=[name for name in CONTENDERS if name in contenders],
        rounds=given.rounds,
        seconds=given.seconds,
        warm_up=given.warm_up,
        build_directory=given.build_dir.resolve(),
    )
    if not options.workloads and not options.footprints and not options.failover:
        parser.error("none of these contenders takes part in these workloads on this topology")
    return options
