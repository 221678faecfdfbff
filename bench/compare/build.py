"""Builds the contenders' programs."""

import os
from pathlib import Path

from .deployment import Deployment
from .processes import Command, run

ROOT = Path(__file__).resolve().parents[2]


def install_packages(group: str) -> None:
    run([ROOT / "scripts/install-packages", group])


def build_native(directory: Path, target: str) -> Path:
    """Returns the path of one of the programs of bench/CMakeLists.txt."""
    if not (directory / "build.ninja").exists():
        settings = ["CMAKE_BUILD_TYPE=Release", "BUILD_TESTING=OFF", "KVLEASE_BUILD_BENCHMARKS=ON"]
        settings.append("CMAKE_EXPORT_COMPILE_COMMANDS=ON")
        run(["cmake", "-S", ROOT, "-B", directory, "-G", "Ninja", *(f"-D{setting}" for setting in settings)])
    run(["cmake", "--build", directory, "--target", target])
    return directory / "bench" / target


def build_redisson(directory: Path, deployment: Deployment) -> Command:
    output = directory / "redisson"
    classes = output / "bench-classes"
    run([ROOT / "tests/java/build", output])
    class_path = (output / "classpath").read_text()
    run(["javac", "-cp", class_path, "-d", classes, *(ROOT / "bench/java").glob("*.java")])
    # A throughput collector and a heap that never has to grow.
    tuning = ["-XX:+UseParallelGC", "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"]
    return ["java", *tuning, "-cp", f"{classes}{os.pathsep}{class_path}", "RedissonBench", deployment.config_file]


def build_rueidislock(directory: Path, deployment: Deployment) -> Command:
    program = directory / "rueidislock"
    run(["go", "build", "-buildvcs=false", "-o", program], ROOT / "bench/go")
    return [program, deployment.master.url]
