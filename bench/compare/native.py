"""Runs the Google Benchmark programs."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .deployment import Deployment
from .measurement import LEAD_IN_SECONDS, Measurement, RunFailed, time_limit
from .processes import started
from .workloads import Workload


@dataclass(frozen=True)
class NativeContender:
    """Starts a fresh process for every run."""

    program: Path
    deployment: Deployment

    def measure(self, workload: Workload, seconds: float) -> Measurement:
        shape = f"{workload.callers},{workload.processes},{workload.name_bytes},{workload.work_microseconds}"
        flags = [f"--shape={shape}", f"--seconds={seconds}", f"--lead_in={LEAD_IN_SECONDS}"]
        counters = self.counters(workload.operation, time_limit(seconds), *flags)
        shares = sorted(value for name, value in counters.items() if name.startswith("share_"))
        rate, p50, p99, slowest, cpu = (counters[name] for name in ("rate", "p50_us", "p99_us", "max_us", "cpu_us"))
        return Measurement(rate, p50, p99, slowest, cpu, tuple(shares))

    def counters(self, benchmark: str, limit: float, *flags: str) -> dict[str, float]:
        """Runs one benchmark for at most `limit` seconds. Raises RunFailed."""
        servers = [f"--url={self.deployment.master.url}", f"--config={self.deployment.config_file}"]
        selection = [f"--benchmark_filter=^{benchmark}/", "--benchmark_format=json"]
        with started([self.program, *servers, *selection, *flags]) as process:
            try:
                output, _ = process.communicate(timeout=limit)
            except subprocess.TimeoutExpired:
                raise RunFailed("stalled") from None

        try:
            result: dict[str, Any] = json.loads(output)["benchmarks"][0]
        except json.JSONDecodeError:
            raise RunFailed(f"exited with status {process.returncode}") from None
        if process.returncode != 0:
            raise RunFailed(result.get("error_message", f"exited with status {process.returncode}"))
        return {name: value for name, value in result.items() if isinstance(value, float)}
