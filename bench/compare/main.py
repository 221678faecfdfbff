"""The steps of a comparison, in order."""

import signal
import subprocess
import tempfile
from pathlib import Path

from .deployment import deploy
from .environment import describe_environment
from .failover import compare_failovers
from .footprint import FOOTPRINTS
from .lineup import install_tools, lineup, native_contender
from .measurement import RunFailed, medians
from .options import Options, parse_options
from .processes import progress
from .report import render
from .schedule import run_rounds
from .targets import Verdict, judge
from .workloads import KVLEASE


def main() -> int:
    options = parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the children are stopped
    try:
        install_tools(options)
        with tempfile.TemporaryDirectory(prefix="kvlease-bench-") as scratch:
            return 0 if _compare(options, Path(scratch)) else 1
    except (OSError, RunFailed, subprocess.CalledProcessError) as failure:
        progress(f"bench: {failure}")
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _compare(options: Options, scratch: Path) -> bool:
    """Prints the report, and answers whether all of kvlease's runs gave figures."""
    with deploy(options.topology, scratch) as deployment:
        with lineup(options, deployment, scratch) as contenders:
            rows = run_rounds(contenders, options)
        verdicts = [verdict for workload, row in rows.items() for verdict in judge(workload, medians(row))]
        complete = not any(row[KVLEASE].failures for row in rows.values() if KVLEASE in row)

        for name in options.footprints:
            kvlease = native_contender(KVLEASE, options, deployment)
            progress(f"Measuring {name}")
            try:
                verdicts += FOOTPRINTS[name](kvlease, options.build_directory)
            except RunFailed as failure:
                verdicts.append(Verdict(name, "runs to its end", str(failure), met=False))
                complete = False

    if options.failover:
        verdicts.append(compare_failovers(options, scratch))
    print(render(rows, verdicts, describe_environment(options, contenders)))
    return complete
