"""What is measured, who takes part, and what kvlease should reach."""

from dataclasses import dataclass, replace

from .deployment import CLUSTER, SENTINEL, SINGLE

KVLEASE, REDISSON, RUEIDISLOCK, FLOOR = CONTENDERS = ("kvlease", "Redisson", "rueidislock", "floor")
_LIBRARIES = (KVLEASE, REDISSON, RUEIDISLOCK)
_WITH_FLOOR = (KVLEASE, REDISSON, FLOOR)


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    operation: str
    """A benchmark of bench/lock, and its counterpart in each of the contenders."""
    contenders: tuple[str, ...] = (KVLEASE, REDISSON)
    callers: int = 1
    """In each process."""
    processes: int = 1
    name_bytes: int = 0
    work_microseconds: int = 0
    target: float | None = None
    """A multiple of Redisson's rate, for the main workloads. All others should reach twice its rate."""
    aim: float | None = None
    """A multiple of rueidislock's rate."""

    @property
    def bound_by_floor(self) -> bool:
        """Whether no client can beat the bare socket. With several callers, pipelining can."""
        return self.callers == 1


WORKLOADS = (
    Workload("threads-1", "1 thread", "lock", CONTENDERS, target=2.3),
    Workload("threads-16", "16 threads, a lock each", "lock", CONTENDERS, callers=16, target=3.5),
    Workload("threads-64", "64 threads, a lock each", "lock", CONTENDERS, callers=64, target=4, aim=2),
    Workload("async-256", "256 asynchronous callers, coroutines", "lockAsync", _LIBRARIES, callers=256, target=5),
    Workload("hot", "One hot lock, 16 threads", "hotLock", _LIBRARIES, callers=16, work_microseconds=20, target=3),
    Workload(
        "hot-2",
        "One hot lock, 2 processes of 8 threads",
        "hotLock",
        _LIBRARIES,
        callers=8,
        processes=2,
        work_microseconds=20,
        target=3,
    ),
    Workload("long-name", "1 thread, 1 KB name", "lock", CONTENDERS, name_bytes=1024),
    Workload("lease-released", "1 thread, Lease released", "leaseReleased", (KVLEASE,)),
    Workload("lease-dropped", "1 thread, Lease dropped", "leaseDropped", (KVLEASE,)),
    Workload("async-1", "1 asynchronous caller, coroutine", "lockAsync", _WITH_FLOOR),
    Workload("callbacks-256", "256 asynchronous callers, callbacks", "lockCallbacks", (KVLEASE,), callers=256),
    Workload("reenter", "Re-entry and its unlock", "reenter"),
    Workload("try-busy", "tryLock on a busy lock", "tryLockBusy"),
    Workload("is-locked", "isLocked", "isLocked", _WITH_FLOOR),
    Workload("time-to-live", "remainTimeToLive", "remainTimeToLive", _WITH_FLOOR),
    Workload("force-unlock", "forceUnlock of a free lock", "forceUnlock", _WITH_FLOOR),
)

FAILOVER = Workload("failover", "Locks succeed again after the master is killed", "failover")


def workloads_on(topology: str) -> list[Workload]:
    """rueidislock waits for no replica and the floor knows one server, so beyond that only Redisson is compared."""
    if topology == SINGLE:
        return list(WORKLOADS)
    targets: dict[tuple[str, str], float] = {(SENTINEL, "threads-64"): 4, (CLUSTER, "threads-64"): 3}
    return [
        replace(each, contenders=(KVLEASE, REDISSON), target=targets.get((topology, each.name)), aim=None)
        for each in WORKLOADS
        if each.target
    ]
