"""The figures of one run, and of several rounds."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Protocol

from .workloads import Timing, Workload

_SECONDS_PER_ELEMENT = 0.001


def time_limit(workload: Workload, timing: Timing) -> float:
    """How long a run, with its set-up, may take before it counts as stalled."""
    return timing.lead_in + timing.measured + 8 + min(workload.elements * _SECONDS_PER_ELEMENT, 120)


def fresh_key_prefix() -> str:
    return f"bench:{secrets.token_hex(8)}:"


class RunFailed(Exception):
    """One run gave no figures. The comparison goes on without them."""


@dataclass(frozen=True)
class Measurement:
    rate: float
    p50_us: float
    p99_us: float
    slowest_us: float
    cpu_us: float
    """The whole client's, per cycle."""
    shares: Sequence[float]
    """Each process's part of the cycles, smallest first. Empty for a lone process."""
    peak_bytes: float = 0
    """Of the whole process, or 0 if that is not known."""


class Contender(Protocol):
    def measure(self, workload: Workload, timing: Timing, key_prefix: str) -> Measurement:
        """Raises RunFailed."""

    def close(self) -> None:
        """Ends the processes that it keeps."""


@dataclass
class Rounds:
    """One contender's runs of one workload."""

    taken: str
    """When the row began. Contenders with the same time took turns."""
    measurements: list[Measurement] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def median(self) -> Measurement | None:
        """Each figure's own median, over the runs that finished."""
        if not self.measurements:
            return None
        return Measurement(
            rate=self._median_of(lambda run: run.rate),
            p50_us=self._median_of(lambda run: run.p50_us),
            p99_us=self._median_of(lambda run: run.p99_us),
            slowest_us=self._median_of(lambda run: run.slowest_us),
            cpu_us=self._median_of(lambda run: run.cpu_us),
            shares=tuple(map(median, zip(*(run.shares for run in self.measurements)))),
            peak_bytes=self._median_of(lambda run: run.peak_bytes),
        )

    def rates(self) -> Sequence[float]:
        return [run.rate for run in self.measurements]

    def _median_of(self, figure: Callable[[Measurement], float]) -> float:
        return median(map(figure, self.measurements))


type Row = dict[str, Rounds]
"""One workload's rounds, by contender."""


def medians(row: Row) -> dict[str, Measurement]:
    """For the contenders that finished at least one run."""
    return {name: figures for name, rounds in row.items() if (figures := rounds.median())}
