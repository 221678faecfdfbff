"""What kvlease costs apart from its calls. Each is measured once, whatever the rounds and seconds."""

import json
import shlex
import subprocess
import time
from pathlib import Path
from statistics import median

from .lineup import Stage
from .study import Study
from .targets import Verdict

_LIMIT_SECONDS = 120
_MOST_IDLE_CPU_PERCENT = 0.1
_COMPILATIONS = 3


def _idle(stage: Stage) -> list[Verdict]:
    idle = stage.kvlease().counters("idle", _LIMIT_SECONDS)
    cpu, target = idle["cpu_percent"], f"under {_MOST_IDLE_CPU_PERCENT}% of a core"
    return [Verdict(f"A client idle for {idle['idle_s']:g} s", target, f"{cpu:.3f}%", cpu < _MOST_IDLE_CPU_PERCENT)]


def _compile_time(stage: Stage) -> list[Verdict]:
    build_directory = stage.programs.kvlease.parents[1]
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


FOOTPRINTS = (Study("idle", 10, _idle), Study("compile", 16, _compile_time))
