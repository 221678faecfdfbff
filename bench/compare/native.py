"""Runs the Google Benchmark program."""

import json
import subprocess
from dataclasses import dataclass, replace
from typing import Any

from .deployment import Deployment
from .measurement import Measurement, RunFailed, time_limit
from .processes import Command, started
from .workloads import Timing, Workload


@dataclass(frozen=True)
class NativeContender:
    """Starts a fresh process for every run."""

    command: Command
    deployment: Deployment
    is_floor: bool = False

    def measure(self, workload: Workload, timing: Timing, key_prefix: str) -> Measurement:
        if not self.is_floor:
            return self._run(workload.variant or workload.operation, workload, timing, key_prefix)
        # None of several callers can be faster than one that has the server to itself.
        alone = self._run(workload.operation, replace(workload, callers=1), timing, key_prefix)
        return replace(alone, rate=alone.rate * workload.callers)

    def _run(self, benchmark: str, workload: Workload, timing: Timing, key_prefix: str) -> Measurement:
        flags = [f"--shape={workload.shape}", f"--seconds={timing.measured:f}", f"--lead_in={timing.lead_in:f}"]
        counters = self.counters(benchmark, time_limit(workload, timing), *flags, f"--key_prefix={key_prefix}")
        shares = sorted(value for name, value in counters.items() if name.startswith("share_"))
        rate, p50, p99, slowest, cpu = (counters[name] for name in ("rate", "p50_us", "p99_us", "max_us", "cpu_us"))
        return Measurement(rate, p50, p99, slowest, cpu, shares, counters.get("peak_bytes", 0))

    def close(self) -> None:
        pass

    def counters(self, benchmark: str, limit: float, *flags: str) -> dict[str, float]:
        """Runs one benchmark for at most `limit` seconds. Raises RunFailed."""
        selection = [f"--benchmark_filter=^{benchmark}/", "--benchmark_format=json"]
        with started([*self.command, f"--config={self.deployment.config_file}", *selection, *flags]) as process:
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
