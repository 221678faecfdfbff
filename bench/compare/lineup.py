"""Puts the contenders' programs before one deployment."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .build import Programs
from .deployment import Deployment
from .measurement import Contender
from .native import NativeContender
from .peer import PeerContender
from .processes import Command
from .workloads import FLOOR, KVLEASE, REDISSON, Timing, Workload


@dataclass(frozen=True)
class Stage:
    programs: Programs
    deployment: Deployment
    scratch: Path
    rounds: int
    wrapper: Command = ()
    """What kvlease runs under."""

    def kvlease(self) -> NativeContender:
        return NativeContender([*self.wrapper, self.programs.kvlease], self.deployment)

    def contender(self, name: str, workloads: Sequence[Workload], timing: Timing) -> Contender:
        """A JVM warms up on `workloads`; the others are compiled ahead of time."""
        if name == KVLEASE:
            return self.kvlease()
        if name == FLOOR:
            return NativeContender([self.programs.kvlease, "--floor"], self.deployment, is_floor=True)
        if name == REDISSON:
            command = [*self.programs.redisson, self.deployment.config_file]
            return PeerContender(command, workloads, timing.warm_up, self.scratch)
        return PeerContender([self.programs.rueidislock, self.deployment.url], workloads, 0, self.scratch)
