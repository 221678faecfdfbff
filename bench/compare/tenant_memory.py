"""What the same tenants, limit and traffic take of Redis's memory: as token buckets, and as Redisson's limiters."""

import time
from contextlib import closing

from .lineup import Stage
from .measurement import Contender, RunFailed
from .server import Server, wait_until
from .study import Study
from .targets import Verdict
from .workloads import KVLEASE, REDISSON, Timing, Workload

TENANTS = 100_000

_DECISIONS = (1, 3)
"""For each tenant. A limiter grows with every grant, so one is the best case for Redisson."""
_KEYS_PER_TENANT = {KVLEASE: 1, REDISSON: 3}
_MOST_OF_REDISSON = 1 / 5
_REHASH_SECONDS = 0.5
_PASS = Workload("memory", "", "everyTenant", elements=TENANTS, whole_cycles=True)
_ONCE = Timing(measured=1e-6, warm_up=0)


def _compare(stage: Stage) -> list[Verdict]:
    used: dict[str, list[float]] = {}
    for name, keys in _KEYS_PER_TENANT.items():
        with closing(stage.contender(name, [], _ONCE)) as contender:
            used[name] = _bytes_per_tenant(contender, stage.deployment.master, keys)
    return [
        Verdict(
            f"Redis memory for each of {TENANTS:,} tenants, after {decisions} of its 1,000 a day",
            "at most a fifth of Redisson's",
            f"{ours:,.0f} bytes against {theirs:,.0f}: {ours / theirs:.1%}",
            ours <= _MOST_OF_REDISSON * theirs,
        )
        for decisions, ours, theirs in zip(_DECISIONS, used[KVLEASE], used[REDISSON])
    ]


def _bytes_per_tenant(contender: Contender, server: Server, keys_per_tenant: int) -> list[float]:
    server.flush()
    empty = _used_memory(server)
    used = []
    for decisions in range(1, max(_DECISIONS) + 1):
        contender.measure(_PASS, _ONCE, "api:")
        if decisions in _DECISIONS:
            used.append((_used_memory(server) - empty) / TENANTS)
            if int(server.ask("DBSIZE")) != keys_per_tenant * TENANTS:
                raise RunFailed("not all of the tenants' keys were alive")
    return used


def _used_memory(server: Server) -> int:
    """Without the buffers of a contender's connections, or a table that Redis is still moving out of."""
    wait_until("the contender to disconnect", lambda: server.info("connected_clients") == 1)
    time.sleep(_REHASH_SECONDS)
    return server.info("used_memory")


TENANT_MEMORY = Study("memory", 25, _compare)
