"""How long after a replica's promotion a caller's locks succeed again."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from statistics import median

from .deployment import Deployment, deploy
from .lineup import Stage
from .measurement import Contender, RunFailed, fresh_key_prefix
from .processes import progress
from .server import wait_until
from .study import Study
from .targets import Verdict
from .workloads import FAILOVER, KVLEASE, REDISSON, Timing

_TIMING = Timing(measured=12, warm_up=0)
"""The JVM is not warmed up: the delay is not a matter of speed."""
_MOST_DELAY_SECONDS = 1


def failover_study(topology: str) -> Study:
    return Study(topology, 100, partial(_compare, topology))


def _compare(topology: str, stage: Stage) -> list[Verdict]:
    """Each run has servers of its own."""
    delays: dict[str, list[float]] = {KVLEASE: [], REDISSON: []}
    for _ in range(stage.rounds):
        for name, measured in delays.items():
            with deploy(topology, stage.scratch, stage.programs, for_failover=True) as deployment:
                with closing(replace(stage, deployment=deployment).contender(name, [], _TIMING)) as contender:
                    measured.append(_delay(contender, deployment))
            progress(f"failover {name}: {', '.join(f'{delay:.2f} s' for delay in measured)}")

    figures = "; ".join(
        f"{name} {median(each):.2f} s ({min(each):.2f}-{max(each):.2f})" for name, each in delays.items() if each
    )
    met = max(delays[KVLEASE]) <= _MOST_DELAY_SECONDS
    target = f"always within {_MOST_DELAY_SECONDS} s of the promotion"
    return [Verdict(f"{FAILOVER.title}, {topology}", target, figures, met)]


def _delay(contender: Contender, deployment: Deployment) -> float:
    """The caller's slowest cycle begins when the master is killed, and ends when a lock succeeds again."""
    assert deployment.replica
    master, replica = deployment.master, deployment.replica
    with ThreadPoolExecutor(1) as background:
        run = background.submit(contender.measure, FAILOVER, _TIMING, fresh_key_prefix())
        wait_until("the first lock", lambda: "cmdstat_pexpire" in master.ask("INFO", "commandstats"))
        time.sleep(1)
        master.process.kill()
        killed = time.monotonic()
        wait_until("the promotion", lambda: replica.ask("ROLE").startswith("master"))
        promotion = time.monotonic() - killed
        outage = run.result().slowest_us / 1e6
    if outage < promotion / 2:
        raise RunFailed(f"no lock succeeded within {_TIMING.measured:g} s")
    return max(outage - promotion, 0)
