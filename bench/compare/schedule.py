"""Interleaves the contenders, so that a slow spell of the machine falls on all of them."""

from collections.abc import Mapping

from .measurement import Contender, Rounds, Row, RunFailed
from .options import Options
from .processes import progress
from .workloads import Workload


def run_rounds(contenders: Mapping[str, Contender], options: Options) -> dict[Workload, Row]:
    rows = {
        workload: row
        for workload in options.workloads
        if (row := {name: Rounds() for name in contenders if name in workload.contenders})
    }
    runs = [
        (workload, name)
        for round_number in range(options.rounds)
        for workload, row in rows.items()
        for name in _rotated(list(row), round_number)
    ]
    for number, (workload, name) in enumerate(runs, start=1):
        try:
            measurement = contenders[name].measure(workload, options.seconds)
            rows[workload][name].measurements.append(measurement)
            outcome = f"{measurement.rate:9,.0f}/s"
        except RunFailed as failure:
            outcome = str(failure)
            rows[workload][name].failures.append(outcome)
        progress(f"[{number:3}/{len(runs)}] {workload.name:16} {name:12} {outcome}")
    return rows


def _rotated(names: list[str], steps: int) -> list[str]:
    first = steps % len(names)
    return names[first:] + names[:first]
