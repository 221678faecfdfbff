"""The command line."""

import argparse
import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from .build import ROOT
from .matrix import GROUPS, Group
from .plan import Plan
from .workloads import CONTENDERS, KVLEASE

_EXAMPLES = """examples:
  %(prog)s --list                       every row, and how long it takes
  %(prog)s objects collections          two groups
  %(prog)s 'objects/fair-*' '*/hot'     some rows, which replace their saved results
  %(prog)s lock/threads-64 -c kvlease -r 1 -s 5 --under 'perf record -g'
  %(prog)s --report --chart chart.svg   all saved results"""


@dataclass(frozen=True)
class Options:
    plans: list[Plan]
    only_list: bool
    only_report: bool
    wrapper: list[str]
    build_directory: Path
    results_file: Path
    chart_file: Path


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Measures kvlease beside its peers on throw-away servers, saves the results, and prints a\n"
        "Markdown report. The exit status is 1 if a kvlease run fails, not if it is slow.",
        epilog=f"groups: {', '.join(group.name for group in GROUPS)}\n\n{_EXAMPLES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("rows", nargs="*", metavar="GROUP[/ROW]", help="names or patterns (all groups but failover)")
    add("-l", "--list", action="store_true", help="only list the rows, with estimates of their time")
    add("--report", action="store_true", help="only report saved results")
    add("-c", "--contenders", default="*", help=f"names or patterns, separated by commas: {', '.join(CONTENDERS)}")
    add("-r", "--rounds", type=int, default=3, help="runs of each row by each contender (%(default)s)")
    add("-s", "--seconds", type=float, help="measured time of each run (the group's: see --list)")
    add("--warm-up", type=float, help="seconds for each JVM; less flatters kvlease (the group's)")
    add("--under", default="", metavar="COMMAND", help="run kvlease under a profiler, and save nothing")
    add("--build-dir", type=Path, default=ROOT / "build/bench", help="where to build (build/bench)")
    add("--results", type=Path, help="where results are kept (results.json in the build directory)")
    add("--chart", type=Path, help="where all saved results are drawn (chart.svg in the build directory)")
    return parser


def parse_options() -> Options:
    parser = _parser()
    given = parser.parse_args()
    if given.rounds < 1 or (given.seconds is not None and not 0 < given.seconds < math.inf):
        parser.error("--rounds and --seconds must be positive")
    if given.warm_up is not None and not 0 <= given.warm_up < math.inf:
        parser.error("--warm-up must not be negative")

    def matching(patterns: Sequence[str], choices: Sequence[str], hint: str) -> set[str]:
        found: set[str] = set()
        for pattern in patterns:
            matches = [choice for choice in choices if fnmatchcase(choice.lower(), pattern.lower())]
            if not matches:
                parser.error(f"'{pattern}' matches {hint}")
            found.update(matches)
        return found

    patterns = given.rows or [group.name for group in GROUPS if group.by_default or given.report]
    patterns = [pattern if "/" in pattern else f"{pattern}/*" for pattern in patterns]
    rows = matching(patterns, [name for group in GROUPS for name in _row_names(group)], "no row; see --list")
    contenders = matching(given.contenders.split(","), CONTENDERS, f"none of: {', '.join(CONTENDERS)}")
    plans = [plan for group in GROUPS if (plan := _plan(group, rows, contenders, given)).workloads or plan.studies]
    if not plans:
        parser.error("none of these contenders takes part in these rows")

    directory = given.build_dir.resolve()
    results, chart = given.results or directory / "results.json", given.chart or directory / "chart.svg"
    return Options(plans, given.list, given.report, shlex.split(given.under), directory, results, chart)


def _row_names(group: Group) -> list[str]:
    names = [workload.name for workload in group.workloads] + [study.name for study in group.studies]
    return [f"{group.name}/{name}" for name in names]


def _plan(group: Group, rows: set[str], contenders: set[str], given: argparse.Namespace) -> Plan:
    workloads = [each for each in group.workloads if f"{group.name}/{each.name}" in rows]
    studies = [each for each in group.studies if f"{group.name}/{each.name}" in rows and KVLEASE in contenders]
    warm_up = group.timing.warm_up if given.warm_up is None else given.warm_up
    return Plan(
        group,
        [each for each in workloads if contenders.intersection(group.contenders(each))],
        studies,
        [name for name in CONTENDERS if name in contenders],
        given.rounds,
        replace(group.timing, measured=given.seconds or group.timing.measured, warm_up=warm_up),
    )
