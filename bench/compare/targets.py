"""Judges a workload's medians against its targets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .measurement import Measurement
from .workloads import FLOOR, KVLEASE, REDISSON, RUEIDISLOCK, Workload

_LEAST_MULTIPLE = 2
_NEAR_FLOOR = 0.9
_MOST_CPU_OF_REDISSON = 1 / 3
_LEAST_SHARE = 0.25


@dataclass(frozen=True)
class Verdict:
    subject: str
    target: str
    measured: str
    met: bool


def judge(workload: Workload, figures: Mapping[str, Measurement]) -> Iterator[Verdict]:
    """Skips a target whose contenders have no figures."""
    ours = figures.get(KVLEASE)
    if not ours:
        return
    redisson = figures.get(REDISSON)
    if redisson:
        yield _rate(workload, workload.target or _LEAST_MULTIPLE, ours, redisson, figures.get(FLOOR))
    if redisson and workload.target:
        cpu = ours.cpu_us / redisson.cpu_us
        yield Verdict(workload.title, "at most a third of Redisson's CPU", f"{cpu:.0%}", cpu <= _MOST_CPU_OF_REDISSON)
    if workload.aim and (rueidislock := figures.get(RUEIDISLOCK)):
        ratio = ours.rate / rueidislock.rate
        yield Verdict(workload.title, f"aim: {workload.aim:g}x rueidislock", f"{ratio:.2f}x", ratio >= workload.aim)
    if ours.shares:
        least = min(ours.shares)
        yield Verdict(workload.title, f"{_LEAST_SHARE:.0%} of the turns each", f"{least:.0%}", least >= _LEAST_SHARE)


def _rate(
    workload: Workload, multiple: float, ours: Measurement, redisson: Measurement, floor: Measurement | None
) -> Verdict:
    needed = multiple * redisson.rate
    target, measured = f"{multiple:g}x Redisson", f"{ours.rate / redisson.rate:.2f}x"
    if workload.bound_by_floor and floor and floor.rate < needed:
        needed = _NEAR_FLOOR * floor.rate
        target += f"; the floor is {floor.rate / redisson.rate:.2f}x, so {_NEAR_FLOOR:.0%} of the floor"
        measured += f", {ours.rate / floor.rate:.0%} of the floor"
    return Verdict(workload.title, target, measured, ours.rate >= needed)
