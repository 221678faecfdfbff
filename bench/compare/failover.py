"""How long after a replica's promotion a caller's locks succeed again."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import median

from .deployment import Deployment, deploy
from .lineup import lineup
from .measurement import Contender, RunFailed
from .options import Options
from .processes import progress
from .server import wait_until
from .targets import Verdict
from .workloads import FAILOVER, KVLEASE

_SECONDS = 12
_MOST_DELAY_SECONDS = 1


def compare_failovers(options: Options, scratch: Path) -> Verdict:
    """Each run has servers of its own, and a JVM that is not warmed up: the delay is not a matter of speed."""
    delays: dict[str, list[float]] = {name: [] for name in options.contenders if name in FAILOVER.contenders}
    for _ in range(options.rounds):
        for name, measured in delays.items():
            alone = replace(options, workloads=[FAILOVER], contenders=[name], warm_up=0)
            with deploy(options.topology, scratch, for_failover=True) as deployment:
                with lineup(alone, deployment, scratch) as contenders:
                    measured += [_delay(contender, deployment) for contender in contenders.values()]
            progress(f"failover {name}: {', '.join(f'{delay:.2f} s' for delay in measured)}")

    figures = "; ".join(
        f"{name} {median(each):.2f} s ({min(each):.2f}-{max(each):.2f})" for name, each in delays.items() if each
    )
    met = max(delays[KVLEASE]) <= _MOST_DELAY_SECONDS
    return Verdict(FAILOVER.title, f"always within {_MOST_DELAY_SECONDS} s of the promotion", figures, met)


def _delay(contender: Contender, deployment: Deployment) -> float:
    """The caller's slowest cycle begins when the master is killed, and ends when a lock succeeds again."""
    assert deployment.replica
    master, replica = deployment.master, deployment.replica
    with ThreadPoolExecutor(1) as background:
        run = background.submit(contender.measure, FAILOVER, _SECONDS)
        wait_until("the first lock", lambda: "cmdstat_pexpire" in master.ask("INFO", "commandstats"))
        time.sleep(1)
        master.process.kill()
        killed = time.monotonic()
        wait_until("the promotion", lambda: replica.ask("ROLE").startswith("master"))
        promotion = time.monotonic() - killed
        outage = run.result().slowest_us / 1e6
    if outage < promotion / 2:
        raise RunFailed(f"no lock succeeded within {_SECONDS} s")
    return max(outage - promotion, 0)
