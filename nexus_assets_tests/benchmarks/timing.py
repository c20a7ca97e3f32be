"""Time the real commands, as whole processes."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from nexus_assets.packaged import packaged

BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_gb: float


def timed(root, *command):
    environment = os.environ | {"NEXUS_PROJECT": str(root), "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    with TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=root, env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read().decode()}")
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)


def apart(function, *arguments):
    """Call a function in a process of its own, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def yardstick(root):
    return timed(root, sys.executable, Path(__file__).with_name("yardstick.py"), root)


def nexus(root, *arguments):
    return timed(root, BIN / "nexus", *arguments)


def dagster(root, *options):
    """A run from a folder with the `dagster.yaml` that `nexus init` writes, and with no history yet."""
    shutil.copy(packaged("dagster.yaml"), root)
    shutil.rmtree(Path(root, ".dagster"), ignore_errors=True)
    return timed(root, BIN / "dagster", "asset", "materialize", *(options or ("--select", "entities")))


def unbuilt(root):
    Path(root, "nexus.duckdb").unlink(missing_ok=True)
    return root


def report(label, timing, baseline=None, of="the yardstick"):
    ratio = f"{timing.seconds / baseline.seconds:6.2f} x {of}" if baseline else ""
    figures = f"{timing.seconds:8.2f} s {timing.cpu_seconds:8.2f} s CPU {timing.peak_gb:6.2f} GB"
    print(f"{label:52}{figures} {ratio}", flush=True)
    return timing
