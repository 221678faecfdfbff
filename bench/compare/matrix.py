"""The groups and their rows. A group has servers of its own and one warmed JVM, and can be run alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .deployment import CLUSTER, DELAYED, MASTER_SLAVE, SENTINEL, SINGLE, TLS
from .failover import failover_study
from .footprint import FOOTPRINTS
from .growth import GROWTH
from .study import Study
from .tenant_memory import TENANT_MEMORY, TENANTS
from .workloads import FLOOR, KVLEASE, REDISSON, RUEIDISLOCK, Timing, Workload

_BOTH_PEERS = (REDISSON, RUEIDISLOCK)
_MILLION = 1_000_000
_FEW_CALLERS = 16
"""Behind a delay, this many spend their time waiting for replies."""


@dataclass(frozen=True)
class Group:
    name: str
    title: str
    workloads: Sequence[Workload] = ()
    studies: Sequence[Study] = ()
    topology: str = SINGLE
    timing: Timing = Timing()
    by_default: bool = True

    def contenders(self, workload: Workload) -> list[str]:
        """rueidislock waits for no replica, and the floor knows one server and no TLS."""
        if self.topology not in (SINGLE, DELAYED):
            return [KVLEASE, REDISSON]
        is_idle = self.topology == DELAYED and workload.callers <= _FEW_CALLERS and not workload.shared
        has_floor = workload.peers and (workload.bound_by_floor or is_idle)
        return [KVLEASE, *workload.peers, *([FLOOR] if has_floor else [])]


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' if count > 1 else ''}"


def _threads(count: int) -> Workload:
    return Workload(f"threads-{count}", _counted(count, "thread"), "lock", _BOTH_PEERS, callers=count)


def _coroutines(count: int) -> Workload:
    title = _counted(count, "asynchronous caller")
    return replace(_threads(count), name=f"async-{count}", title=title, variant="lockCoroutines", asynchronous=True)


def _hot(processes: int) -> Workload:
    name, title = "hot", "One hot lock, 16 threads"
    if processes > 1:
        name, title = f"hot-{processes}", f"{title} in {processes} processes"
    load = replace(_threads(16 // processes), processes=processes, shared=True, work_microseconds=20)
    return replace(load, name=name, title=title)


def _lock_loads(targets: dict[str, float]) -> list[Workload]:
    loads = [*map(_threads, (1, 4, 16, 64)), *map(_coroutines, (1, 4, 16, 64, 256)), _hot(1)]
    return [_main(each, targets[each.name]) if each.name in targets else each for each in loads]


def _main(workload: Workload, target: float) -> Workload:
    return replace(workload, target=target, cpu_target=True)


def _lock_rows() -> Iterator[Workload]:
    for load in _lock_loads({"threads-1": 2.3, "threads-16": 3.5, "threads-64": 4, "async-256": 5, "hot": 3}):
        yield replace(load, aim=2) if load.name == "threads-64" else load
    yield replace(_threads(1), name="long-name", title="1 thread, 1 KB name", name_bytes=1024)
    yield Workload("lease-released", "1 thread, Lease released", "leaseReleased", ())
    yield Workload("lease-dropped", "1 thread, Lease dropped", "leaseDropped", ())
    yield Workload("callbacks-256", "256 callbacks on the pool", "lockCallbacks", (), callers=256)
    yield Workload("reenter", "Re-entry and its unlock", "reenter")
    yield Workload("try-busy", "tryLock on a busy lock", "tryLockBusy")
    yield Workload("is-locked", "isLocked", "isLocked")
    yield Workload("time-to-live", "remainTimeToLive", "remainTimeToLive")
    yield Workload("force-unlock", "forceUnlock of a free lock", "forceUnlock")


def _process_rows() -> Iterator[Workload]:
    for load in (_threads(1), _threads(16), _coroutines(64)):
        yield replace(load, name=f"4x-{load.name}", title=f"4 processes of {load.title}", processes=4)
    for processes in (2, 4):
        yield replace(_main(_hot(processes), 3), extra_seconds=10)  # rueidislock stalls


def _usual_loads(name: str, title: str, operation: str) -> list[Workload]:
    one = Workload(f"{name}-1", f"{title}, 1 thread", operation)
    return [
        one,
        replace(one, name=f"{name}-64", title=f"{title}, 64 threads", callers=64),
        replace(one, name=f"{name}-async", title=f"{title}, 256 asynchronous", callers=256, asynchronous=True),
    ]


_OBJECTS = (
    ("fair", "RFairLock", "fairLock"),
    ("read", "Read lock", "readLock"),
    ("write", "Write lock", "writeLock"),
    ("fenced", "RFencedLock", "fencedLock"),
    ("multi", "RMultiLock of 3", "multiLock"),
    ("leader", "RLeaderElection", "leaderElection"),
    ("semaphore", "RSemaphore", "semaphore"),
    ("permits", "RPermitExpirableSemaphore", "permitSemaphore"),
    ("latch", "RCountDownLatch", "latch"),
    ("limiter", "RRateLimiter", "rateLimiter"),
)


def _object_rows() -> Iterator[Workload]:
    for name, title, operation in _OBJECTS:
        yield from _usual_loads(name, title, operation)
        hot = Workload(f"{name}-hot", f"{title}, 64 threads on one", operation, callers=64, shared=True)
        yield replace(hot, work_microseconds=20)


def _tenant_rows() -> Iterator[Workload]:
    for load in _usual_loads("bucket", f"RTokenBucket, {TENANTS:,} tenants", "tenants"):
        yield replace(load, elements=TENANTS, target=4, extra_seconds=3)


_COLLECTIONS = (
    ("map-get", "RMap get", "mapGet"),
    ("map-put", "RMap fastPut", "mapPut"),
    ("set", "RSet add + remove", "set"),
    ("list", "RList get", "list"),
    ("queue", "RQueue offer + poll", "queue"),
    ("deque", "RDeque addFirst + pollLast", "deque"),
    ("blocking-queue", "RBlockingQueue offer + take", "blockingQueue"),
    ("sorted-set", "RScoredSortedSet add + pollFirst", "sortedSet"),
    ("bucket", "RBucket set + get", "bucket"),
    ("atomic-long", "RAtomicLong incrementAndGet", "atomicLong"),
    ("topic", "RTopic publish to delivery", "topic"),
)


def _collection_rows() -> Iterator[Workload]:
    for kind in _COLLECTIONS:
        yield from _usual_loads(*kind)
    title = "Read-modify-write under one hot lock, 16 threads"
    yield Workload("read-modify-write", title, "readModifyWrite", callers=16, shared=True)
    title = "RBlockingQueue, 16 threads that wait for one item"
    yield Workload("waiting-consumers", title, "waitingConsumers", callers=16, shared=True)
    for load in _usual_loads("guarded-put", "RMap fastPut, guarded by a lock", "guardedPut"):
        yield replace(load, peers=())


def _value_rows() -> Iterator[Workload]:
    def sized(load: Workload, size: str, value_bytes: int) -> Workload:
        name = f"{load.name}-{size.lower().replace(' ', '')}"
        return replace(load, name=name, title=f"{load.title}, {size}", value_bytes=value_bytes)

    for kind in _COLLECTIONS:
        if kind[0] in ("map-get", "map-put", "queue", "bucket", "topic"):
            one, threads, _ = _usual_loads(*kind)
            yield from (sized(one, "1 KB", 1 << 10), sized(threads, "1 KB", 1 << 10), sized(one, "1 MB", 1 << 20))


def _size_rows() -> Iterator[Workload]:
    kinds = (("map", "RMap", "map"), ("set", "RSet", "set"), ("list", "RList", "list"))
    for name, title, prefix in (*kinds, ("sorted-set", "RScoredSortedSet", "sortedSet")):
        for action, million_seconds in (("lookup", 4), ("load", 9), ("iterate", 9)):
            is_pass = action != "lookup"
            small = Workload(f"{name}-{action}-10", f"{title} {action}, 10 elements", prefix + action.title())
            yield (small := replace(small, elements=10, cycle_covers_elements=is_pass))
            large = replace(small, name=f"{name}-{action}-1m", title=f"{title} {action}, {_MILLION:,} elements")
            yield replace(large, elements=_MILLION, whole_cycles=is_pass, extra_seconds=million_seconds)


def _deployed(topology: str, title: str, targets: dict[str, float]) -> Group:
    return Group(topology, f"RLock {title}", _lock_loads(targets), topology=topology, timing=Timing(0.4, warm_up=15))


_SHORT = Timing(0.35, warm_up=15)
_MANY_ROWS = Timing(0.4, warm_up=25)

GROUPS = (
    Group("lock", "RLock on one server", list(_lock_rows())),
    Group("processes", "RLock from several processes", list(_process_rows()), timing=Timing(0.7, 0.3, 12)),
    _deployed(MASTER_SLAVE, "on a master and its replica", {}),
    _deployed(SENTINEL, "under sentinel", {"threads-64": 4}),
    _deployed(CLUSTER, "on a cluster of three masters", {"threads-64": 3}),
    _deployed(TLS, "over TLS", {}),
    _deployed(DELAYED, "with 1 ms added to the round trip", {}),
    Group("objects", "Other locks, synchronizers and limiters", list(_object_rows()), timing=_MANY_ROWS),
    Group("tenants", "RTokenBucket beside RRateLimiter", list(_tenant_rows()), [TENANT_MEMORY], timing=_SHORT),
    Group("collections", "Collections, with 16 B values", list(_collection_rows()), timing=_MANY_ROWS),
    Group("values", "Collections, with larger values", list(_value_rows()), timing=_SHORT),
    Group("sizes", "Collections, small and large", list(_size_rows()), timing=Timing(0.25, warm_up=15)),
    Group("growth", "Many held locks and many waiters", studies=GROWTH),
    Group("footprint", "Footprint", studies=FOOTPRINTS),
    Group("failover", "Failover", studies=[failover_study(SENTINEL), failover_study(CLUSTER)], by_default=False),
)
