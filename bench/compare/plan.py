"""Which rows of a group are to be run and how, and how long that will take."""

from collections.abc import Sequence
from dataclasses import dataclass

from .matrix import Group
from .study import Study
from .workloads import FLOOR, KVLEASE, REDISSON, RUEIDISLOCK, Timing, Workload

_RUN_OVERHEAD_SECONDS = {KVLEASE: 0.03, REDISSON: 0.06, RUEIDISLOCK: 0.01, FLOOR: 0.14}
_JVM_START_SECONDS = 3


@dataclass(frozen=True)
class Plan:
    group: Group
    workloads: Sequence[Workload]
    studies: Sequence[Study]
    contenders: Sequence[str]
    rounds: int
    timing: Timing

    def contenders_in(self, workload: Workload) -> list[str]:
        return [name for name in self.group.contenders(workload) if name in self.contenders]

    def workloads_of(self, contender: str) -> list[Workload]:
        return [workload for workload in self.workloads if contender in self.contenders_in(workload)]

    def row_seconds(self, workload: Workload) -> float:
        names = self.contenders_in(workload)
        runs = sum(self.timing.lead_in + self.timing.measured + _RUN_OVERHEAD_SECONDS[name] for name in names)
        return self.rounds * runs + workload.extra_seconds * len(names) / len(self.group.contenders(workload))

    def seconds(self) -> float:
        """On two cores, without the builds."""
        jvms = max((workload.processes for workload in self.workloads_of(REDISSON)), default=0)
        rows = sum(map(self.row_seconds, self.workloads)) + sum(study.seconds for study in self.studies)
        return jvms * (_JVM_START_SECONDS + self.timing.warm_up) + rows


def duration(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
