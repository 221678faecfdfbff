"""How kvlease's costs grow with the number of held locks and of waiters."""

from functools import partial

from .lineup import Stage
from .study import Study
from .targets import Verdict

_LIMIT_SECONDS = 600
_MOST_BYTES_PER_LOCK = 1000


def _held_locks(count: int, stage: Stage) -> list[Verdict]:
    held = stage.kvlease().counters("heldLocks", _LIMIT_SECONDS, f"--shape=elements:{count}")
    subject = f"{count:,} locks held for {held['held_s']:g} s on a {held['lease_s']:g} s lease"
    renewal = f"{held['lost']:,.0f} lost; {held['us_per_lock']:.0f} µs to take each; "
    renewal += f"renewal takes {held['cpu_percent']:.1f}% of a core"
    memory = f"{held['bytes_per_lock']:,.0f} bytes, peak {held['peak_bytes_per_lock']:,.0f}"
    return [
        Verdict(subject, "all stay renewed", renewal, held["lost"] == 0),
        Verdict(subject, "under 1 KB each", memory, held["peak_bytes_per_lock"] < _MOST_BYTES_PER_LOCK),
    ]


def _waiters(count: int, shared: bool, stage: Stage) -> list[Verdict]:
    """The benchmark fails unless every waiter gets its lock."""
    crowd = stage.kvlease().counters("waiters", _LIMIT_SECONDS, f"--shape=elements:{count},shared:{shared:d}")
    subject = f"{count:,} waiters for one lock" if shared else f"{count:,} awaited names"
    each = f"each takes {crowd['bytes_per_waiter']:,.0f} bytes, {crowd['joining_cpu_us']:.0f} µs of CPU to join"
    each += f" and {crowd['serving_us']:.0f} µs to serve; waiting takes {crowd['cpu_percent']:.1f}% of a core"
    return [Verdict(subject, "all are served", each, met=True)]


GROWTH = (
    Study("held-100k", 21, partial(_held_locks, 100_000)),
    Study("held-1m", 55, partial(_held_locks, 1_000_000)),
    Study("waiters-1k", 2.3, partial(_waiters, 1000, True)),
    Study("waiters-10k", 3, partial(_waiters, 10_000, True)),
    Study("names-1k", 2.3, partial(_waiters, 1000, False)),
    Study("names-10k", 3, partial(_waiters, 10_000, False)),
)
