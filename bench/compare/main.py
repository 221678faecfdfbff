"""The steps of a comparison, in order."""

import signal
import subprocess
import tempfile
from pathlib import Path

from .build import Programs, install_packages
from .chart import draw
from .deployment import deploy
from .lineup import Stage
from .options import Options, parse_options
from .plan import Plan, duration
from .processes import progress
from .report import render
from .results import Results
from .schedule import Schedule
from .workloads import RUEIDISLOCK


def main() -> int:
    options = parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the children are stopped
    try:
        if options.only_list:
            _list(options.plans)
            return 0
        results = Results() if options.wrapper else Results.load(options.results_file)
        succeeded = options.only_report or _measure(options, results)
        if not results.set_ups:
            raise OSError(f"there are no results in {options.results_file}")
        print(render(options.plans, results))
        if not options.wrapper:
            options.chart_file.write_text(draw(results))
        return 0 if succeeded else 1
    except (OSError, subprocess.CalledProcessError) as failure:
        progress(f"bench: {failure}")
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _list(plans: list[Plan]) -> None:
    for plan in plans:
        runs = f", in runs of {plan.timing.measured:g} s" if plan.workloads else ""
        print(f"{plan.group.name:36}{duration(plan.seconds()):>6}  {plan.group.title}{runs}")
        for workload in plan.workloads:
            print(f"  {workload.name:34}{duration(plan.row_seconds(workload)):>6}  {workload.title}")
        for study in plan.studies:
            print(f"  {study.name:34}{duration(study.seconds):>6}")
    print(f"{'in all':36}{duration(sum(plan.seconds() for plan in plans)):>6}  on two cores, without the builds")


def _measure(options: Options, results: Results) -> bool:
    """Answers whether all of kvlease's runs gave figures."""
    install_packages("bench" if any(plan.workloads_of(RUEIDISLOCK) for plan in options.plans) else "test")
    programs = Programs(options.build_directory)
    schedule = Schedule(options.plans, results, lambda: None if options.wrapper else results.save(options.results_file))
    with tempfile.TemporaryDirectory(prefix="kvlease-bench-") as directory:
        scratch = Path(directory)
        for plan in options.plans:
            with deploy(plan.group.topology, scratch, programs) as deployment:
                schedule.run(plan, Stage(programs, deployment, scratch, plan.rounds, options.wrapper))
    return not schedule.kvlease_failed
