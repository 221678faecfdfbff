"""Drives the contenders in other languages, whose processes stay alive, and so warm, from run to run.

A peer prints one line that names its versions. It then answers each line

    OPERATION CALLERS NAME_BYTES WORK_US LEAD_IN_US MEASURED_US KEY_PREFIX PROCESS
    SHARED ASYNCHRONOUS WHOLE_CYCLES VALUE_BYTES ELEMENTS OCCUPANCY_FILE

with one line of JSON: `elapsed_ns` and `cpu_ns` of the measured time, and `latencies`, in which item i counts the
cycles that took about e^(i / 50) ns. The first four bytes of the occupancy file, which all processes of a run map,
count the callers inside the hot lock. On any failure a peer explains on standard error, and either answers
`failed` or exits.
"""

import json
import math
import select
import time
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import TypedDict

from .measurement import Measurement, RunFailed, fresh_key_prefix, time_limit
from .processes import Command, progress, started
from .workloads import Timing, Workload

_BUCKETS_PER_E = 50
_START_SECONDS = 60
_MOST_WARM_UP_ELEMENTS = 5000


class _Tally(TypedDict):
    elapsed_ns: int
    cpu_ns: int
    latencies: list[int]


class _PeerProcess:
    def __init__(self, command: Command, lifetime: ExitStack) -> None:
        process = lifetime.enter_context(started(command))
        assert process.stdin and process.stdout
        self._requests, self._replies = process.stdin, process.stdout
        self.version = self._read_line(_START_SECONDS)

    def begin(self, workload: Workload, timing: Timing, key_prefix: str, index: int, occupancy: Path) -> None:
        times = (workload.work_microseconds, round(timing.lead_in * 1e6), round(timing.measured * 1e6))
        flags = map(int, (workload.shared, workload.asynchronous, workload.whole_cycles))
        words = (workload.operation, workload.callers, workload.name_bytes, *times, key_prefix, index, *flags)
        print(*words, workload.value_bytes, workload.elements, occupancy, file=self._requests)

    def finish(self, limit: float) -> _Tally | None:
        """None if the run failed, but the process can go on."""
        line = self._read_line(limit)
        return None if line == "failed" else json.loads(line)

    def _read_line(self, limit: float) -> str:
        if not select.select([self._replies], [], [], limit)[0]:
            raise RunFailed("stalled")
        line = self._replies.readline()
        if not line:
            raise RunFailed("exited")
        return line.strip()


class PeerContender:
    """Starts and warms up its processes before its first run, and again after one has stalled or exited."""

    def __init__(self, command: Command, workloads: Sequence[Workload], warm_up: float, scratch: Path) -> None:
        self.version = ""
        self._command = command
        self._workloads = workloads
        self._warm_up = warm_up
        self._occupancy = scratch / "occupancy"
        self._lifetime = ExitStack()
        self._processes: list[_PeerProcess] = []

    def measure(self, workload: Workload, timing: Timing, key_prefix: str) -> Measurement:
        try:
            while len(self._processes) < workload.processes:
                self._add_process()
            tallies = self._run(self._processes[: workload.processes], workload, timing, key_prefix)
        except RunFailed:
            self.close()
            raise
        if None in tallies:
            raise RunFailed("failed")
        return _summarize([tally for tally in tallies if tally])

    def close(self) -> None:
        self._processes.clear()
        self._lifetime.close()

    def _add_process(self) -> None:
        """The new process divides its warm-up among the workloads that it will take part in."""
        process = _PeerProcess(self._command, self._lifetime)
        self.version = process.version
        if self._warm_up > 0:
            progress(f"Warming up {process.version} for {self._warm_up:g} s")
            own = [workload for workload in self._workloads if workload.processes > len(self._processes)]
            end = time.monotonic() + self._warm_up
            for done, workload in enumerate(own):
                share = Timing(measured=max((end - time.monotonic()) / (len(own) - done), 0.05), lead_in=0)
                small = replace(workload, elements=min(workload.elements, _MOST_WARM_UP_ELEMENTS))
                self._run([process], small, share, fresh_key_prefix())
        self._processes.append(process)

    def _run(
        self, processes: Sequence[_PeerProcess], workload: Workload, timing: Timing, key_prefix: str
    ) -> list[_Tally | None]:
        self._occupancy.write_bytes(bytes(4))
        for index, process in enumerate(processes):
            process.begin(workload, timing, key_prefix, index, self._occupancy)
        return [process.finish(time_limit(workload, timing)) for process in processes]


def _summarize(tallies: Sequence[_Tally]) -> Measurement:
    at_or_below = list(accumulate(map(sum, zip(*(tally["latencies"] for tally in tallies)))))
    cycles = at_or_below[-1]
    if cycles == 0:
        raise RunFailed("no cycle finished in the measured time")

    def quantile_us(fraction: float) -> float:
        return math.exp(bisect_left(at_or_below, fraction * cycles) / _BUCKETS_PER_E) / 1e3

    rates = sorted(1e9 * sum(tally["latencies"]) / tally["elapsed_ns"] for tally in tallies)
    return Measurement(
        rate=sum(rates),
        p50_us=quantile_us(0.50),
        p99_us=quantile_us(0.99),
        slowest_us=quantile_us(1),
        cpu_us=sum(tally["cpu_ns"] for tally in tallies) / 1e3 / cycles,
        shares=tuple(rate / sum(rates) for rate in rates) if len(rates) > 1 else (),
    )
