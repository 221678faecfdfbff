"""Runs a group row by row. A row's contenders take turns, so that a slow spell of the machine falls on all of them."""

import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from datetime import datetime

from .environment import describe_environment
from .lineup import Stage
from .measurement import Contender, Rounds, Row, RunFailed, fresh_key_prefix
from .plan import Plan, duration
from .processes import progress
from .report import summarize_row
from .results import Results
from .targets import Verdict
from .workloads import KVLEASE, Workload


class Schedule:
    def __init__(self, plans: list[Plan], results: Results, after_row: Callable[[], None]) -> None:
        self.kvlease_failed = False
        self._results = results
        self._after_row = after_row
        self._rows = sum(len(plan.workloads) + len(plan.studies) for plan in plans)
        self._estimate = duration(sum(plan.seconds() for plan in plans))
        self._finished = 0
        self._start = time.monotonic()

    def run(self, plan: Plan, stage: Stage) -> None:
        with ExitStack() as stack:
            contenders = {
                name: stack.enter_context(closing(stage.contender(name, workloads, plan.timing)))
                for name in plan.contenders
                if (workloads := plan.workloads_of(name))
            }
            for workload in plan.workloads:
                key, row = f"{plan.group.name}/{workload.name}", _run_row(plan, workload, contenders)
                stage.deployment.master.flush()
                self._results.rates.setdefault(key, {}).update(row)
                self._results.set_ups[key] = list(describe_environment(stage.programs, plan, contenders))
                self.kvlease_failed |= KVLEASE in row and bool(row[KVLEASE].failures)
                self._finish(key, summarize_row(workload, row))

        for study in plan.studies:
            key = f"{plan.group.name}/{study.name}"
            try:
                verdicts = study.perform(stage)
            except RunFailed as failure:
                verdicts = [Verdict(key, "runs to its end", str(failure), met=False)]
                self.kvlease_failed = True
            stage.deployment.master.flush()
            self._results.studies[key] = verdicts
            self._results.set_ups[key] = list(describe_environment(stage.programs, plan, {}))
            self._finish(key, "; ".join(verdict.measured for verdict in verdicts))

    def _finish(self, key: str, outcome: str) -> None:
        self._after_row()
        self._finished += 1
        elapsed = duration(time.monotonic() - self._start)
        progress(f"[{self._finished:3}/{self._rows}, {elapsed} of {self._estimate}] {key:34} {outcome}")


def _run_row(plan: Plan, workload: Workload, contenders: Mapping[str, Contender]) -> Row:
    names = plan.contenders_in(workload)
    taken = datetime.now().isoformat(timespec="seconds")
    row = {name: Rounds(taken) for name in names}
    prefixes = {name: fresh_key_prefix() for name in names}
    for round_number in range(plan.rounds):
        first = round_number % len(names)
        for name in names[first:] + names[:first]:
            if "stalled" in row[name].failures and not row[name].measurements:
                continue  # a stall takes many times as long as a run
            prefix = prefixes[name] if workload.elements else fresh_key_prefix()
            try:
                row[name].measurements.append(contenders[name].measure(workload, plan.timing, prefix))
            except RunFailed as failure:
                row[name].failures.append(str(failure))
    return row
