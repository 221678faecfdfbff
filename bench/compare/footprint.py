"""What kvlease costs apart from its calls. Each is measured once, whatever the rounds and seconds."""

import json
import shlex
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from .native import NativeContender
from .targets import Verdict

_LIMIT_SECONDS = 120
_MOST_BYTES_PER_LOCK = 1000
_MOST_IDLE_CPU_PERCENT = 0.1
_COMPILATIONS = 3


def _held_locks(kvlease: NativeContender, _build_directory: Path) -> list[Verdict]:
    held = kvlease.counters("heldLocks", _LIMIT_SECONDS)
    subject = f"{held['locks']:,.0f} locks held for {held['held_s']:g} s on a {held['lease_s']:g} s lease"
    renewal = f"{held['lost']:,.0f} lost; renewal takes {held['cpu_percent']:.1f}% of a core"
    memory = f"{held['bytes_per_lock']:,.0f} bytes, peak {held['peak_bytes_per_lock']:,.0f}"
    return [
        Verdict(subject, "all stay renewed", renewal, held["lost"] == 0),
        Verdict(subject, "under 1 KB each", memory, held["peak_bytes_per_lock"] < _MOST_BYTES_PER_LOCK),
    ]


def _idle(kvlease: NativeContender, _build_directory: Path) -> list[Verdict]:
    idle = kvlease.counters("idle", _LIMIT_SECONDS)
    cpu, target = idle["cpu_percent"], f"under {_MOST_IDLE_CPU_PERCENT}% of a core"
    return [Verdict(f"A client idle for {idle['idle_s']:g} s", target, f"{cpu:.3f}%", cpu < _MOST_IDLE_CPU_PERCENT)]


def _compile_time(_kvlease: NativeContender, build_directory: Path) -> list[Verdict]:
    entries = json.loads((build_directory / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).name: shlex.split(entry["command"]) for entry in entries}

    def seconds(file: str) -> float:
        start = time.perf_counter()
        # A compiler cache may be masquerading as the compiler.
        subprocess.run(["env", "CCACHE_DISABLE=1", *commands[file]], cwd=build_directory, check=True)
        return time.perf_counter() - start

    pairs = [(seconds("takes_lock.cpp"), seconds("includes_asio.cpp")) for _ in range(_COMPILATIONS)]
    ours, asio = median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)
    measured = f"{ours:.2f} s against {asio:.2f} s"
    return [Verdict("Compiling a file that takes a lock", "faster than boost/asio.hpp alone", measured, ours < asio)]


FOOTPRINTS: dict[str, Callable[[NativeContender, Path], list[Verdict]]] = {
    "held": _held_locks,
    "idle": _idle,
    "compile": _compile_time,
}
