"""Builds the contenders' programs."""

import os
from functools import cached_property
from pathlib import Path

from .processes import Command, run

ROOT = Path(__file__).resolve().parents[2]


def install_packages(group: str) -> None:
    run([ROOT / "scripts/install-packages", group])


class Programs:
    """Builds each when it is first asked for."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory

    @cached_property
    def kvlease(self) -> Path:
        return self._native("kvlease_bench")

    @cached_property
    def delay_proxy(self) -> Path:
        return self._native("delay_proxy")

    @cached_property
    def redisson(self) -> Command:
        output = self.directory / "redisson"
        classes = output / "bench-classes"
        run([ROOT / "tests/java/build", output])
        class_path = (output / "classpath").read_text()
        run(["javac", "-cp", class_path, "-d", classes, *(ROOT / "bench/java").glob("*.java")])
        # A throughput collector and a heap that never has to grow. Netty is fastest with native and unsafe access.
        tuning = ["-XX:+UseParallelGC", "-XX:+UseCompactObjectHeaders", "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"]
        tuning += ["--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"]
        return ["java", *tuning, "-cp", f"{classes}{os.pathsep}{class_path}", "RedissonBench"]

    @cached_property
    def rueidislock(self) -> Path:
        program = self.directory / "rueidislock"
        run(["go", "build", "-buildvcs=false", "-o", program], ROOT / "bench/go")
        return program

    def _native(self, target: str) -> Path:
        if not (self.directory / "build.ninja").exists():
            settings = ["CMAKE_BUILD_TYPE=Release", "BUILD_TESTING=OFF", "KVLEASE_BUILD_BENCHMARKS=ON"]
            settings.append("CMAKE_EXPORT_COMPILE_COMMANDS=ON")
            run(["cmake", "-S", ROOT, "-B", self.directory, "-G", "Ninja", *(f"-D{each}" for each in settings)])
        run(["cmake", "--build", self.directory, "--target", target])
        return self.directory / "bench" / target
