"""Judges a workload's medians against its targets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .measurement import Measurement
from .workloads import FLOOR, KVLEASE, REDISSON, RUEIDISLOCK, Workload

_NEAR_FLOOR = 0.9
_MOST_CPU_OF_REDISSON = 1 / 3
_LEAST_OF_EQUAL_SHARE = 0.5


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
        yield _rate(workload, figures)
    if redisson and workload.cpu_target:
        cpu = ours.cpu_us / redisson.cpu_us
        yield Verdict(workload.title, "at most a third of Redisson's CPU", f"{cpu:.0%}", cpu <= _MOST_CPU_OF_REDISSON)
    if workload.aim and (rueidislock := figures.get(RUEIDISLOCK)):
        ratio = ours.rate / rueidislock.rate
        yield Verdict(workload.title, f"aim: {workload.aim:g}x rueidislock", f"{ratio:.2f}x", ratio >= workload.aim)
    if ours.shares:
        least, needed = min(ours.shares), _LEAST_OF_EQUAL_SHARE / workload.processes
        yield Verdict(workload.title, f"{needed:.1%} of the turns each", f"{least:.1%}", least >= needed)


def needed_rate(workload: Workload, figures: Mapping[str, Measurement]) -> float:
    """A multiple of Redisson's rate; or, where not even the floor reaches that, most of the floor."""
    needed = workload.target * figures[REDISSON].rate
    floor = figures.get(FLOOR)
    return _NEAR_FLOOR * floor.rate if floor and floor.rate < needed else needed


def _rate(workload: Workload, figures: Mapping[str, Measurement]) -> Verdict:
    ours, redisson, needed = figures[KVLEASE].rate, figures[REDISSON].rate, needed_rate(workload, figures)
    target, measured = f"{workload.target:g}x Redisson", f"{ours / redisson:.2f}x"
    if needed < workload.target * redisson:
        floor = figures[FLOOR].rate
        target += f"; the floor is {floor / redisson:.2f}x, so {_NEAR_FLOOR:.0%} of the floor"
        measured += f", {ours / floor:.0%} of the floor"
    return Verdict(workload.title, target, measured, ours >= needed)
