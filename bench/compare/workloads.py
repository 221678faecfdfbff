"""What one row measures, who takes part, and what kvlease should reach."""

from dataclasses import dataclass

KVLEASE, REDISSON, RUEIDISLOCK, FLOOR = CONTENDERS = ("kvlease", "Redisson", "rueidislock", "floor")


@dataclass(frozen=True)
class Workload:
    """bench/harness/options.hpp explains the fields that make up `shape`."""

    name: str
    title: str
    operation: str
    """A benchmark of bench/operations, and its counterpart in each of the peers."""
    peers: tuple[str, ...] = (REDISSON,)
    variant: str = ""
    """The benchmark that kvlease itself runs, if it is another."""
    callers: int = 1
    processes: int = 1
    name_bytes: int = 0
    work_microseconds: int = 0
    value_bytes: int = 16
    elements: int = 0
    """If there are any, each contender sets them up once for all its rounds."""
    shared: bool = False
    asynchronous: bool = False
    whole_cycles: bool = False
    cycle_covers_elements: bool = False
    """The rate is reported in elements, so that sizes can be compared."""
    target: float = 2
    """A multiple of Redisson's rate."""
    cpu_target: bool = False
    aim: float | None = None
    """A multiple of rueidislock's rate."""
    extra_seconds: float = 0
    """For the estimate: what all its runs together take beyond their set length."""

    @property
    def bound_by_floor(self) -> bool:
        """Whether round trips set the pace, and no client can beat a bare socket. Several callers can pipeline."""
        return self.callers == self.processes == 1

    @property
    def reported_per_cycle(self) -> int:
        return self.elements if self.cycle_covers_elements else 1

    @property
    def shape(self) -> str:
        fields = {
            "callers": self.callers,
            "processes": self.processes,
            "name_bytes": self.name_bytes,
            "work_us": self.work_microseconds,
            "value_bytes": self.value_bytes,
            "elements": self.elements or 1,
            "shared": self.shared,
            "async": self.asynchronous,
            "whole_cycles": self.whole_cycles,
        }
        return ",".join(f"{name}:{value:d}" for name, value in fields.items())


@dataclass(frozen=True)
class Timing:
    """In seconds."""

    measured: float = 0.5
    lead_in: float = 0.1
    """Unmeasured load at the start of each run."""
    warm_up: float = 20
    """For each JVM."""


FAILOVER = Workload("failover", "Locks succeed again after the master is killed", "failover")
